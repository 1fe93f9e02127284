/** Compiles a front end with Verilator and its driver as C, and links both with main.cpp. */
import { copyFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { engineCalls } from '../../../hw-gen/bus/driver/engine.ts';
import { kemCalls } from '../../../hw-gen/bus/driver/kem.ts';
import { named } from '../../../hw-gen/bus/driver.ts';
import type { Core } from '../../../hw-gen/generate.ts';
import { portsOf } from '../../../hw-gen/hdl/module.ts';
import { widthOf } from '../../../hw-gen/hdl/range.ts';
import { stateOf } from '../../../hw-gen/hdl/state.ts';
import { logStateTask } from '../../../sim/packet-program.ts';
import { shippedFiles } from '../../../sim/soc/firmware.ts';
import { ensureFolder } from '../../../tools/cache.ts';
import { requireTool, runTool } from '../../../tools/toolchain.ts';
import { contentHash, inScratchFolder, workspacePath, writeFiles } from '../../../tools/workspace.ts';

export type Bus = 'axil' | 'wishbone';

/** What can happen to one of the driver's accesses. The last four last from then on. */
export const FAULTS = [
  'lost',
  'repeated',
  'refused',
  'stray_read',
  'stray_write',
  'dead_zeros',
  'dead_ones',
  'reads_zeros',
  'reads_ones',
] as const;

/** A core whose top module has this undriven wire gets the host's `sabotage` setting on it. */
const SABOTAGE_NET = 'any_value';

/** One C function that makes any call by its name, blocking or asleep. */
function dispatcher({ top, buses }: Core) {
  const { interface: core, map } = buses!.peripheral;
  const branch = (name: string, body: string) => `  if (!strcmp(name, "${name}")) {\n    ${body}\n  }`;
  const commands = (core.kind === 'kem' ? kemCalls(core) : engineCalls(core)).map(
    ({ name, numbers, inputs, outputs }) => {
      const buffers = [...inputs, ...outputs];
      const args = [...numbers, ...buffers.map((each) => each.name)].join(', ');
      return branch(
        name,
        `const unsigned ${numbers.map((each, i) => `${each} = n[${i}]`).join(', ')};
    ${buffers.map((each, i) => `void *${each.name} = buffer(${each.bytes}, ${Number(i >= inputs.length)});`).join(' ')}
    if (!asleep) return kf_${name}(base, ${args});
    kf_${name}_start(base, &job, ${args});
    const int result = kf_finish_asleep(base, &job);
    return kf_finish(base, &job) ? result : 99;`,
      );
    },
  );
  const others = {
    probe: 'kf_probe(base)',
    zeroize: 'kf_zeroize(base)',
    ...(core.kind === 'kem' && { self_test: 'kf_self_test(base, n[0], buffer(KF_SELF_TEST_BYTES(n[0]), 1))' }),
    ...(map.SLOTS && { abort: 'kf_abort(base)', slot_state: 'kf_slot_state(base, n[0], buffer(4, 1))' }),
  };
  const code = `void *buffer(uint32_t bytes, int is_output);
int CALL(const char *name, uintptr_t base, const unsigned *n, int asleep) {
  kf_job job;
${[...commands, ...Object.entries(others).map(([name, call]) => branch(name, `return ${call};`))].join('\n')}
  abort();
}`;
  const includes = ['<stdlib.h>', '<string.h>', `"driver/${top}.c"`, `"example/${top}_interrupts.c"`];
  return `${includes.map((file) => `#include ${file}\n`).join('')}${named(code, top)}\n`;
}

async function sourcesOf(core: Core, bus: Bus) {
  const { top } = core;
  const { dma, map } = core.buses!.peripheral;
  const module = core.buses![bus];
  const ports = portsOf(module);
  const inputs = [...ports.filter(({ direction }) => direction === 'input'), { name: 'dump' }, { name: 'sabotage' }];
  const data = ports.filter(({ direction, range }) => direction === 'output' && widthOf(range) === 32);
  const sabotaged = core.module.body.find(SABOTAGE_NET);
  return {
    ...Object.fromEntries(
      Object.entries(core.files).filter(([path]) => /^(bus\/.*\.v|driver\/.*|example\/.*\.c)$/.test(path)),
    ),
    ...core.verilog,
    ...(await shippedFiles('test/bus/host', ['main.cpp', 'master.h', 'system.h'])),
    'calls.c': dispatcher(core),
    'config.h': `#include "driver/${top}.h"
#define ${bus.toUpperCase()}
#define DMA ${Number(dma)}
#define KEY_SLOTS ${Number(!!map.SLOTS)}
#define DRIVER(name) ${top}_##name
#define MACRO(name) ${top.toUpperCase()}_##name
#define CLEAR_INPUTS ${inputs.map(({ name }) => `bench->${name} = `).join('')}0
#define DATA_OUTPUTS ${data.map(({ name }) => `bench->${name}`).join(', ')}
enum Fault { ${FAULTS.join(', ').toUpperCase()} };
`,
    'bench.v': `module bench (input dump, input [7:0] sabotage, ${ports.map((p) => `${p.direction} [${widthOf(p.range) - 1}:0] ${p.name}`).join()});
${module.name} top (.*);
${sabotaged ? `assign top.registers.transfer.core.${SABOTAGE_NET} = sabotage;` : ''}
integer i, log;
${logStateTask(stateOf(module, 'top'))}
always @(posedge clk) if (dump) begin log = $fopen("state.txt", "w"); log_state; $fclose(log); end
endmodule
`,
  };
}

/** Undefined behaviour in the driver, such as a misaligned word, stops the host. */
const C_OPTIONS = '-std=c99 -O2 -fsanitize=undefined -fsanitize-undefined-trap-on-error -Idriver'.split(' ');

async function build(core: Core, bus: Bus) {
  const files = await sourcesOf(core, bus);
  const verilator = await requireTool('verilator');
  const macro = core.top.toUpperCase();
  const folder = await ensureFolder(workspacePath('sim', `bus-${contentHash([files, verilator.version])}`), (draft) =>
    inScratchFolder(async (cwd) => {
      await writeFiles(cwd, files);
      const options = [...C_OPTIONS, `-D${macro}_CUSTOM_IO`, `-D${macro}_CUSTOM_DMA`];
      const sh = execa({ cwd });
      await sh`gcc ${options} -DCALL=call_native -c calls.c -o native.o`;
      await sh`gcc ${options} -O0 -DCALL=call_portable -U__BYTE_ORDER__ -c calls.c -o portable.o`;
      await sh`objcopy --keep-global-symbol=call_portable portable.o`;
      const verilate = '--cc --exe --build -j 2 --top-module bench -y bus -Wno-fatal -Wno-lint --unroll-count 1';
      const args = [...verilate.split(' '), '-MAKEFLAGS', 'OPT_FAST=-O1 OPT_GLOBAL=-O0', 'bench.v', 'main.cpp'];
      await runTool(verilator, [...args, join(cwd, 'native.o'), join(cwd, 'portable.o')], { cwd, timeoutSeconds: 600 });
      await copyFile(join(cwd, 'obj_dir/Vbench'), join(draft, 'host'));
    }, tmpdir()),
  );
  return join(folder, 'host');
}

const programs = new WeakMap<Core, Partial<Record<Bus, Promise<string>>>>();

export function hostProgram(core: Core, bus: Bus) {
  if (!programs.has(core)) programs.set(core, {});
  return (programs.get(core)![bus] ??= build(core, bus));
}
