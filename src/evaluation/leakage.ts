/** A fixed-versus-random timing test of Decaps, in the manner of dudect. */
import { randomBytes, randomFillSync } from 'node:crypto';
import type { SyncKem } from '../mlkem/index.ts';
import { quantile, welch } from './statistics.ts';

/** A larger |t| counts as a leak. */
export const T_LIMIT = 4.5;

const CHUNK = 500;
const WARM_UP_CHUNKS = 10;
/** Interruptions make a long tail, which hides small differences. So t is also taken over only the faster calls. */
const CROPS = [0.25, 0.5, 0.75, 0.9, 0.99, 1];

export interface LeakageResult {
  readonly test: 'ciphertext' | 'secret key' | 'planted leak';
  /** The t of the largest magnitude among the crops, and the fixed class's extra time there. */
  readonly t: number;
  readonly differenceNs: number;
  readonly leaks: boolean;
}

/** Times `call` on copies of `fixed`, of which a random half have been through `randomise`. */
function compare(
  samples: number,
  fixed: Uint8Array,
  randomise: (input: Uint8Array) => void,
  call: (input: Uint8Array) => void,
): Omit<LeakageResult, 'test'> {
  const inputs = Array.from({ length: CHUNK }, () => new Uint8Array(fixed.length));
  const nanoseconds = new Float64Array(CHUNK);
  const classes: [number[], number[]] = [[], []];
  for (let done = -WARM_UP_CHUNKS * CHUNK; done < samples; done += CHUNK) {
    const coins = randomBytes(CHUNK).map((byte) => byte & 1);
    inputs.forEach((input, i) => {
      input.set(fixed);
      if (coins[i]) randomise(input);
    });
    // Nothing in this loop knows which class an input belongs to.
    for (let i = 0; i < CHUNK; i++) {
      const start = performance.now();
      call(inputs[i]!);
      nanoseconds[i] = 1e6 * (performance.now() - start);
    }
    if (done >= 0) coins.forEach((coin, i) => classes[coin]!.push(nanoseconds[i]!));
  }

  const sorted = Float64Array.from(classes.flat()).sort();
  const { t, difference } = CROPS.map((crop) => {
    const limit = quantile(sorted, crop);
    const [first, second] = classes.map((times) => times.filter((time) => time <= limit));
    return welch(first!, second!);
    // A gross leak can leave a crop with one class only, and t undefined.
  })
    .filter((crop) => !Number.isNaN(crop.t))
    .reduce((worst, crop) => (Math.abs(crop.t) > Math.abs(worst.t) ? crop : worst));
  return { t, differenceNs: difference, leaks: Math.abs(t) > T_LIMIT };
}

/** Tests the ciphertext, the secret key, and a leak that shows whether the run was sensitive enough. */
export function testLeakage(kem: SyncKem, samples: number): LeakageResult[] {
  const { publicKey, secretKey } = kem.keygen();
  const { cipherText, sharedSecret } = kem.encapsulate(publicKey);

  /** The public part stays, since the time that it takes to sample Â does depend on it. */
  function randomiseSecrets(key: Uint8Array): void {
    const other = kem.keygen().secretKey;
    key.set(other.subarray(0, -64 - publicKey.length));
    key.set(other.subarray(-32), key.length - 32);
  }

  /** The classic mistake: a comparison that stops at the first difference, here over only 32 bytes. */
  function leaky(input: Uint8Array): boolean {
    return kem.decapsulate(input, secretKey).every((byte, i) => byte === sharedSecret[i]);
  }

  return [
    {
      test: 'ciphertext',
      ...compare(samples, cipherText, randomFillSync, (input) => kem.decapsulate(input, secretKey)),
    },
    { test: 'secret key', ...compare(samples, secretKey, randomiseSecrets, (key) => kem.decapsulate(cipherText, key)) },
    { test: 'planted leak', ...compare(samples, cipherText, randomFillSync, leaky) },
  ];
}
