/** Installs what npm cannot: the simulators from Debian's own packages, and the ECP5 tools into a private folder. */
import { UsageError } from '../src/errors.ts';
import { isDebian } from './debian.ts';
import type { Progress } from './jobs.ts';
import { ToolFailure, run } from './run.ts';
import { type ToolName, requireTool, searchFor, unpackPrivateCopy } from './toolchain.ts';

const APT_PACKAGES: Partial<Record<ToolName, string[]>> = {
  icarus: ['iverilog'],
  verilator: ['verilator', 'g++', 'make', 'python3'],
};
const BREW_FORMULAE: Partial<Record<ToolName, string[]>> = { icarus: ['icarus-verilog'], verilator: ['verilator'] };
const CAD_SUITE = 'unpack the OSS CAD Suite (github.com/YosysHQ/oss-cad-suite-build) and put its bin folder on PATH';

/** How to install `missing` on the systems where `install` cannot. */
export function installLines(missing: readonly ToolName[]): Record<'macOS' | 'other systems', string> {
  const formulae = missing.flatMap((name) => BREW_FORMULAE[name] ?? []);
  const macOS = [
    formulae.length > 0 && `brew install ${formulae.join(' ')}`,
    (missing.includes('nextpnr-ecp5') || missing.includes('ecppack')) && `for ECP5, ${CAD_SUITE}`,
  ];
  return { macOS: macOS.filter(Boolean).join('; '), 'other systems': CAD_SUITE };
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
  const missing = wanted.filter((_, i) => !searches[i]!.tool || searches[i]!.damaged);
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
  for (const name of missing) await unpackPrivateCopy(name, progress);
  await Promise.all(missing.map(requireTool));
}
