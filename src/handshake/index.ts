/**
 * Tor's ntor v3 circuit handshake and a hybrid of it with ML-KEM. The hybrid is no official Tor handshake.
 * This is research code: nobody has audited it, and JavaScript guarantees neither constant time nor complete wiping.
 */
export { HandshakeError } from './error.ts';
export { decodeExtensions, encodeExtensions, type Extensions } from './extensions.ts';
export {
  answerHandshake,
  type ClientOptions,
  type HandshakeOptions,
  type HandshakeResult,
  type PendingHandshake,
  type RelayOptions,
  startHandshake,
} from './handshake.ts';
export { HANDSHAKE_TYPES, type HandshakeName } from './suite.ts';
export { x25519KeyPair, type X25519KeyPair } from './x25519.ts';
