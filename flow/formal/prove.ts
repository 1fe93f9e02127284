/** Runs proofs with the SAT solver inside Yosys. */
import { copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runYosys } from '../../fpga/yosys.ts';
import { makeFolder } from '../../src/files.ts';
import type { Progress } from '../../tools/jobs.ts';
import { type Tool, describeVersion, requireTool } from '../../tools/toolchain.ts';
import { inScratchFolder, workspacePath } from '../../tools/workspace.ts';
import { type Proof, modelOf, propertiesOf } from './model.ts';

const MAX_INDUCTION_CYCLES = 24;
/** Enough for a zeroize of 16 slots, and then a command in the widest beats. */
const MAX_TRACE_CYCLES = 120;

/** A run of the model from reset. */
interface Trace {
  readonly cycles: number;
  /** The assertions that are false at its end. */
  readonly violated: readonly string[];
}

export interface ProofResult {
  readonly name: string;
  readonly claim: string;
  readonly assertions: number;
  /** How many cycles the induction looks back, if it closed. */
  readonly induction?: number;
  readonly covers: readonly { readonly name: string; readonly cycles?: number }[];
  readonly faults: readonly ({ readonly name: string } & Partial<Trace>)[];
  /** Empty if the proof closed, reached every cover and exposed every fault. */
  readonly problems: readonly string[];
}

export interface FormalVerification {
  readonly passed: number;
  readonly failed: number;
  readonly proofs: readonly ProofResult[];
  readonly tools: { readonly yosys: string };
}

function load(file: string, { parts, realMemory }: Proof): string[] {
  return [
    'design -reset',
    `read_verilog -formal ${file}`,
    `hierarchy -top ${parts[0]![0].name}`,
    'proc -norom',
    'setattr -set keep 1 w:assert_* w:assume_* w:cover_* w:rst',
    'setattr -mod -unset keep_hierarchy',
    'flatten',
    // What is left undriven becomes free. Yosys's own cells begin with $, so the others are the modules left out.
    'delete t:* t:$* %d',
    ...(realMemory ? ['memory_collect', 'memory_map'] : ['delete t:$mem*']),
    'setundef -undriven -anyseq',
    'delete -output o:*',
    'opt -keepdc -fast',
    'select -set asserted w:assert_* w:*.assert_*',
    'select -set assumed w:assume_*',
  ];
}

/** Every register starts with any value, and the first cycle is a reset. */
function solve(name: string, goal: string, how: string, model: string): string {
  const assumptions = /\bassume_/.test(model) ? '-set @assumed ~0' : '';
  return `tee -q -o ${name}.log sat ${how} -seq 1 -set-at 1 rst 1 ${assumptions} -prove ${goal} -show @asserted`;
}

function traceIn(log: string): Trace | undefined {
  const [, found] = log.split('model found for base case: FAIL!');
  if (found === undefined) return undefined;
  const rows = [...found.matchAll(/^ +(\d+) \\\S*assert_(\w+) +([01]) /gm)];
  const last = rows.at(-1)![1];
  const violated = rows.filter(([, cycle, , value]) => cycle === last && value === '0').map((row) => row[2]!);
  return { cycles: Number(last) - 1, violated };
}

async function prove(yosys: Tool, proof: Proof, traceCycles: number, folder: string): Promise<ProofResult> {
  const model = modelOf(proof);
  const covers = propertiesOf(model, 'cover');
  const faults = Object.entries(proof.faults);
  const search = `-tempinduct-baseonly -maxsteps ${traceCycles}`;
  const induction = `-tempinduct -maxsteps ${MAX_INDUCTION_CYCLES} -show-public -dump_vcd trace.vcd`;
  const files = Object.fromEntries([
    ['model', model],
    ...faults.map(([, edit], i) => [`fault${i}`, modelOf(proof, edit)]),
  ]);
  await runYosys(yosys, folder, files, [
    ...load('model', proof),
    solve('induction', '@asserted ~0', induction, model),
    ...covers.map((name) => solve(name, `${name} 0`, search, model)),
    ...faults.flatMap((_, i) => [...load(`fault${i}`, proof), solve(`fault${i}`, '@asserted ~0', search, model)]),
  ]);

  const logOf = (name: string): Promise<string> => readFile(join(folder, `${name}.log`), 'utf8');
  const log = await logOf('induction');
  const closed = log.includes('Induction step proven: SUCCESS!');
  const reached = await Promise.all(
    covers.map(async (name) => ({ name: name.slice('cover_'.length), cycles: traceIn(await logOf(name))?.cycles })),
  );
  const exposed = await Promise.all(faults.map(async ([name], i) => ({ name, ...traceIn(await logOf(`fault${i}`)) })));
  return {
    name: proof.name,
    claim: proof.claim,
    assertions: propertiesOf(model, 'assert').length,
    induction: closed ? log.match(/Trying induction with length/g)!.length : undefined,
    covers: reached,
    faults: exposed,
    problems: [
      ...(closed ? [] : [await whyNotProved(proof, traceIn(log), folder)]),
      ...reached.flatMap(({ name, cycles }) => (cycles ? [] : `the cover ${name} is not reached`)),
      ...exposed.flatMap(({ name, cycles }) => (cycles ? [] : `a variant that ${name} is not refuted`)),
    ],
  };
}

async function whyNotProved({ name, parts }: Proof, trace: Trace | undefined, folder: string): Promise<string> {
  if (!trace) return `it holds for ${MAX_INDUCTION_CYCLES} cycles after reset, but the induction does not close`;
  const waves = workspacePath('waves', parts[0]![0].name);
  makeFolder(waves);
  const path = join(waves, `formal-${name}.vcd`);
  await copyFile(join(folder, 'trace.vcd'), path);
  return `${trace.violated.join(' and ')} fails in cycle ${trace.cycles}: see ${path}`;
}

/** Covers and faults are looked for within `traceCycles` of reset. */
export async function proveAll(
  proofs: readonly Proof[],
  progress: Progress,
  traceCycles = MAX_TRACE_CYCLES,
): Promise<FormalVerification> {
  const yosys = await requireTool('yosys');
  const results = await Promise.all(
    proofs.map(async (proof) => {
      const result = await inScratchFolder((folder) => prove(yosys, proof, traceCycles, folder));
      progress(`${proof.name}: ${result.problems.length === 0 ? 'proved' : 'FAILED'}`);
      return result;
    }),
  );
  const failed = results.filter(({ problems }) => problems.length > 0).length;
  return { passed: results.length - failed, failed, proofs: results, tools: { yosys: describeVersion(yosys) } };
}
