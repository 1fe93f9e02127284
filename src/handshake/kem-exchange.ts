/** The KEM's part of a handshake, with EKH and CTH, on any back end or none. */
import { UsageError } from '../errors.ts';
import { type Kem, KEM_NAMES, KEMS, type SingleUseKey } from '../mlkem/index.ts';
import { type LabelledKem, labelledKem } from '../mlkem/simd/labelled.ts';
import { kemName } from './kem.ts';
import { EMPTY, SUITES } from './suite.ts';

const SECRET_LENGTH = 32;

const NOTHING = { sharedSecret: EMPTY, cipherTextHash: EMPTY };
const NO_KEY = { publicKey: EMPTY, publicKeyHash: EMPTY, decapsulate: () => NOTHING, destroy() {} };

/** By identity: a copy of a default back end, in which the caller may have replaced an operation, is not among them. */
const BUILT_IN = new Map<Kem | null, LabelledKem>([
  [null, { keygen: () => NO_KEY, hashKey: () => EMPTY, encapsulate: () => NOTHING }],
  ...KEM_NAMES.map((name) => [KEMS[name], labelledKem(name, SUITES[name].kemLabels)] as const),
]);

/** Checks what a back end gave. An empty shared secret, say, would leave a hybrid with X25519 alone. */
function requireLength(what: string, bytes: Uint8Array, length: number): Uint8Array {
  if (bytes?.byteLength === length && bytes.length === length) return bytes;
  throw new UsageError(`the kem gave a ${what} that is not ${length} bytes`);
}

async function singleUseKey(kem: Kem, seed?: Uint8Array): Promise<SingleUseKey> {
  if (kem.keygenSingleUse) return kem.keygenSingleUse(seed);
  const { publicKey, secretKey } = await kem.keygen(seed);
  return {
    publicKey,
    decapsulate: (cipherText) => kem.decapsulate(cipherText, secretKey),
    destroy: () => secretKey.fill(0),
  };
}

function adapt(kem: Kem): LabelledKem {
  const suite = SUITES[kemName(kem)];
  return {
    async keygen(seed) {
      const key = await singleUseKey(kem, seed);
      const { publicKey } = key;
      return {
        publicKey: requireLength('public key', publicKey, kem.lengths.publicKey),
        publicKeyHash: suite.kemKey(publicKey),
        decapsulate: async (cipherText) => ({
          sharedSecret: requireLength('shared secret', await key.decapsulate(cipherText), SECRET_LENGTH),
          cipherTextHash: suite.kemCiphertext(cipherText),
        }),
        destroy: () => key.destroy(),
      };
    },
    hashKey: suite.kemKey,
    async encapsulate(publicKey, into, msg) {
      const { cipherText, sharedSecret } = await kem.encapsulate(publicKey, msg);
      into.set(requireLength('ciphertext', cipherText, kem.lengths.cipherText));
      return {
        sharedSecret: requireLength('shared secret', sharedSecret, SECRET_LENGTH),
        cipherTextHash: suite.kemCiphertext(cipherText),
      };
    },
  };
}

export function kemExchange(kem: Kem | null): LabelledKem {
  return BUILT_IN.get(kem) ?? adapt(kem!);
}
