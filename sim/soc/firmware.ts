/** Compiles a program, with a core's driver, for the simulated system. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Core } from '../../hw-gen/generate.ts';
import { run } from '../../tools/run.ts';
import type { SocTool } from '../../tools/soc-tools.ts';
import { type Files, inScratchFolder, packagePath, writeFiles } from '../../tools/workspace.ts';

export const OPTIMIZATIONS = ['0', '1', '2', '3', 's'] as const;
export type Optimization = (typeof OPTIMIZATIONS)[number];

export interface Program {
  /** Its own sources. Each `.c` file is compiled, and so is the driver. */
  readonly files: Files;
  readonly defines?: Readonly<Record<string, number | boolean | string>>;
  /** Default: 2. */
  readonly optimization?: Optimization;
}

export interface Firmware {
  /** The RAM's bytes, for `$readmemh`. */
  readonly image: string;
  /** The function that holds an address. */
  readonly functionAt: (address: number) => string;
}

const RUNTIME = ['start.S', 'link.ld', 'system.h', 'system.c'];
const FLAGS = '-march=rv32im -mabi=ilp32 -std=c99 -ffreestanding -nostdlib -Wall -T link.ld -I . -I driver';

/** Files that ship with the package, by their names in `folder`. */
export async function shippedFiles(folder: string, names: readonly string[]): Promise<Files> {
  const read = async (name: string): Promise<string[]> => [name, await readFile(packagePath(folder, name), 'utf8')];
  return Object.fromEntries(await Promise.all(names.map(read)));
}

function defineFlags({ top }: Core, defines: Program['defines']): string[] {
  const macro = top.toUpperCase();
  return Object.entries({
    DRIVER_HEADER: `"${top}.h"`,
    'DRIVER(name)': `${top}_##name`,
    'MACRO(name)': `${macro}_##name`,
    // The CPU has no cache and no MMU.
    [`${macro}_DMA_COHERENT`]: true,
    ...defines,
  }).map(([name, value]) => `-D${name}=${typeof value === 'boolean' ? Number(value) : value}`);
}

function functionFinder(symbolTable: string): Firmware['functionAt'] {
  const functions = [...symbolTable.matchAll(/^([0-9a-f]+) [tTW] (\w+)/gm)];
  return (address) => functions.findLast(([, start]) => parseInt(start!, 16) <= address)![2]!;
}

export function compileFirmware(core: Core, program: Program, compiler: SocTool): Promise<Firmware> {
  const { files, defines, optimization = '2' } = program;
  const driver = Object.entries(core.files).filter(([path]) => path.startsWith('driver/'));
  const sources = [
    'start.S',
    'system.c',
    `driver/${core.top}.c`,
    ...Object.keys(files).filter((path) => path.endsWith('.c')),
  ];
  return inScratchFolder(async (cwd) => {
    const runtime = await shippedFiles('sim/firmware', RUNTIME);
    await writeFiles(cwd, {
      ...runtime,
      ...Object.fromEntries(driver),
      ...files,
    });
    const options = { cwd, timeoutSeconds: 120 };
    const binutil = async (name: string, ...args: string[]): Promise<string> =>
      run((await run(compiler.path, [`-print-prog-name=${name}`], options)).trim(), args, options);

    await run(
      compiler.path,
      [...FLAGS.split(' '), `-O${optimization}`, ...defineFlags(core, defines), ...sources, '-o', 'firmware.elf'],
      options,
    );
    await binutil('objcopy', '-O', 'verilog', 'firmware.elf', 'firmware.hex');
    return {
      image: await readFile(join(cwd, 'firmware.hex'), 'utf8'),
      functionAt: functionFinder(await binutil('nm', '--numeric-sort', 'firmware.elf')),
    };
  });
}
