/** A core under Verilator, as a Device. */
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import { MAX_PAYLOAD } from '../hw-gen/board/protocol.ts';
import type { Core } from '../hw-gen/generate.ts';
import { portsOf } from '../hw-gen/hdl/module.ts';
import { widthOf } from '../hw-gen/hdl/range.ts';
import { type Answer, type Device, type Request, requireKem } from '../hw-gen/mlkem/device.ts';
import { ALL_COMMANDS, STATUS_NAMES } from '../hw-gen/mlkem/interface.ts';
import { Failure } from '../src/errors.ts';
import { KEM_NAMES } from '../src/mlkem/params.ts';
import { times } from '../src/times.ts';
import { type Progress, onFreeCore } from '../tools/jobs.ts';
import { converse } from '../tools/run.ts';
import { requireTool } from '../tools/toolchain.ts';
import { build, randomStart } from './simulators.ts';

function settingsOf(core: Core): string {
  const { wordBytes, keySlots } = requireKem(core);
  const bitsOf = (port: string): number => widthOf(portsOf(core.module).find(({ name }) => name === port)!.range);
  return [
    `\`define CORE ${core.top}`,
    ...(keySlots > 0 ? [`\`define SLOT_BITS ${bitsOf('cmd_slot')}`] : []),
    `localparam OP_BITS = ${bitsOf('cmd_op')}, STATUS_BITS = ${bitsOf('status')};`,
    `localparam BEAT_BITS = ${8 * wordBytes}, MAX_BEATS = ${MAX_PAYLOAD / wordBytes};\n`,
  ].join('\n');
}

interface Simulation {
  readonly perform: Device;
  readonly stop: () => void;
}

/** A process with a core in it. The bench ends a command that runs for too many cycles. */
function start(program: string, core: Core, seed: number): Simulation {
  const { wordBytes } = requireKem(core);
  const pipes = converse(program, randomStart(seed)).on('error', () => {});
  const lines = createInterface({ input: pipes })
    .on('error', () => {})
    [Symbol.asyncIterator]();

  async function perform({ command, set, input, slot = 0 }: Request): Promise<Answer> {
    const beats = times(input.length / wordBytes, (i) =>
      Buffer.from(input.subarray(i * wordBytes, (i + 1) * wordBytes))
        .reverse()
        .toString('hex'),
    );
    pipes.write(`${[ALL_COMMANDS.indexOf(command), KEM_NAMES.indexOf(set), slot, beats.length, ...beats].join(' ')}\n`);
    const output = [];
    for (;;) {
      const { value: line = 'the simulator stopped' } = await lines.next().catch(() => ({ value: undefined }));
      const [kind, data = '', cycles] = line.split(' ');
      if (kind === 'done')
        return { status: STATUS_NAMES[Number(data)]!, output: Buffer.concat(output), cycles: Number(cycles) };
      if (kind !== 'beat') throw new Failure(`${core.top} never ended ${set} ${command}: ${line}`);
      output.push(Buffer.from(data, 'hex').reverse());
    }
  }
  return { perform, stop: () => void pipes.destroy() };
}

/**
 * A command without a slot has a process of its own, so that they run side by side. The commands with a slot share one,
 * which lasts as long as it holds a key.
 */
export async function rtlDevice(core: Core, progress: Progress): Promise<Device> {
  const files = { ...core.verilog, 'settings.vh': settingsOf(core) };
  const sources = { bench: 'operation_bench.v', files, netlist: false, waves: false };
  const program = await build(await requireTool('verilator'), sources, progress);
  let seed = 0;
  let shared: Simulation | undefined;
  const filled = new Set<number>();
  const inTurn = pLimit(1);

  async function withSlot(request: Request, slot: number): Promise<Answer> {
    shared ??= start(program, core, ++seed);
    try {
      const answer = await shared.perform(request);
      if (request.command === 'slot_load') filled.add(slot);
      else filled.delete(slot);
      return answer;
    } catch (error) {
      filled.clear();
      throw error;
    } finally {
      if (filled.size === 0) {
        shared.stop();
        shared = undefined;
      }
    }
  }

  async function alone(request: Request): Promise<Answer> {
    const { perform, stop } = start(program, core, ++seed);
    return perform(request).finally(stop);
  }

  return (request) =>
    request.slot === undefined
      ? onFreeCore(alone, request)
      : inTurn(() => onFreeCore(withSlot, request, request.slot!));
}
