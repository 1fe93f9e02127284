/**
 * Has Yosys read a user's Verilog, with all that it includes and loads, into one text of RTLIL. That text is what gets
 * synthesised, and so what the cache is keyed by.
 */
import { readFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { ToolFailure } from '../tools/run.ts';
import { type Tool, describeVersion, requireTool, runTool } from '../tools/toolchain.ts';
import { type Files, inScratchFolder } from '../tools/workspace.ts';
import { type NetlistModule, readNetlist } from './netlist.ts';
import { UserFiles, refuseMisreadFile, withUserPaths } from './user-files.ts';
import { runYosys } from './yosys.ts';

export interface Elaborated {
  readonly rtlil: string;
  /** The top module, flattened. */
  readonly module: NetlistModule;
}

/** How Yosys's own reader and slang say that an included file or a memory's file is not there. */
const MISSING_FILE = [
  /Can't open include file `(.*)'/,
  /Can not open file `(.*)` for/,
  /error: '(.*)': No such file/,
  /error: failed to open file '(.*)'/,
];

interface Job {
  readonly yosys: Tool;
  readonly folder: string;
  readonly userFiles: UserFiles;
  readonly top: string;
  /** Yosys's files that declare the target's cells. */
  readonly libraries: readonly string[];
}

/** Runs Yosys until it misses no file. Returns the user's files that its own reader opened. */
async function read(
  job: Job,
  sources: readonly string[],
  commands: string[] = [],
  files: Files = {},
): Promise<string[]> {
  const { yosys, folder, userFiles, top, libraries } = job;
  const script = [
    ...libraries.map((path) => `read_verilog -lib -nowb -nooverwrite ${path}`),
    ...commands,
    `hierarchy -check -top ${top}`,
    'select *',
    'write_rtlil -selected design.il',
    'select -clear',
    'proc',
    'setattr -mod -unset keep_hierarchy',
    'setattr -unset keep_hierarchy',
    'flatten',
    'opt -fast',
    `select ${top}`,
    'write_json -selected design.json',
  ];
  for (;;) {
    try {
      await runYosys(yosys, folder, files, script, ['-E', 'opened', ...sources.map((path) => `./${path}`)]);
      break;
    } catch (error) {
      const output = error instanceof ToolFailure ? error.output : '';
      const name = MISSING_FILE.map((pattern) => pattern.exec(output)?.[1]).find((each) => each !== undefined);
      if (name === undefined) throw error;
      if (await userFiles.addNamed(name)) continue;
      throw new UsageError(
        `cannot read ${top}: "${name}" is neither beside the file that names it nor in the current folder`,
      );
    }
  }
  const rule = await readFile(join(folder, 'opened'), 'utf8');
  const opened = rule
    .trim()
    .split(/(?<!\\) /)
    .map((path) => path.replaceAll('\\ ', ' '));
  if (yosys.origin !== 'embedded') for (const path of opened.filter(isAbsolute)) await refuseMisreadFile(path);
  return opened.flatMap((path) => userFiles.originalOf(path) ?? []);
}

/** A header that was given with the rest may make sense only where it is included. */
async function readVerilog(job: Job, sources: readonly string[]): Promise<string[]> {
  try {
    return await read(job, sources);
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    const header = sources.find((path) => /\.s?vh\.s?v$/i.test(path) && error.message.includes(path));
    const others = sources.filter((path) => path !== header);
    const opened = header ? await readVerilog(job, others).catch(() => []) : [];
    if (!opened.some((path) => path === job.userFiles.originalOf(header!))) throw error;
    return opened;
  }
}

/** Yosys's own reader knows only part of SystemVerilog. slang knows it all, but few builds have it. */
async function readSystemVerilog(job: Job, sources: readonly string[], failure: ToolFailure): Promise<void> {
  const { yosys, folder, top } = job;
  const help = await runTool(yosys, ['-H'], { cwd: folder, timeoutSeconds: 60 });
  if (!help.includes('read_slang')) {
    throw new UsageError(
      `cannot read ${top}: ${withUserPaths(failure.message)}\nIf that is sound SystemVerilog, such as a package's import, ` +
        `it needs a Yosys with read_slang on PATH: 0.69 has it, and ${describeVersion(yosys)} does not`,
    );
  }
  const files = { 'sources.sv': sources.map((path) => `\`include "${path}"\n`).join('') };
  await read(job, [], [`read_slang --ignore-timing --ignore-assertions --top ${top} sources.sv`], files);
}

export async function elaborate(
  paths: readonly string[],
  top: string,
  libraries: readonly string[],
): Promise<Elaborated> {
  const yosys = await requireTool('yosys');
  return inScratchFolder(async (folder) => {
    const job = { yosys, folder, userFiles: new UserFiles(folder), top, libraries };
    const distinct = new Map(paths.map((path) => [resolve(path), path])).values();
    const sources = await Promise.all([...distinct].map((path) => job.userFiles.addSource(path)));
    await readVerilog(job, sources)
      .catch((error: unknown) => {
        if (!(error instanceof ToolFailure) || !sources.some((path) => path.endsWith('.sv'))) throw error;
        return readSystemVerilog(job, sources, error);
      })
      .catch((error: unknown) => {
        throw error instanceof ToolFailure
          ? new UsageError(`cannot read ${top}: ${withUserPaths(error.message)}`)
          : error;
      });
    return {
      rtlil: await readFile(join(folder, 'design.il'), 'utf8'),
      module: (await readNetlist(join(folder, 'design.json')))[top]!,
    };
  });
}
