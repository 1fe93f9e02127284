/** Installs what npm cannot: the simulators from Debian's own packages, and the ECP5 tools into a private folder. */
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { writeAtomically } from '../src/files.ts';
import { isDebian, unpackDebian } from './debian.ts';
import type { Progress } from './jobs.ts';
import { ToolFailure, run } from './run.ts';
import { PRIVATE_NEXTPNR, TOOLS, type ToolName, requireTool, searchFor } from './toolchain.ts';

const APT_PACKAGES: Partial<Record<ToolName, string[]>> = {
  icarus: ['iverilog'],
  verilator: ['verilator', 'g++', 'make', 'python3'],
};
const BREW_FORMULAE: Partial<Record<ToolName, string[]>> = { icarus: ['icarus-verilog'], verilator: ['verilator'] };
const CAD_SUITE = 'unpack the OSS CAD Suite (github.com/YosysHQ/oss-cad-suite-build) and put its bin folder on PATH';

const NEXTPNR = ['nextpnr-ecp5', 'nextpnr-ice40'];
const CHIP_DATABASE = '/usr/share/nextpnr/';

/** How to install `missing` on the systems where `install` cannot. */
export function installLines(missing: readonly ToolName[]): Record<'macOS' | 'other systems', string> {
  const formulae = missing.flatMap((name) => BREW_FORMULAE[name] ?? []);
  const macOS = [
    formulae.length > 0 && `brew install ${formulae.join(' ')}`,
    (missing.includes('nextpnr-ecp5') || missing.includes('ecppack')) && `for ECP5, ${CAD_SUITE}`,
  ];
  return { macOS: macOS.filter(Boolean).join('; '), 'other systems': CAD_SUITE };
}

/** Debian 13's programs run on Debian 12 through their own dynamic loader. `tail` ends the wrapper's command. */
async function writeWrapper(root: string, name: string, tail: string): Promise<void> {
  const libraries = (await readdir(join(root, 'usr/lib'))).find((each) => each.includes('-linux-'))!;
  const loader = (await readdir(join(root, 'usr/lib', libraries))).find((each) => each.startsWith('ld-linux'))!;
  const wrapper = `#!/bin/sh
usr=$(dirname "$0")/../usr
lib=$usr/lib/${libraries}
PYTHONHOME=$usr exec "$lib/${loader}" --library-path "$lib:$lib/trellis" "$usr/bin/${name}" "$@" ${tail}
`;
  await writeAtomically(join(root, 'bin', name), wrapper, 0o755);
}

/**
 * nextpnr looks for its chip database under a fixed path, so that path is overwritten with one that the wrapper can
 * redirect. Unlike a chroot, this needs no privilege.
 */
async function relocateNextpnr(root: string): Promise<void> {
  for (const name of NEXTPNR) {
    const path = join(root, 'usr/bin', name);
    const program = await readFile(path);
    program.write('/proc/self/fd/9'.padEnd(CHIP_DATABASE.length, '/'), program.indexOf(CHIP_DATABASE));
    await writeAtomically(path, program, 0o755);
    await writeWrapper(root, name, '9<"$usr/share/nextpnr"');
  }
}

export async function aptInstall(packages: readonly string[]): Promise<void> {
  const steps = [
    ['update', '-qq'],
    ['install', '-qq', '-y', '--no-install-recommends', ...packages],
  ];
  const isRoot = process.getuid?.() === 0;
  for (const step of steps) {
    const args = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-o', 'DPkg::Lock::Timeout=300', ...step];
    await run(isRoot ? 'env' : 'sudo', isRoot ? args : ['env', ...args], {
      timeoutSeconds: 1800,
      interactive: true,
    }).catch((error: Error) => {
      // One unreachable third-party source fails an update, but need not fail the install.
      if (step === steps[0] && error instanceof ToolFailure) return;
      throw new UsageError(`could not install them. As root, run: apt-get install ${packages.join(' ')}`);
    });
  }
}

/** Installs those of `wanted` that are missing. */
export async function install(wanted: readonly ToolName[], progress: Progress): Promise<void> {
  const searches = await Promise.all(wanted.map(searchFor));
  const missing = wanted.filter((_, i) => !searches[i]!.tool);
  if (missing.length === 0) return;
  if (!isDebian()) {
    const line = installLines(missing)[process.platform === 'darwin' ? 'macOS' : 'other systems'];
    throw new UsageError(`${missing.join(' and ')} must be installed by hand on this system: ${line}`);
  }

  const packages = missing.flatMap((name) => APT_PACKAGES[name] ?? []);
  if (packages.length > 0) {
    progress(`Installing with apt-get: ${packages.join(' ')}`);
    await aptInstall(packages);
  }
  if (missing.includes('nextpnr-ecp5')) {
    progress("Unpacking Debian 13's nextpnr into a private folder");
    await unpackDebian({ name: PRIVATE_NEXTPNR, suite: 'trixie', packages: NEXTPNR, prepare: relocateNextpnr });
  }
  if (missing.includes('ecppack')) {
    progress("Unpacking Debian 13's ecppack into a private folder");
    await unpackDebian({
      name: TOOLS.ecppack.folder,
      suite: 'trixie',
      packages: ['fpga-trellis', 'fpga-trellis-database'],
      prepare: (root) => writeWrapper(root, 'ecppack', '--db "$usr/share/trellis/database"'),
    });
  }
  await Promise.all(missing.map(requireTool));
}
