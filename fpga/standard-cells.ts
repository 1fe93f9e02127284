/** Synthesis to the standard cells of a Liberty library, for area alone: no buffers, no clock tree and no wires. */
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { readMaybeGzipped } from '../src/gzip.ts';
import type { Progress } from '../tools/jobs.ts';
import { ToolFailure } from '../tools/run.ts';
import { type Files, inScratchFolder } from '../tools/workspace.ts';
import type { Circuit } from './circuit.ts';
import type { Netlist } from './netlist.ts';
import { FLATTEN_KEPT_MODULES, type Mapping, map } from './synthesis.ts';
import { runYosys } from './yosys.ts';

export interface Library {
  readonly name: string;
  readonly files: Files;
}

export interface CellMapping extends Mapping {
  readonly library: Library;
  /** The modules that were left for macros to replace. */
  readonly macros: readonly string[];
}

export interface CellCounts {
  readonly gateEquivalents: number;
  /** In the library's own unit, which is usually µm². */
  readonly area: number;
  /** What one gate equivalent is. */
  readonly nand2: { readonly cell: string; readonly area: number };
  readonly cells: number;
  readonly ffs: number;
}

/** Libraries name their cells as they like, so the smallest NAND2 is found by mapping one. */
const PROBE = 'kemforge_nand2';
const PROBE_TEXT = `module ${PROBE}(input a, b, output y); assign y = ~(a & b); endmodule\n`;
/** ABC's commands, with commas for spaces. Yosys's own choice spends area on speed. */
const MAP_FOR_AREA = 'strash;dc2;dch;amap,-m';

/** Some libraries come as several files, with the flip-flops in one and the gates in others. */
export async function readLibrary(paths: readonly string[]): Promise<Library> {
  const texts = await Promise.all(paths.map(readMaybeGzipped));
  const stranger = texts.findIndex((text) => !/\blibrary\s*\(/.test(text));
  if (stranger >= 0) throw new UsageError(`${paths[stranger]} is not a Liberty file: it has no "library (...)" group`);
  return {
    name: paths.map((path) => basename(path)).join(' + '),
    files: Object.fromEntries(texts.map((text, i) => [`cells${i}.lib`, text.replaceAll(/\r\n?/g, '\n')])),
  };
}

export async function mapToCells(
  { top, files }: Circuit,
  macros: readonly string[],
  library: Library,
  progress: Progress,
): Promise<CellMapping> {
  const names = Object.keys(library.files);
  const liberty = names.map((name) => `-liberty ${name}`).join(' ');
  const script = [
    `hierarchy -check -top ${top}`,
    ...macros.map((name) => `blackbox ${name}`),
    '# This finds a faulty library before the long work.',
    ...names.map((name) => `read_liberty -lib -ignore_redef -ignore_miss_dir ${name}`),
    `synth -flatten -noabc -top ${top}`,
    ...FLATTEN_KEPT_MODULES,
    `hierarchy -top ${top}`,
    'tee -q -o flip-flops.txt select -count t:$_*DFF*',
    `read_verilog ${PROBE}`,
    'techmap',
    `dfflibmap ${liberty}`,
    `abc ${liberty} -script +${MAP_FOR_AREA}`,
    'splitnets',
    'opt_clean -purge',
    'write_json netlist.json',
    `select ${top}`,
    'write_verilog -noattr -selected netlist.v',
  ];
  const inputs = { ...files, ...library.files, [PROBE]: PROBE_TEXT };
  const mapping = await map({ top, to: library.name, files: inputs, script }, progress).catch((error: unknown) => {
    if (!(error instanceof ToolFailure) || error.ending === 'timed out') throw error;
    throw new UsageError(`cannot map to ${library.name}: ${error.message}`);
  });
  return { ...mapping, library, macros };
}

function areaOf(netlist: Netlist, type: string, { name }: Library): number {
  const area = Number(netlist[type]?.attributes['area']?.trim() || NaN);
  if (area > 0) return area;
  throw new UsageError(type.startsWith('$') ? `${name} has no cell for ${type}` : `${name} gives no area for ${type}`);
}

export async function countCells({ top, netlist, library, macros, folder }: CellMapping): Promise<CellCounts> {
  const typesIn = (module: string): string[] =>
    Object.values(netlist[module]!.cells).flatMap(({ type }) =>
      type === '$scopeinfo' || macros.includes(type) ? [] : type,
    );
  const total = (types: string[]): number => types.reduce((sum, type) => sum + areaOf(netlist, type, library), 0);
  const [cells, probe] = [typesIn(top), typesIn(PROBE)];
  return {
    gateEquivalents: Math.round(total(cells) / total(probe)),
    area: Number(total(cells).toPrecision(8)),
    nand2: { cell: probe.join(' + '), area: total(probe) },
    cells: cells.length,
    ffs: Number.parseInt(await readFile(join(folder, 'flip-flops.txt'), 'utf8')),
  };
}

/** The netlist, with its macros as they were generated, and its cells as the library's functions describe them. */
export async function gateLevelFiles({ top, yosys, folder, library, macros }: CellMapping): Promise<Files> {
  const read = async (name: string): Promise<[string, string]> => [name, await readFile(join(folder, name), 'utf8')];
  const files = Object.fromEntries(await Promise.all(['netlist.v', ...macros.map((name) => `${name}.v`)].map(read)));
  return inScratchFolder(async (scratch) => {
    await runYosys(yosys, scratch, { ...library.files, 'netlist.v': files['netlist.v']! }, [
      ...Object.keys(library.files).map(
        (name) => `read_liberty -ignore_redef -ignore_miss_func -ignore_miss_dir -ignore_miss_data_latch ${name}`,
      ),
      `hierarchy -top ${top}`,
      `delete ${top}`,
      'write_verilog -noattr cells.v',
    ]);
    return { ...files, 'cells.v': await readFile(join(scratch, 'cells.v'), 'utf8') };
  });
}
