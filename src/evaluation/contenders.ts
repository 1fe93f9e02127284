/** The ways to run ML-KEM that the benchmark compares. */
import { type KeyObject, createPublicKey } from 'node:crypto';
import { UsageError } from '../errors.ts';
import { BACKEND_NAMES, loadKem } from '../mlkem/backends/index.ts';
import { nodeKem } from '../mlkem/backends/openssl.ts';
import { KEMS, type KemName } from '../mlkem/index.ts';
import { type Contender, held, libsodium, preparedAfterwards, seeded } from './kem-experiment.ts';

/** Both keys stay inside OpenSSL, which is its fastest form. */
function opensslHeld(name: KemName): Contender<object, object> {
  const node = nodeKem();
  const type = name.toLowerCase();
  return {
    keygen() {
      const { publicKey, privateKey } = node.generateKeyPairSync(type);
      return { publicKey, secretKey: privateKey };
    },
    encapsulate(publicKey) {
      const { ciphertext, sharedKey } = node.encapsulate(publicKey);
      return { cipherText: ciphertext, sharedSecret: sharedKey };
    },
    decapsulate: (cipherText, secretKey) => node.decapsulate(secretKey, cipherText),
  };
}

/** The secret key stays inside OpenSSL. The public key passes as bytes without DER, as it would in a handshake. */
function opensslKeyObjects(name: KemName): Contender<unknown, object> {
  const inside = opensslHeld(name);
  const raw = { format: 'raw-public', asymmetricKeyType: name.toLowerCase() };
  const contender: Contender<unknown, object> = {
    ...inside,
    keygen() {
      const { publicKey, secretKey } = inside.keygen();
      return { publicKey: (publicKey as KeyObject).export(raw as never), secretKey };
    },
    encapsulate: (key) => inside.encapsulate(createPublicKey({ key, ...raw } as never)),
  };
  try {
    contender.keygen();
  } catch (cause) {
    throw new UsageError(`Node ${process.versions.node} has no raw form of ML-KEM public keys`, { cause });
  }
  return contender;
}

async function loadLibsodium(name: KemName): Promise<Contender> {
  if (name !== 'ML-KEM-768') throw new UsageError('libsodium has ML-KEM-768 only');
  const { default: sodium } = await import('libsodium-wrappers').catch((cause) => {
    throw new UsageError('libsodium needs an optional package: npm install libsodium-wrappers', { cause });
  });
  return libsodium(sodium);
}

const VARIANTS = {
  'openssl-keyobject': opensslKeyObjects,
  'simd-held': (name) => held(KEMS[name]),
  'simd-prepare': (name) => preparedAfterwards(KEMS[name]),
  'openssl-held': opensslHeld,
  'simd-seeded': (name) => seeded(KEMS[name]),
  libsodium: loadLibsodium,
} satisfies Record<string, (name: KemName) => Contender | Promise<Contender>>;
type Variant = keyof typeof VARIANTS;

export const CONTENDER_NAMES = [...BACKEND_NAMES, ...(Object.keys(VARIANTS) as Variant[])] as const;
export type ContenderName = (typeof CONTENDER_NAMES)[number];

const isVariant = (name: string): name is Variant => Object.hasOwn(VARIANTS, name);

/** Rejects with a UsageError that says what is missing, if the contender is not there. */
export async function loadContender(name: ContenderName, kem: KemName): Promise<Contender> {
  if (!CONTENDER_NAMES.includes(name)) {
    throw new UsageError(`"${name}" is no back end: choose from ${CONTENDER_NAMES.join(', ')}`);
  }
  return isVariant(name) ? VARIANTS[name](kem) : loadKem(name, kem);
}
