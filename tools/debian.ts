/** Debian packages unpacked into a private folder: no root is needed, and the system's own packages stay as they are. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { ensureFolder, isIntact } from './cache.ts';
import { run } from './run.ts';
import { inScratchFolder, workspacePath } from './workspace.ts';

export interface DebianRequest {
  /** The folder's name under build/tools. */
  readonly name: string;
  /** A release's code name, such as "trixie". */
  readonly suite: string;
  readonly packages: readonly string[];
  /** A Debian architecture, such as "arm64". Default: this machine's. */
  readonly architecture?: string;
  /** Adjusts the unpacked tree before it is put in place. */
  readonly prepare?: (root: string) => Promise<void>;
}

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const APT = { timeoutSeconds: 1800 };
const LARGE = { trustTimes: true };

export function isDebian(): boolean {
  return existsSync('/etc/debian_version') && existsSync(KEYRING);
}

/** The mirror that this machine already uses for Debian's main archive. */
async function mirror(): Promise<string> {
  const format = '$(REPO_URI) $(RELEASE) $(COMPONENT)';
  const sources = await run('apt-get', ['indextargets', '--no-release-info', '--format', format], APT);
  // Third parties reuse Debian's release names, but only its own archive has an "-updates" suite.
  const uri = (/^(\S+) [a-z]+-updates main$/m.exec(sources) ?? /^(\S+\/debian\/) [a-z]+ main$/m.exec(sources))?.[1];
  if (!uri) throw new UsageError("apt's sources name no Debian mirror: add one to /etc/apt/sources.list");
  return uri;
}

export function isUnpacked({ name }: DebianRequest): boolean {
  return isIntact(workspacePath('tools', name), LARGE);
}

/** Downloads packages and all that they need, with signatures checked, and returns the root that holds them. */
export function unpackDebian({ name, suite, packages, architecture, prepare }: DebianRequest): Promise<string> {
  const unpack = (root: string): Promise<void> =>
    inScratchFolder(async (apt) => {
      const settings = await privateApt(apt, 'deb', suite, architecture);
      await run(
        'apt-get',
        [...settings, 'install', '-y', '--download-only', '--no-install-recommends', ...packages],
        APT,
      );

      const archives = (await readdir(join(apt, 'archives'))).filter((file) => file.endsWith('.deb'));
      for (const archive of archives) await run('dpkg', ['-x', join(apt, 'archives', archive), root], APT);
      // These links belong to no package that we unpack.
      for (const folder of ['lib', 'lib64']) {
        if (!existsSync(join(root, folder))) await symlink(`usr/${folder}`, join(root, folder));
      }
      await prepare?.(root);
    });
  return ensureFolder(workspacePath('tools', name), unpack, LARGE);
}

/** Makes `apt` a private state for apt-get that knows one suite, and returns the options that select it. */
async function privateApt(
  apt: string,
  type: 'deb' | 'deb-src',
  suite: string,
  architecture?: string,
): Promise<string[]> {
  await mkdir(join(apt, 'lists/partial'), { recursive: true });
  await mkdir(join(apt, 'archives/partial'), { recursive: true });
  await writeFile(join(apt, 'status'), '');
  await writeFile(join(apt, 'sources.list'), `${type} [signed-by=${KEYRING}] ${await mirror()} ${suite} main\n`);
  const settings = Object.entries({
    'Dir::Etc::SourceList': join(apt, 'sources.list'),
    'Dir::Etc::SourceParts': '/dev/null',
    'Dir::State::Lists': join(apt, 'lists'),
    'Dir::State::status': join(apt, 'status'),
    'Dir::State::extended_states': join(apt, 'extended_states'),
    'Dir::Cache': apt,
    'Debug::NoLocking': 'true',
    'APT::Update::Error-Mode': 'any',
    ...(architecture && { 'APT::Architecture': architecture, 'APT::Architectures': architecture }),
  }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  await run('apt-get', [...settings, 'update'], APT);
  return settings;
}

/** Downloads a source package, with signatures checked, and puts one of its upstream files in `folder`. */
export function takeFromDebianSource(suite: string, source: string, file: string, folder: string): Promise<void> {
  return inScratchFolder(async (apt) => {
    const settings = await privateApt(apt, 'deb-src', suite);
    await run('apt-get', [...settings, 'source', '--download-only', source], { ...APT, cwd: apt });
    const archive = (await readdir(apt)).find((name) => name.includes('.orig.tar'))!;
    const selection = ['--wildcards', `*/${file}`, `--strip-components=${file.split('/').length}`];
    await run('tar', ['-xf', join(apt, archive), '-C', folder, '--no-same-owner', ...selection], APT);
  });
}
