/** A core under Verilator, as a device for `deviceKem`. */
import { MAX_PAYLOAD } from '../hw-gen/board/protocol.ts';
import type { Core } from '../hw-gen/generate.ts';
import { times } from '../src/times.ts';
import { type Device, requireKem } from '../hw-gen/mlkem/device.ts';
import { KEM_COMMANDS, STATUS_NAMES } from '../hw-gen/mlkem/interface.ts';
import { Failure } from '../src/errors.ts';
import { KEM_NAMES } from '../src/mlkem/params.ts';
import { type Progress, onFreeCore } from '../tools/jobs.ts';
import { run } from '../tools/run.ts';
import { requireTool } from '../tools/toolchain.ts';
import { build, randomStart } from './simulators.ts';

const TIMEOUT_SECONDS = 120;

/** Each operation is a process of its own, so that they run side by side and nothing outlasts them. */
export async function rtlDevice(core: Core, progress: Progress): Promise<Device> {
  const { wordBytes } = requireKem(core);
  const settings = `\`define CORE ${core.top}\nlocalparam BEAT_BITS = ${8 * wordBytes}, MAX_BEATS = ${MAX_PAYLOAD / wordBytes};\n`;
  const files = { ...core.verilog, 'settings.vh': settings };
  const sources = { bench: 'operation_bench.v', files, netlist: false, waves: false };
  const program = await build(await requireTool('verilator'), sources, progress);
  let operations = 0;

  return async ({ command: operation, set, input: packet }) => {
    const beats = times(packet.length / wordBytes, (i) =>
      Buffer.from(packet.subarray(i * wordBytes, (i + 1) * wordBytes))
        .reverse()
        .toString('hex'),
    );
    const input = `${[KEM_COMMANDS.indexOf(operation), KEM_NAMES.indexOf(set), beats.length, ...beats].join(' ')}\n`;
    const log = await onFreeCore(() =>
      run(program, randomStart(++operations), { name: 'the simulated core', input, timeoutSeconds: TIMEOUT_SECONDS }),
    );
    const [, status, cycles] = /^done (\d+) (\d+)$/m.exec(log) ?? [];
    if (!status) throw new Failure(`${core.top} never ended ${set} ${operation}`);
    const output = [...log.matchAll(/^beat (\w+)$/gm)].map(([, hex]) => Buffer.from(hex!, 'hex').reverse());
    return { status: STATUS_NAMES[Number(status)]!, output: Buffer.concat(output), cycles: Number(cycles) };
  };
}
