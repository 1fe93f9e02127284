/** Times a core's driver on a CPU, and checks what it gives. */
import type { Core } from '../hw-gen/generate.ts';
import { seededRandom } from '../sim/random.ts';
import { type Optimization, shippedFiles } from '../sim/soc/firmware.ts';
import { type Bus, type Transcript, buildSystem } from '../sim/soc/system.ts';
import { type KemChoices, type Workload, kemWorkload, productWorkload } from '../sim/soc/workloads.ts';
import { Failure, UsageError } from '../src/errors.ts';
import type { KemName } from '../src/mlkem/params.ts';
import type { Progress } from '../tools/jobs.ts';
import type { Files } from '../tools/workspace.ts';

export interface SocOptions {
  /** Default: wishbone. */
  readonly bus?: Bus;
  /** Default: ML-KEM-768, or else the core's first. */
  readonly set?: KemName;
  /** Default: 2. */
  readonly optimize?: Optimization;
  readonly unaligned?: boolean;
  /** `plain` is keygen, encaps and decaps, with every key in the CPU's memory. Default: fastest. */
  readonly calls?: KemChoices['calls'];
  /** Default: 1. */
  readonly seed?: number;
}

type Settings = Required<Omit<SocOptions, 'set'>> & Pick<SocOptions, 'set'>;

export interface SocResult extends Settings, Pick<Transcript, 'profile'> {
  /** CPU cycles, by step. */
  readonly cycles: Readonly<Record<string, number>>;
  readonly totalCycles: number;
  readonly checkedAgainst: string;
  readonly tools: Readonly<Record<string, string>>;
}

function workloadOf(core: Core, { set, calls, unaligned, seed }: Settings): Workload {
  const random = seededRandom(seed, 'soc');
  if (core.interface.kind === 'kem') return kemWorkload(core.interface, { set: set!, calls, unaligned }, random);
  if (core.interface.kind === 'engine') return productWorkload(core.interface, unaligned, random);
  throw new UsageError(`${core.top} has no bus or driver: choose an mlkem-* or ntt-* design`);
}

function chooseSet(core: Core, wanted: KemName | undefined): KemName | undefined {
  const sets = core.interface.kind === 'kem' ? core.interface.sets : [];
  if (wanted === undefined) return sets.find((set) => set === 'ML-KEM-768') ?? sets[0];
  if (sets.includes(wanted)) return wanted;
  throw new UsageError(`${core.top} does not have ${wanted}: it has ${sets.join(', ') || 'no parameter sets'}`);
}

/** Throws a Failure for a wrong answer, a trap or a hang. */
export async function runSoc(core: Core, options: SocOptions, progress: Progress, netlist?: Files): Promise<SocResult> {
  const { bus = 'wishbone', optimize = '2', unaligned = false, calls = 'fastest', seed = 1 } = options;
  const settings = { bus, set: chooseSet(core, options.set), optimize, unaligned, calls, seed };
  const workload = workloadOf(core, settings);
  const { source, defines, steps, answers, oracle } = workload;

  const system = await buildSystem(core, bus, progress, netlist);
  const program = { files: await shippedFiles('sim/firmware', [source]), defines, optimization: optimize };
  const { sent, profile } = await system.run(program, workload);
  const [counter, ...outputs] = sent.map((bytes) => Buffer.from(bytes));
  const wrong = Object.entries(answers).find(([, answer], i) => !outputs[i]?.equals(answer));
  if (wrong) throw new Failure(`the driver's ${wrong[0]} differs from that of ${oracle}`);

  const timeAt = (i: number): number => counter!.readUInt32LE(4 * i);
  const timed = steps.flatMap((name, i) => (name ? [[name, timeAt(i + 1) - timeAt(i)] as const] : []));
  return {
    ...settings,
    cycles: Object.fromEntries(timed),
    totalCycles: timed.reduce((sum, [, cycles]) => sum + cycles, 0),
    checkedAgainst: oracle,
    tools: system.tools,
    profile,
  };
}
