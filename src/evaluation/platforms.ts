/** Every way to compute ML-KEM in one shape, so that the claims can be judged on each. Times are in microseconds. */
import { KEM_NAMES, type KemName, PARAMETER_SETS } from '../mlkem/params.ts';
import type { Breakdown, Operations } from './breakdown.ts';
import type { KemStep } from './kem-experiment.ts';

/** The parameter set that the claims about handshakes name. */
export const CLAIMED = 'ML-KEM-768';
/** A key pair and two agreements on each side. */
const X25519_PER_HANDSHAKE = 6;

export interface Platform {
  readonly name: string;
  readonly kind: 'software' | 'native' | 'fpga';
  readonly x25519: number;
  readonly operations: readonly Operations[];
  /** One ntor v3 handshake, both sides, and what ML-KEM-768 adds to it. */
  readonly classical: number;
  readonly added: number | undefined;
}

export interface NativeTimes {
  readonly tools: string;
  readonly x25519: number;
  readonly operations: readonly Operations[];
}

export interface Core {
  readonly name: string;
  readonly fmaxMHz: number;
  readonly cycles: Partial<Record<KemName, Readonly<Record<'keygen' | 'encaps' | 'decaps', number>>>>;
}

export function allThree(operations: readonly Operations[], kem: KemName): number | undefined {
  const row = operations.find((candidate) => candidate.kem === kem);
  return row && row.keygen + row.encapsulate + row.decapsulate;
}

/** The default back end comes first. */
export function softwarePlatforms({ x25519, operations, handshakes }: Breakdown): Platform[] {
  const classical = handshakes.find(({ kem }) => kem === 'none')!.total;
  return handshakes
    .filter(({ kem }) => kem === CLAIMED)
    .map(({ backend, total }) => ({
      name: backend,
      kind: 'software',
      x25519,
      operations: operations.filter((row) => row.backend === backend),
      classical,
      added: total - classical,
    }));
}

/** There is no native handshake to time, so this counts its public-key operations alone. */
export function nativePlatform({ x25519, operations }: NativeTimes): Platform {
  const [classical, added] = [X25519_PER_HANDSHAKE * x25519, allThree(operations, CLAIMED)];
  return { name: 'native', kind: 'native', x25519, operations, classical, added };
}

/** The bytes into and out of a core that keeps no key. */
export function transferBytes(kem: KemName): Record<KemStep, number> {
  const { seed, msg, publicKey, secretKey, cipherText } = PARAMETER_SETS[kem].lengths;
  const sharedSecret = 32;
  return {
    keygen: seed + publicKey + secretKey,
    encapsulate: publicKey + msg + cipherText + sharedSecret,
    decapsulate: secretKey + cipherText + sharedSecret,
  };
}

/** `host` with its ML-KEM moved to a core, behind a link of the given speed. */
export function fpgaPlatform({ name, fmaxMHz, cycles }: Core, linkMbps: number, host: Platform): Platform {
  const operations = KEM_NAMES.flatMap((kem) => {
    const counts = cycles[kem];
    if (!counts) return [];
    const time = (step: KemStep, count: number): number => count / fmaxMHz + (8 * transferBytes(kem)[step]) / linkMbps;
    return {
      kem,
      keygen: time('keygen', counts.keygen),
      encapsulate: time('encapsulate', counts.encaps),
      decapsulate: time('decapsulate', counts.decaps),
    };
  });
  const inCore = allThree(operations, CLAIMED);
  const added = inCore && inCore + host.added! - allThree(host.operations, CLAIMED)!;
  return { ...host, name, kind: 'fpga', operations, added };
}
