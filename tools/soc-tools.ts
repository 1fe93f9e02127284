/** The CPU and the compiler that only `soc` needs: the user's own copies, or else Debian's. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { readText } from '../src/files.ts';
import { ensureFolder, isIntact } from './cache.ts';
import { isDebian, takeFromDebianSource } from './debian.ts';
import { aptInstall } from './install.ts';
import { commandLine } from './invocation.ts';
import type { Progress } from './jobs.ts';
import { run } from './run.ts';
import { contentHash, workspacePath } from './workspace.ts';

export const SOC_TOOLS = {
  picorv32: {
    purpose: "soc's CPU",
    variable: 'KEMFORGE_PICORV32',
    ownCopy: 'picorv32.v of github.com/YosysHQ/picorv32',
  },
  'riscv-gcc': { purpose: "soc's firmware", variable: 'KEMFORGE_RISCV_GCC', ownCopy: 'a GCC that builds for RV32IM' },
} as const;

export type SocToolName = keyof typeof SOC_TOOLS;
export const SOC_TOOL_NAMES = Object.keys(SOC_TOOLS) as SocToolName[];

export interface SocTool {
  readonly name: SocToolName;
  /** PicoRV32 has no releases, so a hash of its text stands for one. */
  readonly version: string;
  readonly origin: string;
  readonly path: string;
}

const DEBIAN_GCC = 'riscv64-unknown-elf-gcc';

async function cpuVersion(path: string): Promise<string | undefined> {
  const text = existsSync(path) ? await readText(path) : '';
  return /^module picorv32_wb\b/m.test(text) ? contentHash(text.replaceAll('\r\n', '\n')).slice(0, 8) : undefined;
}

async function compilerVersion(path: string): Promise<string | undefined> {
  const ask = (flag: string): Promise<string> => run(path, [flag], { timeoutSeconds: 60 }).catch(() => '');
  return (await ask('-dumpmachine')).startsWith('riscv') ? (await ask('-dumpversion')).trim() : undefined;
}

/** A copy that the user named is never passed over for another. */
export async function searchForSocTool(name: SocToolName): Promise<{ tool?: SocTool; cure?: string }> {
  const { variable, ownCopy } = SOC_TOOLS[name];
  const named = process.env[variable];
  const isCpu = name === 'picorv32';
  const [origin, path] = named
    ? [variable, isCpu || named.includes('/') ? resolve(named) : named]
    : isCpu
      ? ['private', workspacePath('tools', name, 'picorv32.v')]
      : ['PATH', DEBIAN_GCC];
  const isWhole = origin !== 'private' || isIntact(dirname(path));
  const version = isWhole && (await (isCpu ? cpuVersion : compilerVersion)(path));
  if (version) return { tool: { name, version, origin, path } };
  if (named) return { cure: `${variable} names ${named}, which is not ${ownCopy}` };
  return {
    cure: `on Debian, "${commandLine(['setup', name])}" installs it; elsewhere, set ${variable} to the path of ${ownCopy}`,
  };
}

export async function requireSocTool(name: SocToolName): Promise<SocTool> {
  const hasPrivateCopy = !process.env[SOC_TOOLS[name].variable] && existsSync(workspacePath('tools', name));
  // This mends a copy that is damaged.
  if (hasPrivateCopy && isDebian()) await unpackCpu();
  const { tool, cure } = await searchForSocTool(name);
  if (tool) return tool;
  throw new UsageError(`${name} is needed for ${SOC_TOOLS[name].purpose}: ${cure}`);
}

/** No binary package has a CPU, but nextpnr's source has this one as a benchmark. */
function unpackCpu(): Promise<string> {
  return ensureFolder(workspacePath('tools', 'picorv32'), (draft) =>
    takeFromDebianSource('trixie', 'nextpnr', 'ice40/benchmark/picorv32.v', draft),
  );
}

export async function installSocTool(name: SocToolName, progress: Progress): Promise<void> {
  const { tool } = await searchForSocTool(name);
  if (!tool && !process.env[SOC_TOOLS[name].variable] && isDebian()) {
    progress(`Installing ${name} from Debian`);
    await (name === 'picorv32' ? unpackCpu() : aptInstall(['gcc-riscv64-unknown-elf']));
  }
  await requireSocTool(name);
}
