/** A relay's long-term secrets, and the file that keeps them. */
import { createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, lstat, readlink, rm } from 'node:fs/promises';
import { z } from 'zod';
import { UsageError } from '../errors.ts';
import { fileError, formatVersion, readJson, validate, writeAtomically } from '../files.ts';
import { x25519KeyPair, type X25519KeyPair } from '../handshake/index.ts';
import { hexBytes } from './descriptor.ts';

export interface RelayKeys {
  /** Ed25519 */
  readonly identity: KeyObject;
  /** RSA-1024. It adds no security here, but C tor talks to no relay without one. */
  readonly rsaIdentity: KeyObject;
  readonly onionKey: X25519KeyPair;
}

function importRsa(pem: string, context: z.RefinementCtx): KeyObject {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'rsa' && key.asymmetricKeyDetails?.modulusLength === 1024) return key;
  } catch {
    // Reported below, in the same words as a key of the wrong kind.
  }
  context.addIssue('must be an RSA-1024 private key in PEM');
  return z.NEVER;
}

const secret = hexBytes(32).transform((text) => Buffer.from(text, 'hex'));
const keysSchema = z.object({
  version: formatVersion,
  identity: secret.transform((seed) =>
    createPrivateKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', d: seed.toString('base64url'), x: '' } }),
  ),
  onionKey: secret.transform((bytes) => x25519KeyPair(bytes)),
  rsaIdentity: z.string().transform(importRsa),
});

function freshKeyFile(): z.input<typeof keysSchema> {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  return {
    version: 1,
    identity: randomBytes(32).toString('hex'),
    onionKey: randomBytes(32).toString('hex'),
    rsaIdentity: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

export function generateRelayKeys(): RelayKeys {
  return validate('fresh keys', freshKeyFile(), keysSchema);
}

/** Whether anything has this name, even a link that leads nowhere. */
export async function nameIsTaken(path: string): Promise<boolean> {
  try {
    await lstat(path);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? false : fileError('read', path)(error as Error);
  }
}

/** A hard link, unlike a rename, fails if its name is taken. So of several starts at once, all get the first one's keys. */
async function createKeyFile(path: string): Promise<void> {
  const draft = `${path}.${randomUUID()}.new`;
  await writeAtomically(draft, `${JSON.stringify(freshKeyFile(), null, 2)}\n`, 0o600);
  try {
    await link(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') fileError('create', path)(error as Error);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Reads a key file, after making it if there is none. Whatever has that name is never replaced, even if it is unusable. */
export async function loadRelayKeys(path: string): Promise<RelayKeys> {
  if (!(await nameIsTaken(path))) await createKeyFile(path);
  const target = await readlink(path).catch(() => undefined);
  if (target !== undefined && !existsSync(path)) {
    throw new UsageError(`${path} is a link to ${target}, which cannot be reached: restore that file`);
  }
  return readJson(path, keysSchema);
}
