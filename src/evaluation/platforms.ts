/** Every way to compute ML-KEM in one shape, so that the claims can be judged on each. Times are in microseconds. */
import { KEM_NAMES, type KemName, PARAMETER_SETS } from '../mlkem/params.ts';
import type { Breakdown, Operations, Timings } from './breakdown.ts';
import type { KemStep } from './kem-experiment.ts';
import { spread } from './statistics.ts';

/** The parameter set that the claims about handshakes name. */
export const CLAIMED = 'ML-KEM-768';
/** A key pair and two agreements on each side. */
const X25519_PER_HANDSHAKE = 6;

export interface Figures {
  readonly x25519: number;
  readonly operations: readonly Operations[];
  /** One ntor v3 handshake, both sides, and what ML-KEM-768 adds to it. */
  readonly classical: number;
  readonly added: number | undefined;
}

/** Its own figures are from medians. Those of each round give the intervals. */
export interface Platform extends Figures {
  readonly name: string;
  readonly kind: 'software' | 'native' | 'fpga';
  readonly byRound: readonly Figures[];
}

export type NativeRound = Pick<Figures, 'x25519' | 'operations'>;

export interface NativeTimes {
  readonly tools: string;
  readonly byRound: readonly NativeRound[];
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

function softwareFigures({ x25519, operations, handshakes }: Timings, backend: string): Figures {
  const classical = handshakes.find(({ kem }) => kem === 'none')!.total;
  const hybrid = handshakes.find((row) => row.kem === CLAIMED && row.backend === backend)!.total;
  return {
    x25519,
    operations: operations.filter((row) => row.backend === backend),
    classical,
    added: hybrid - classical,
  };
}

/** The default back end comes first. */
export function softwarePlatforms(breakdown: Breakdown): Platform[] {
  return breakdown.handshakes
    .filter(({ kem }) => kem === CLAIMED)
    .map(({ backend }) => ({
      name: backend,
      kind: 'software',
      ...softwareFigures(breakdown, backend),
      byRound: breakdown.byRound.map((round) => softwareFigures(round, backend)),
    }));
}

/** There is no native handshake to time, so this counts its public-key operations alone. */
function nativeFigures({ x25519, operations }: NativeRound): Figures {
  return { x25519, operations, classical: X25519_PER_HANDSHAKE * x25519, added: allThree(operations, CLAIMED) };
}

export function nativePlatform({ byRound }: NativeTimes): Platform {
  const median = (pick: (round: NativeRound) => number): number => spread(byRound.map(pick)).median;
  const operations = byRound[0]!.operations.map(({ kem }, index) => {
    const time = (step: KemStep): number => median((round) => round.operations[index]![step]);
    return { kem, keygen: time('keygen'), encapsulate: time('encapsulate'), decapsulate: time('decapsulate') };
  });
  const medians = nativeFigures({ x25519: median(({ x25519 }) => x25519), operations });
  return { name: 'native', kind: 'native', ...medians, byRound: byRound.map(nativeFigures) };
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
  const withCore = ({ x25519, classical, added, operations: onHost }: Figures): Figures => ({
    x25519,
    operations,
    classical,
    added: inCore && inCore + added! - allThree(onHost, CLAIMED)!,
  });
  return { name, kind: 'fpga', ...withCore(host), byRound: host.byRound.map(withCore) };
}
