/** The folder of `kemforge relay`: one relay at a time, and always under the same identity. */
import { open, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { UsageError } from '../errors.ts';
import { fileError, makeFolder } from '../files.ts';
import { type Descriptor, readDescriptor, writeDescriptor } from './descriptor.ts';
import { loadRelayKeys, nameIsTaken, type RelayKeys } from './keys.ts';

const PUBLIC_KEYS = ['identity', 'rsaFingerprint', 'onionKey'] as const;

export interface RelayFolder {
  readonly keys: RelayKeys;
  /** Writes the descriptor, and returns its path. Refuses other keys than those of the last descriptor. */
  readonly publish: (descriptor: Descriptor) => Promise<string>;
}

/** Holds `folder` while `work` runs. The lock is the kernel's, so it ends with the process, however that ends. */
export async function withRelayFolder(folder: string, work: (held: RelayFolder) => Promise<void>): Promise<void> {
  const lockFile = join(folder, 'relay.lock');
  makeFolder(folder);
  // The file stays afterwards: if it were removed, two later starts could each lock a file of that name.
  const lock = await open(lockFile, 'a', 0o600).catch(fileError('open', lockFile));
  try {
    if (!tryLock(lock.fd)) throw new UsageError(`another relay is running in ${folder}: give each its own --dir`);
    await work(await readFolder(folder));
  } finally {
    await lock.close();
  }
}

async function readFolder(folder: string): Promise<RelayFolder> {
  const [keyFile, descriptorFile] = [join(folder, 'keys.json'), join(folder, 'descriptor.json')];
  const remedy = `Restore the keys, or remove ${descriptorFile} to start as a new relay`;
  if ((await nameIsTaken(descriptorFile)) && !(await nameIsTaken(keyFile))) {
    throw new UsageError(`${keyFile} is missing, though a relay has run here. ${remedy}`);
  }
  return {
    keys: await loadRelayKeys(keyFile),
    async publish(descriptor) {
      // A damaged descriptor proves nothing, and all of it can be made again.
      const last = await readDescriptor(descriptorFile).catch(() => undefined);
      const changed = PUBLIC_KEYS.find((key) => last && last[key] !== descriptor[key]);
      if (changed) throw new UsageError(`${keyFile} gives another ${changed} than this relay had. ${remedy}`);
      // A link is followed only to this relay's own descriptor, so that it cannot lead to the keys.
      await writeDescriptor(last ? await realpath(descriptorFile) : descriptorFile, descriptor);
      return descriptorFile;
    },
  };
}
