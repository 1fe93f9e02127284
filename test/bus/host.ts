/** A front end in Verilator, with its C driver compiled as C, behind host.cpp. */
import { copyFile, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { type RegisterName, numberOf } from '../../hw-gen/bus/register-map.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { portsOf } from '../../hw-gen/hdl/module.ts';
import { widthOf } from '../../hw-gen/hdl/range.ts';
import { stateOf } from '../../hw-gen/hdl/state.ts';
import { logStateTask } from '../../sim/packet-program.ts';
import { ensureFolder } from '../../tools/cache.ts';
import { requireTool, runTool } from '../../tools/toolchain.ts';
import { contentHash, inScratchFolder, workspacePath, writeFiles } from '../../tools/workspace.ts';
import { scratchFolder } from '../support/cli.ts';

export type Bus = 'axil' | 'wishbone';

async function build(core: Core, bus: Bus) {
  const { top } = core;
  const module = core.buses![bus];
  const ports = portsOf(module);
  const inputs = [...ports.filter(({ direction }) => direction === 'input'), { name: 'dump' }];
  const sources = Object.entries(core.files).filter(([path]) => /^(bus\/|driver\/|[^/]*\.v$)/.test(path));
  const files = {
    ...Object.fromEntries(sources),
    'host.cpp': await readFile(new URL('host.cpp', import.meta.url), 'utf8'),
    'config.h': `#include "driver/${top}.h"
#define ${bus.toUpperCase()}
#define ${core.interface.kind.toUpperCase()}
#define DRIVER(name) ${top}_##name
#define MACRO(name) ${top.toUpperCase()}_##name
#define CLEAR_INPUTS ${inputs.map(({ name }) => `bench->${name} = `).join('')}0
`,
    'bench.v': `module bench (input dump, ${ports.map((p) => `${p.direction} [${widthOf(p.range) - 1}:0] ${p.name}`).join()});
${module.name} top (.*);
integer i, log;
${logStateTask(stateOf(module, 'top'))}
always @(posedge clk) if (dump) begin log = $fopen("state.txt", "w"); log_state; $fclose(log); end
endmodule
`,
  };
  const verilator = await requireTool('verilator');
  return ensureFolder(workspacePath('sim', `bus-${contentHash([files, verilator.version])}`), (draft) =>
    inScratchFolder(async (cwd) => {
      await writeFiles(cwd, files);
      await execa({ cwd })`gcc -std=c99 -O2 -D${top.toUpperCase()}_CUSTOM_IO -c driver/${top}.c -o driver.o`;
      const options = '--cc --exe --build -j 2 --top-module bench -y bus -Wno-fatal -Wno-lint --unroll-count 1';
      const args = [...options.split(' '), '-MAKEFLAGS', 'OPT_FAST=-O1 OPT_GLOBAL=-O0', 'bench.v', 'host.cpp'];
      await runTool(verilator, [...args, join(cwd, 'driver.o')], { cwd, timeoutSeconds: 600 });
      await copyFile(join(cwd, 'obj_dir/Vbench'), join(draft, 'host'));
    }, tmpdir()),
  );
}

/** A core just out of reset. With `dawdling`, the master leaves random gaps and is slow to take responses. */
export async function startHost(core: Core, bus: Bus, dawdling = true) {
  const { map } = core.buses!.peripheral;
  const cwd = scratchFolder();
  const program = join(await build(core, bus), 'host');
  const child = execa(program, ['+verilator+seed+1'], { cwd, buffer: { stdout: false }, reject: false });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (name: string, numbers: number[] = [], bytes: Uint8Array = new Uint8Array()) => {
    child.stdin.write(
      `${name} ${[...numbers, 0, 0, 0, 0].slice(0, 4).join(' ')} ${Buffer.from(bytes).toString('hex')}\n`,
    );
    const { value, done } = await lines.next();
    if (done) throw new Error(`the host stopped: ${(await child).stderr}`);
    return JSON.parse(value);
  };
  const offset = (at: RegisterName | number) => (typeof at === 'number' ? at : map[at].offset);

  const host = {
    read: (at: RegisterName | number) => ask('read', [offset(at), 0, 15]),
    write: (at: RegisterName | number, word: number, strobes = 15) => ask('write', [offset(at), word, strobes]),
    /** Writes a register by its fields. */
    set: (name: RegisterName, fields: Record<string, number>) => host.write(name, numberOf(map[name], fields)),
    /** STATUS by its fields, with codes as names. */
    async status() {
      const { word } = await host.read('STATUS');
      const fields = map.STATUS.fields.map(({ name, from, width, codes }) => {
        const value = (word >>> from) % 2 ** width;
        return [name, codes?.find((code) => code.value === value)?.name ?? value];
      });
      return Object.fromEntries(fields);
    },
    async until(field: string, value: number) {
      for (let polls = 0; (await host.status())[field] !== value; polls++) {
        if (polls > 5000) throw new Error(`${field} never became ${value}`);
        await host.idle(200);
      }
    },
    idle: (cycles: number) => ask('idle', [cycles, Number(dawdling)]),
    reset: () => ask('reset', [1, Number(dawdling)]),
    /** Every register and RAM word, of the front end and the core. */
    async state() {
      await ask('idle', [1, Number(dawdling), 1]);
      return (await readFile(join(cwd, 'state.txt'), 'utf8')).split('\n');
    },
    /** Calls the driver, which must never make an access that is refused. */
    async call(name: string, numbers?: number[], input?: Uint8Array) {
      const { refusals, ...answer } = await ask(name, numbers, input);
      expect(refusals).toBe(0);
      return answer as { result: number; cycles: number; output: string };
    },
  };
  await host.reset();
  return host;
}

export type Host = Awaited<ReturnType<typeof startHost>>;
