/** Where the CPU time of a circuit goes, for each parameter set and back end, from one interleaved run. */
import { UsageError } from '../errors.ts';
import type { HandshakeName } from '../handshake/index.ts';
import { BACKEND_NAMES, type BackendName, loadKem } from '../mlkem/backends/index.ts';
import { type Kem, KEM_NAMES, type KemName, KEMS, type SyncKem } from '../mlkem/index.ts';
import { runHandshake } from '../network/exchange.ts';
import { hashingShare, kemShare, stageByStage, whole, x25519Share } from './components.ts';
import { handshakeExperiment, x25519Experiment } from './experiments.ts';
import { kemExperiment, type KemStep } from './kem-experiment.ts';
import { interleave } from './interleave.ts';
import { type Costs, crossings } from './model/costs.ts';
import { circuitStages, type Role, type Stage } from './stages.ts';

export const HOPS = 3;
export const ROLES = ['client', 'relay'] as const;
export const COMPONENTS = ['x25519', 'mlkem', 'hashing', 'codecs', 'onion'] as const;
/** How far the sum of the components may lie from the whole. */
export const SUM_TOLERANCE = 0.1;
/** One round runs over a thousand handshakes, so the compilers finish early. */
const WARM_UP_ROUNDS = 6;

/** Microseconds of CPU time. "relay" is all the relays that the hop's messages reach. */
export interface Share extends Readonly<Record<(typeof COMPONENTS)[number], number>> {
  readonly kem: HandshakeName;
  /** ntor v3 stands under the default back end, which it does not use. */
  readonly backend: BackendName;
  readonly hop: number | 'circuit';
  readonly role: Role;
  readonly sum: number;
  readonly whole: number;
}

export interface Operations extends Readonly<Record<KemStep, number>> {
  readonly kem: KemName;
}

export interface Breakdown {
  readonly rounds: number;
  /** One agreement. */
  readonly x25519: number;
  readonly operations: readonly (Operations & { readonly backend: BackendName })[];
  /** Both sides of one handshake, without cells. */
  readonly handshakes: readonly {
    readonly kem: HandshakeName;
    readonly backend: BackendName;
    readonly total: number;
  }[];
  readonly shares: readonly Share[];
  /** On the default back end. */
  readonly costs: Readonly<Record<HandshakeName, Costs>>;
  readonly absent: Partial<Record<BackendName, string>>;
}

async function presentBackends(): Promise<[Map<BackendName, SyncKem[]>, Breakdown['absent']]> {
  const [present, absent] = [new Map<BackendName, SyncKem[]>(), {} as Breakdown['absent']];
  for (const backend of BACKEND_NAMES) {
    try {
      present.set(backend, await Promise.all(KEM_NAMES.map((name) => loadKem(backend, name))));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      absent[backend] = error.message;
    }
  }
  return [present, absent];
}

async function costsOf(kem: Kem | null, shares: readonly Share[]): Promise<Costs> {
  const time = (role: Role, hop: Share['hop']): number =>
    shares.find((s) => s.kem === (kem?.name ?? 'none') && s.backend === 'simd' && s.role === role && s.hop === hop)!
      .whole;
  const answerUs = time('relay', 1);
  return {
    cells: (await runHandshake({ kem })).cells,
    clientUs: time('client', 'circuit') / HOPS,
    answerUs,
    passUs: Math.max(0, time('relay', 'circuit') - HOPS * answerUs) / (crossings(HOPS) - 2 * HOPS),
  };
}

export async function measureBreakdown(rounds: number): Promise<Breakdown> {
  const [present, absent] = await presentBackends();
  const [agreement, x25519] = [x25519Experiment(), x25519Share()];
  // Only ML-KEM differs between back ends, so the other components are timed once for each set.
  const sets = [null, ...Object.values(KEMS)].map((kem) => ({
    kem,
    hashing: hashingShare(kem),
    cells: stageByStage(circuitStages(kem, HOPS)),
  }));
  const subjects = [['simd', [null]] as const, ...present].flatMap(([backend, kems]) =>
    kems.map((kem) => ({
      labels: { kem: kem?.name ?? ('none' as const), backend },
      set: sets.find((set) => set.kem?.name === kem?.name)!,
      operations: kem && kemExperiment(kem),
      mlkem: kem && kemShare(kem),
      handshake: handshakeExperiment(kem),
      circuit: whole(circuitStages(kem, HOPS)),
    })),
  );
  const experiments = [
    ...sets.flatMap(({ hashing, cells }) => [hashing, cells]),
    ...subjects.flatMap(({ operations, mlkem, handshake, circuit }) =>
      [operations ?? [], mlkem ?? [], handshake, circuit].flat(),
    ),
  ];
  await interleave([agreement, x25519, ...experiments], rounds, WARM_UP_ROUNDS);

  const hops = [...Array.from({ length: HOPS }, (_, index) => index + 1), 'circuit' as const];
  const shares = subjects.flatMap(({ labels, set, mlkem, circuit }) =>
    hops.flatMap((hop) =>
      ROLES.map((role): Share => {
        const within = (stage: Stage): boolean => stage.role === role && (hop === 'circuit' || stage.hop === hop - 1);
        const count = hop === 'circuit' ? HOPS : 1;
        const steps = role === 'client' ? (['start', 'finish'] as const) : (['answer'] as const);
        const parts = {
          x25519: count * x25519.times()[role].median,
          mlkem: count * steps.reduce((sum, step) => sum + (mlkem?.times()[step].median ?? 0), 0),
          hashing: count * set.hashing.times().side.median,
          codecs: set.cells.microseconds((stage) => within(stage) && stage.part === 'codecs'),
          onion: set.cells.microseconds((stage) => within(stage) && stage.part === 'onion'),
        };
        const sum = Object.values(parts).reduce((a, b) => a + b);
        return { ...labels, hop, role, ...parts, sum, whole: circuit.microseconds(within) };
      }),
    ),
  );
  const costs = await Promise.all(sets.map(async ({ kem }) => [kem?.name ?? 'none', await costsOf(kem, shares)]));
  return {
    rounds,
    x25519: agreement.times().agree.median,
    operations: subjects.flatMap(({ labels: { kem, backend }, operations }) => {
      if (kem === 'none') return [];
      const { keygen, encapsulate, decapsulate } = operations!.times();
      return { kem, backend, keygen: keygen.median, encapsulate: encapsulate.median, decapsulate: decapsulate.median };
    }),
    handshakes: subjects.map(({ labels, handshake }) => ({ ...labels, total: handshake.times().total.median })),
    shares,
    costs: Object.fromEntries(costs),
    absent,
  };
}
