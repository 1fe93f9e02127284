/** Where the CPU time of a circuit goes, for each parameter set and back end, from one interleaved run. */
import { UsageError } from '../errors.ts';
import type { HandshakeName } from '../handshake/index.ts';
import { BACKEND_NAMES, type BackendName, loadKem } from '../mlkem/backends/index.ts';
import { KEM_NAMES, type KemName, KEMS, type SyncKem } from '../mlkem/index.ts';
import { costsOf, HOPS } from './circuit-costs.ts';
import { hashingShare, kemShare, stageByStage, whole, x25519Share } from './components.ts';
import { handshakeExperiment, x25519Experiment } from './experiments.ts';
import { kemExperiment, type KemStep } from './kem-experiment.ts';
import { interleave } from './interleave.ts';
import type { Costs } from './model/costs.ts';
import { circuitStages, type Role, type Stage } from './stages.ts';
import { marginOf } from './statistics.ts';

export const ROLES = ['client', 'relay'] as const;
export const COMPONENTS = ['x25519', 'mlkem', 'hashing', 'codecs', 'onion'] as const;
export const COLUMNS = [...COMPONENTS, 'sum', 'whole'] as const;
type Columns = Readonly<Record<(typeof COLUMNS)[number], number>>;
/** How far the sum of the components may lie from the whole. */
export const SUM_TOLERANCE = 0.1;
/** One round runs over a thousand handshakes, so the compilers finish early. */
const WARM_UP_ROUNDS = 6;

/** Microseconds of CPU time. "relay" is all the relays that the hop's messages reach. */
export interface Share extends Columns {
  readonly kem: HandshakeName;
  /** ntor v3 stands under the default back end, which it does not use. */
  readonly backend: BackendName;
  readonly hop: number | 'circuit';
  readonly role: Role;
  /** Half the width of each figure's 95% interval. */
  readonly margins: Columns;
}

export interface Operations extends Readonly<Record<KemStep, number>> {
  readonly kem: KemName;
}

export interface Timings {
  /** One agreement. */
  readonly x25519: number;
  readonly operations: readonly (Operations & { readonly backend: BackendName })[];
  /** Both sides of one handshake, without cells. */
  readonly handshakes: readonly {
    readonly kem: HandshakeName;
    readonly backend: BackendName;
    readonly total: number;
  }[];
}

/** Its own timings are the medians of those in `byRound`. */
export interface Breakdown extends Timings {
  readonly rounds: number;
  readonly byRound: readonly Timings[];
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

  const eachRound = <Figure>(at: (round: number) => Figure): Figure[] =>
    Array.from({ length: rounds }, (_, i) => at(i));

  const hops = [...Array.from({ length: HOPS }, (_, index) => index + 1), 'circuit' as const];
  const shares = subjects.flatMap(({ labels, set, mlkem, circuit }) =>
    hops.flatMap((hop) =>
      ROLES.map((role): Share => {
        const within = (stage: Stage): boolean => stage.role === role && (hop === 'circuit' || stage.hop === hop - 1);
        const count = hop === 'circuit' ? HOPS : 1;
        const steps = role === 'client' ? (['start', 'finish'] as const) : (['answer'] as const);
        const columnsAt = (round?: number): Columns => {
          const parts = {
            x25519: count * x25519.at(role, round),
            mlkem: count * steps.reduce((sum, step) => sum + (mlkem?.at(step, round) ?? 0), 0),
            hashing: count * set.hashing.at('side', round),
            codecs: set.cells.microseconds((stage) => within(stage) && stage.part === 'codecs', round),
            onion: set.cells.microseconds((stage) => within(stage) && stage.part === 'onion', round),
          };
          const sum = Object.values(parts).reduce((a, b) => a + b);
          return { ...parts, sum, whole: circuit.microseconds(within, round) };
        };
        const samples = eachRound(columnsAt);
        const margins = COLUMNS.map((column) => [column, marginOf(samples.map((sample) => sample[column]))]);
        return { ...labels, hop, role, ...columnsAt(), margins: Object.fromEntries(margins) };
      }),
    ),
  );
  const timingsAt = (round?: number): Timings => ({
    x25519: agreement.at('agree', round),
    operations: subjects.flatMap(({ labels: { kem, backend }, operations }) => {
      if (kem === 'none') return [];
      const time = (step: KemStep): number => operations!.at(step, round);
      return {
        kem,
        backend,
        keygen: time('keygen'),
        encapsulate: time('encapsulate'),
        decapsulate: time('decapsulate'),
      };
    }),
    handshakes: subjects.map(({ labels, handshake }) => ({ ...labels, total: handshake.at('total', round) })),
  });
  const costs = subjects
    .filter(({ labels }) => labels.backend === 'simd')
    .map(async ({ labels, set, circuit }) => [labels.kem, await costsOf(set.kem, circuit)]);
  return {
    rounds,
    ...timingsAt(),
    byRound: eachRound(timingsAt),
    shares,
    costs: Object.fromEntries(await Promise.all(costs)),
    absent,
  };
}
