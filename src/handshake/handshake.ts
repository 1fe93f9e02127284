/** Both roles of ntor v3 and of its hybrid with ML-KEM: bytes in, bytes out. See docs/handshake-spec.md. */
import { timingSafeEqual } from 'node:crypto';
import { UsageError } from '../errors.ts';
import { type Kem, KEMS } from '../mlkem/index.ts';
import type { LabelledKem, Outcome } from '../mlkem/simd/labelled.ts';
import { HandshakeError } from './error.ts';
import { decodeExtensions } from './extensions.ts';
import { kemExchange } from './kem-exchange.ts';
import { handshakeName } from './kem.ts';
import { type Closing, crypt, type Opening, replyKeys, replyTag, requestKeys, requestTag, wipe } from './schedule.ts';
import { encap, HANDSHAKE_TYPES, SUITES } from './suite.ts';
import { agree, importOnionKey, importPublicKey, x25519KeyPair, type X25519KeyPair } from './x25519.ts';

const CIRCUIT_EXTEND = encap(Buffer.from('circuit extend'));
const NO_EXTENSIONS = Uint8Array.of(0);
/** Df, Db, Kf, Kb and KH of one Tor hop. */
const HOP_KEY_LENGTH = 92;

export interface HandshakeOptions {
  /** The ML-KEM back end; `null` gives plain ntor v3. Default: ML-KEM-768 in software. */
  readonly kem?: Kem | null;
  /** VER, which both sides must share. Default: "circuit extend", under which CM and SM are extension lists. */
  readonly verification?: Uint8Array;
  /** Default: 92. */
  readonly keyLength?: number;
  /** Replaces the randomness, for test vectors only: x and d ‖ z for a client, y and m for a relay. */
  readonly fixedSecrets?: { readonly x25519: Uint8Array; readonly kem?: Uint8Array };
}

export interface ClientOptions extends HandshakeOptions {
  /** CM. It has neither forward secrecy nor protection from a quantum computer. Default: no extensions. */
  readonly message?: Uint8Array;
}

export interface RelayOptions extends HandshakeOptions {
  /** Turns the authenticated CM into SM, or throws to refuse the handshake. Default: no extensions. */
  readonly respond?: (message: Uint8Array) => Uint8Array;
}

export interface HandshakeResult {
  /** KEYSTREAM. The caller owns it, and should wipe it after use. */
  readonly keys: Uint8Array;
  /** The other side's message. */
  readonly message: Uint8Array;
}

export interface PendingHandshake {
  /** HTYPE */
  readonly type: number;
  readonly request: Uint8Array;
  /** Checks the relay's reply. It can be called once, whatever the outcome. */
  finish(reply: Uint8Array): Promise<HandshakeResult>;
  /** Wipes the secrets of a handshake that will not be finished. Does nothing after `finish`. */
  abandon(): void;
}

/** Cuts fields of the given lengths off the front of a message, and returns them followed by the rest. */
function split<const Lengths extends readonly number[]>(
  what: string,
  bytes: Uint8Array,
  lengths: Lengths,
): [...{ [I in keyof Lengths]: Uint8Array }, Uint8Array] {
  let offset = 0;
  const fields = lengths.map((length) => bytes.subarray(offset, (offset += length)));
  if (offset > bytes.length) throw new HandshakeError(`the ${what} is too short`);
  return [...fields, bytes.subarray(offset)] as never;
}

/** Decrypts CM or SM. Under another VER than a circuit's, ntor v3 leaves their format to the application. */
function decryptMessage({ ver }: Opening, derived: Uint8Array, encrypted: Uint8Array): Uint8Array {
  const message = crypt(derived, encrypted);
  if (Buffer.compare(ver, CIRCUIT_EXTEND) === 0) decodeExtensions(message);
  return message;
}

/** The client's side. `identity` is the relay's Ed25519 identity and `onionKey` its X25519 public key. */
export async function startHandshake(
  relay: { readonly identity: Uint8Array; readonly onionKey: Uint8Array },
  options: ClientOptions = {},
): Promise<PendingHandshake> {
  const { kem = KEMS['ML-KEM-768'], verification, keyLength = HOP_KEY_LENGTH, fixedSecrets } = options;
  const { identity: ID, onionKey: B } = relay;
  if (ID.length !== 32 || B.length !== 32) throw new UsageError("a relay's identity and onion key have 32 bytes each");
  const name = handshakeName(kem);
  const suite = SUITES[name];
  const ver = verification ? encap(verification) : CIRCUIT_EXTEND;

  const { publicKey: X, privateKey } = x25519KeyPair(fixedSecrets?.x25519);
  const Bx = agree(privateKey, importOnionKey(B));
  const kemKey = await kemExchange(kem).keygen(fixedSecrets?.kem);
  const opening: Opening = { suite, ver, ID, B, X, EKH: kemKey.publicKeyHash, Bx };
  const first = requestKeys(opening);
  const encCM = crypt(first, options.message ?? NO_EXTENSIONS);
  const msgMac = requestTag(opening, first, encCM);
  wipe([first]);

  let unused: X25519KeyPair['privateKey'] | undefined = privateKey;
  return {
    type: HANDSHAKE_TYPES[name],
    request: Buffer.concat([ID, B, X, kemKey.publicKey, encCM, msgMac]),

    async finish(reply) {
      const x = unused;
      if (!x) throw new UsageError('this handshake is over: its secrets are for a single use');
      unused = undefined;
      const secrets = [Bx];
      try {
        const [Y, CT, AUTH, encSM] = split('reply', reply, [32, kem?.lengths.cipherText ?? 0, 32]);
        const Yx = agree(x, importPublicKey(Y));
        secrets.push(Yx);
        const { sharedSecret: SS, cipherTextHash: CTH } = await kemKey.decapsulate(CT);
        const closing: Closing = { Y, CTH, Yx, SS, msgMac };
        const { derived, verify } = replyKeys(opening, closing, keyLength);
        secrets.push(SS, derived, verify);
        if (!timingSafeEqual(AUTH, replyTag(opening, closing, verify, encSM)))
          throw new HandshakeError('the reply does not authenticate');
        const message = decryptMessage(opening, derived, encSM);
        return { keys: new Uint8Array(derived.subarray(32)), message };
      } finally {
        wipe(secrets);
        kemKey.destroy();
      }
    },

    abandon() {
      if (!unused) return;
      unused = undefined;
      wipe([Bx]);
      kemKey.destroy();
    },
  };
}

/** The check of FIPS 203, section 7.2, is the back end's first step. */
async function encapsulate(exchange: LabelledKem, EK: Uint8Array, CT: Uint8Array, m?: Uint8Array): Promise<Outcome> {
  try {
    return await exchange.encapsulate(EK, CT, m);
  } catch (cause) {
    throw new HandshakeError(`cannot encapsulate to the client's key: ${(cause as Error).message}`, { cause });
  }
}

/** The relay's side. `options.kem` must be the one that the request's HTYPE names. */
export async function answerHandshake(
  relay: { readonly identity: Uint8Array; readonly onionKey: X25519KeyPair },
  request: Uint8Array,
  options: RelayOptions = {},
): Promise<HandshakeResult & { readonly reply: Uint8Array }> {
  const { kem = KEMS['ML-KEM-768'], verification, keyLength = HOP_KEY_LENGTH, fixedSecrets } = options;
  const suite = SUITES[handshakeName(kem)];
  const ver = verification ? encap(verification) : CIRCUIT_EXTEND;

  const [ID, B, X, EK, encCM] = split('request', request.subarray(0, -32), [32, 32, 32, kem?.lengths.publicKey ?? 0]);
  const msgMac = request.subarray(-32);
  if (Buffer.compare(ID, relay.identity) || Buffer.compare(B, relay.onionKey.publicKey)) {
    throw new HandshakeError('the request is for another identity or onion key');
  }
  const clientKey = importPublicKey(X);
  const Bx = agree(relay.onionKey.privateKey, clientKey);
  const exchange = kemExchange(kem);
  const opening: Opening = { suite, ver, ID, B, X, EKH: exchange.hashKey(EK), Bx };
  const first = requestKeys(opening);
  const secrets = [Bx, first];
  try {
    if (!timingSafeEqual(msgMac, requestTag(opening, first, encCM)))
      throw new HandshakeError('the request does not authenticate');
    const message = decryptMessage(opening, first, encCM);
    const SM = options.respond?.(message) ?? NO_EXTENSIONS;

    // Y | CT | AUTH | encSM. Every byte of it is written below.
    const authAt = 32 + (kem?.lengths.cipherText ?? 0);
    const reply = Buffer.allocUnsafe(authAt + 32 + SM.byteLength);
    const { sharedSecret: SS, cipherTextHash: CTH } = await encapsulate(
      exchange,
      EK,
      reply.subarray(32, authAt),
      fixedSecrets?.kem,
    );
    secrets.push(SS);
    const { publicKey: Y, privateKey: y } = x25519KeyPair(fixedSecrets?.x25519);
    const Yx = agree(y, clientKey);
    const closing: Closing = { Y, CTH, Yx, SS, msgMac };
    const { derived, verify } = replyKeys(opening, closing, keyLength);
    secrets.push(Yx, derived, verify);
    const encSM = crypt(derived, SM);
    reply.set(Y);
    reply.set(replyTag(opening, closing, verify, encSM), authAt);
    reply.set(encSM, authAt + 32);
    return { reply, keys: new Uint8Array(derived.subarray(32)), message };
  } finally {
    wipe(secrets);
  }
}
