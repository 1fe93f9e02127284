/** The key schedule, which client and relay both run. Names are the symbols of docs/handshake-spec.md. */
import { createCipheriv } from 'node:crypto';
import { encap, type Suite } from './suite.ts';

const ZERO_COUNTER = new Uint8Array(16);
/** The length field of ENCAP(MAC_K1). */
const MAC_KEY_LENGTH = Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 32);
const SERVER = Buffer.from('Server');

/** What both sides know once the request is sent. */
export interface Opening {
  readonly suite: Suite;
  /** ENCAP(VER) */
  readonly ver: Uint8Array;
  readonly ID: Uint8Array;
  readonly B: Uint8Array;
  readonly X: Uint8Array;
  readonly EKH: Uint8Array;
  readonly Bx: Uint8Array;
}

/** What the reply adds. */
export interface Closing {
  readonly Y: Uint8Array;
  readonly CTH: Uint8Array;
  readonly Yx: Uint8Array;
  readonly SS: Uint8Array;
  readonly msgMac: Uint8Array;
}

export function wipe(secrets: readonly Uint8Array[]): void {
  for (const secret of secrets) secret.fill(0);
}

/** ENC, which also decrypts. Either KDF's output starts with its key. */
export function crypt(derived: Uint8Array, message: Uint8Array): Uint8Array {
  return createCipheriv('aes-256-ctr', derived.subarray(0, 32), ZERO_COUNTER).update(message);
}

/** ENC_K1 | MAC_K1 */
export function requestKeys({ suite, ver, ID, B, X, Bx }: Opening): Uint8Array {
  return suite.kdfPhase1(64, Bx, ID, X, B, suite.protoId, ver);
}

/** msg_mac */
export function requestTag({ suite, ID, B, X, EKH }: Opening, derived: Uint8Array, encCM: Uint8Array): Uint8Array {
  return suite.msgMac(MAC_KEY_LENGTH, derived.subarray(32), ID, B, X, EKH, encCM);
}

/** `derived` is ENC_KEY | KEYSTREAM. */
export function replyKeys(
  { suite, ver, ID, B, X, EKH, Bx }: Opening,
  { Y, CTH, Yx, SS }: Closing,
  keyLength: number,
): { derived: Uint8Array; verify: Uint8Array } {
  const secret = [SS, Yx, Bx, ID, B, X, Y, EKH, CTH, suite.protoId, ver];
  const keySeed = suite.keySeed(...secret);
  const derived = suite.kdfFinal(32 + keyLength, keySeed);
  keySeed.fill(0);
  return { derived, verify: suite.verify(...secret) };
}

/** AUTH */
export function replyTag(
  { suite, ID, B, X, EKH }: Opening,
  { Y, CTH, msgMac }: Closing,
  verify: Uint8Array,
  encSM: Uint8Array,
): Uint8Array {
  return suite.authFinal(verify, ID, B, Y, X, EKH, CTH, msgMac, encap(encSM), suite.protoId, SERVER);
}
