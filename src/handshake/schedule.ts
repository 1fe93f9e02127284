/** The key schedule, which client and relay both run. Names are the symbols of docs/handshake-spec.md. */
import { createCipheriv } from 'node:crypto';
import { encap, type Suite } from './suite.ts';

const ZERO_COUNTER = new Uint8Array(16);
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
  readonly CT: Uint8Array;
  readonly Yx: Uint8Array;
  readonly SS: Uint8Array;
  readonly msgMac: Uint8Array;
}

/** Protects one extension message. */
export interface Phase {
  /** Encrypts or decrypts. */
  crypt(message: Uint8Array): Uint8Array;
  /** msg_mac or AUTH, given the encrypted message. */
  tag(encrypted: Uint8Array): Uint8Array;
  /** What the caller has to wipe. */
  readonly secrets: Uint8Array[];
}

export function wipe(secrets: readonly Uint8Array[]): void {
  for (const secret of secrets) secret.fill(0);
}

function crypt(key: Uint8Array, message: Uint8Array): Uint8Array {
  return createCipheriv('aes-256-ctr', key, ZERO_COUNTER).update(message);
}

export function requestPhase({ suite, ver, ID, B, X, EKH, Bx }: Opening): Phase {
  const derived = suite.kdfPhase1(64, Bx, ID, X, B, suite.protoId, ver);
  const macKey = encap(derived.subarray(32));
  return {
    crypt: (message) => crypt(derived.subarray(0, 32), message),
    tag: (encCM) => suite.msgMac(macKey, ID, B, X, EKH, encCM),
    secrets: [derived, macKey],
  };
}

export function replyPhase(
  { suite, ver, ID, B, X, EKH, Bx }: Opening,
  { Y, CT, Yx, SS, msgMac }: Closing,
  keyLength: number,
): Phase & { keys(): Uint8Array } {
  const CTH = suite.kemCiphertext(CT);
  const secret = Buffer.concat([SS, Yx, Bx, ID, B, X, Y, EKH, CTH, suite.protoId, ver]);
  const [keySeed, verify] = [suite.keySeed(secret), suite.verify(secret)];
  const derived = suite.kdfFinal(32 + keyLength, keySeed);
  wipe([secret, keySeed]);
  return {
    crypt: (message) => crypt(derived.subarray(0, 32), message),
    tag: (encSM) => suite.authFinal(verify, ID, B, Y, X, EKH, CTH, msgMac, encap(encSM), suite.protoId, SERVER),
    keys: () => new Uint8Array(derived.subarray(32)),
    secrets: [derived, verify],
  };
}
