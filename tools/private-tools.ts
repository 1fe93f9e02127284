/** The ECP5 tools, which Debian 12 lacks: Debian 13's are unpacked under build/tools. */
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '../src/files.ts';
import type { DebianRequest } from './debian.ts';

const NEXTPNR = ['nextpnr-ecp5', 'nextpnr-ice40'];
const CHIP_DATABASE = '/usr/share/nextpnr/';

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

export const PRIVATE_NEXTPNR: DebianRequest = {
  name: 'nextpnr',
  suite: 'trixie',
  packages: NEXTPNR,
  prepare: relocateNextpnr,
};

export const PRIVATE_TRELLIS: DebianRequest = {
  name: 'trellis',
  suite: 'trixie',
  packages: ['fpga-trellis', 'fpga-trellis-database'],
  prepare: (root) => writeWrapper(root, 'ecppack', '--db "$usr/share/trellis/database"'),
};
