/** Padding that gives every handshake's request one length, and every reply another. See docs/handshake-spec.md. */
import { encodeExtensions, type HandshakeName } from '../handshake/index.ts';
import { PARAMETER_SETS } from '../mlkem/params.ts';

/** The empty handshake extension that requests and confirms padding. The number is kemforge's own. */
export const PADDING_EXTENSION = 241;

const KEM_FIELD = { request: 'publicKey', reply: 'cipherText' } as const;
/** That of ML-KEM-1024, and a list of two empty extensions. */
const PADDED_LENGTH = 1568 + 5;

/** CM or SM, of empty extensions. If they include padding, zeros follow them, which a receiver ignores. */
export function extensionList(types: readonly number[], kem: HandshakeName, part: keyof typeof KEM_FIELD): Uint8Array {
  const list = encodeExtensions(new Map(types.map((type) => [type, new Uint8Array()])));
  if (!types.includes(PADDING_EXTENSION)) return list;
  const padded = new Uint8Array(PADDED_LENGTH - (kem === 'none' ? 0 : PARAMETER_SETS[kem].lengths[KEM_FIELD[part]]));
  padded.set(list);
  return padded;
}
