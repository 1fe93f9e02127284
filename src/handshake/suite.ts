/** What tells the four handshakes apart: a type number, and the PROTOID from which every hash label derives. */
import { createHash, hash as sha } from 'node:crypto';
import type { KemName } from '../mlkem/params.ts';

/** A handshake is named after its KEM. `none` is Tor's ntor v3. */
export type HandshakeName = KemName | 'none';

/** HTYPE in CREATE2 and EXTEND2. Only 3 is assigned by Tor. */
export const HANDSHAKE_TYPES: Readonly<Record<HandshakeName, number>> = {
  none: 3,
  'ML-KEM-512': 0xff02,
  'ML-KEM-768': 0xff03,
  'ML-KEM-1024': 0xff04,
};

export const EMPTY: Uint8Array = new Uint8Array(0);

/** ENCAP: the length as 64 bits, then the bytes. */
export function encap(bytes: Uint8Array): Uint8Array {
  const result = Buffer.alloc(8 + bytes.length);
  result.writeUInt32BE(bytes.length, 4);
  result.set(bytes, 8);
  return result;
}

type LabelledHash = (...parts: Uint8Array[]) => Uint8Array;
type LabelledKdf = (length: number, ...parts: Uint8Array[]) => Uint8Array;

export interface Suite {
  readonly protoId: Uint8Array;
  readonly kdfPhase1: LabelledKdf;
  readonly kdfFinal: LabelledKdf;
  readonly msgMac: LabelledHash;
  readonly keySeed: LabelledHash;
  readonly verify: LabelledHash;
  readonly authFinal: LabelledHash;
  /** EKH and CTH. Both are empty without a KEM, which is what turns the hybrid into ntor v3. */
  readonly kemKey: LabelledHash;
  readonly kemCiphertext: LabelledHash;
  /** The labels of those two. */
  readonly kemLabels: { readonly publicKey: Uint8Array; readonly cipherText: Uint8Array };
}

const scratch = new Uint8Array(4096);

/** SHA3-256, or SHAKE-256 given a length. The parts are joined because a call into OpenSSL costs more than they do. */
function digest(label: Uint8Array, parts: Uint8Array[], outputLength?: number): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, label.length);
  const input = length <= scratch.length ? scratch.subarray(0, length) : new Uint8Array(length);
  input.set(label);
  let offset = label.length;
  for (const part of parts) {
    input.set(part, offset);
    offset += part.length;
  }
  const output = outputLength
    ? createHash('shake256', { outputLength }).update(input).digest()
    : sha('sha3-256', input, 'buffer');
  input.fill(0);
  return output;
}

function suite(protoId: string, hybrid: boolean): Suite {
  const label = (name: string): Uint8Array => encap(Buffer.from(`${protoId}:${name}`));
  const hash = (name: string): LabelledHash => {
    const prefix = label(name);
    return (...parts) => digest(prefix, parts);
  };
  const kdf = (name: string): LabelledKdf => {
    const prefix = label(name);
    return (outputLength, ...parts) => digest(prefix, parts, outputLength);
  };
  return {
    protoId: Buffer.from(protoId),
    kdfPhase1: kdf('kdf_phase1'),
    kdfFinal: kdf('kdf_final'),
    msgMac: hash('msg_mac'),
    keySeed: hash('key_seed'),
    verify: hash('verify'),
    authFinal: hash('auth_final'),
    kemKey: hybrid ? hash('kem_key') : () => EMPTY,
    kemCiphertext: hybrid ? hash('kem_ciphertext') : () => EMPTY,
    kemLabels: { publicKey: label('kem_key'), cipherText: label('kem_ciphertext') },
  };
}

export const SUITES: Readonly<Record<HandshakeName, Suite>> = {
  none: suite('ntor3-curve25519-sha3_256-1', false),
  'ML-KEM-512': suite('ntor3-mlkem512-curve25519-sha3_256-1', true),
  'ML-KEM-768': suite('ntor3-mlkem768-curve25519-sha3_256-1', true),
  'ML-KEM-1024': suite('ntor3-mlkem1024-curve25519-sha3_256-1', true),
};
