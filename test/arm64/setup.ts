import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { UsageError } from '../../src/errors.ts';
import { writeAtomically } from '../../src/files.ts';
import { isDebian, unpackDebian } from '../../tools/debian.ts';
import { run } from '../../tools/run.ts';
import { workspacePath } from '../../tools/workspace.ts';
// Generating the module now saves doing so under emulation.
import '../../src/mlkem/simd/binary.ts';

/** A core with NEON and little else: qemu is slow at the pointer authentication of its default one. */
const CPU = 'cortex-a72';

const quoted = (path: string) => `'${path.replaceAll("'", `'\\''`)}'`;

export default async function setup(project: TestProject) {
  if (!isDebian() || process.arch !== 'x64') throw new UsageError('verify:arm64 needs Debian on x86-64');
  const [qemu, root] = await Promise.all([
    unpackDebian({ name: 'qemu-user', suite: 'trixie', packages: ['qemu-user'] }),
    unpackDebian({ name: 'node-arm64', suite: 'trixie', packages: ['nodejs'], architecture: 'arm64' }),
  ]);
  const command = [join(qemu, 'usr/bin/qemu-aarch64'), '-cpu', CPU, '-L', root, join(root, 'usr/bin/node')];
  const launcher = workspacePath('tools', 'node-arm64.sh');
  await writeAtomically(launcher, `#!/bin/sh\nexec ${command.map(quoted).join(' ')} "$@"\n`, 0o755);

  const [version] = /(?<=version )\S+/.exec(await run(command[0]!, ['--version'], { timeoutSeconds: 60 }))!;
  project.provide('emulator', `qemu-aarch64 ${version}, ${CPU}`);
  project.provide('nativeNode', process.execPath);
  // Vitest forks its workers from this path.
  process.execPath = launcher;
}
