import { Failure } from '../errors.ts';

/** The other side's handshake message is malformed or does not authenticate. */
export class HandshakeError extends Failure {
  override name = 'HandshakeError';
}
