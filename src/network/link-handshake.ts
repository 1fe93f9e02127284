/** Both roles of Tor's link handshake, as generators: each `yield` asks for the peer's next cell. */
import { createHash, randomBytes, sign } from 'node:crypto';
import type { TLSSocket } from 'node:tls';
import { type Cell, Command, encodeCells } from '../cells/cell.ts';
import { addressBytes, type LinkTarget } from '../cells/create.ts';
import { counted, nameOf, prefixed, ProtocolError, Reader, Reason, uint } from '../cells/wire.ts';
import {
  CertType,
  checkCerts,
  type Credentials,
  fingerprints,
  type Identity,
  sha256,
  signedBy,
} from './certificates.ts';

const VERSIONS = [4, 5];
const AUTH_METHOD = 3;
const EXPORTER_LABEL = 'EXPORTER FOR TOR TLS CLIENT BINDING AUTH0003';

type Steps<Result> = Generator<void, Result, Cell>;
/** Ends with the peer's RSA fingerprint, or with nothing if the peer is a client. */
export type LinkHandshake = Steps<string | undefined>;

/** The cells of the handshake, with the hash of each direction that AUTHENTICATE signs. */
class Transcript {
  readonly sent = createHash('sha256');
  readonly received = createHash('sha256');
  readonly #socket: TLSSocket;

  constructor(socket: TLSSocket) {
    this.#socket = socket;
  }

  send(command: number, ...parts: Buffer[]): void {
    const cell = { circuitId: 0, command, body: Buffer.concat(parts) };
    const bytes = encodeCells([cell], command === Command.VERSIONS ? 2 : 4);
    this.sent.update(bytes);
    this.#socket.write(bytes);
  }

  *receive(...expected: number[]): Steps<Cell> {
    for (;;) {
      const cell = yield;
      this.received.update(encodeCells([cell], expected[0] === Command.VERSIONS ? 2 : 4));
      if (expected.includes(cell.command)) return cell;
      if (cell.command !== Command.VPADDING && cell.command !== Command.VERSIONS) {
        throw new ProtocolError(`a ${nameOf(Command, cell.command)} cell is out of place in the link handshake`);
      }
    }
  }

  sendVersions(): void {
    this.send(Command.VERSIONS, ...VERSIONS.map((version) => uint(2, version)));
  }

  *receiveVersions(): Steps<void> {
    const reader = new Reader('VERSIONS', (yield* this.receive(Command.VERSIONS)).body);
    let shared = false;
    while (reader.remaining > 0) shared = VERSIONS.includes(reader.uint(2)) || shared;
    if (!shared) throw new ProtocolError('the peer speaks neither link version 4 nor 5');
  }

  /** A client tells no time, since its clock would help to tell it apart. */
  sendNetinfo(isRelay: boolean): void {
    const peer = addressBytes(this.#socket.remoteAddress ?? '0.0.0.0');
    const time = uint(4, isRelay ? Math.floor(Date.now() / 1000) : 0);
    this.send(Command.NETINFO, time, uint(1, peer.length === 4 ? 4 : 6), prefixed(1, peer), counted(1, []));
  }
}

/** The part of AUTHENTICATE that both sides can compute. `hashes` cover the two directions and the TLS certificate. */
function binding(socket: TLSSocket, initiator: Identity, responder: Identity, hashes: Buffer[]): Buffer {
  const cid = sha256(initiator.rsa);
  // The specification gives the Ed25519 identity as the context, but C tor accepts only this.
  const exported = socket.exportKeyingMaterial(32, EXPORTER_LABEL, cid);
  const identities = [cid, sha256(responder.rsa), initiator.ed25519, responder.ed25519];
  return Buffer.concat([Buffer.from('AUTH0003'), ...identities, ...hashes, exported]);
}

/** A relay passes its credentials and authenticates; a client passes none. */
export function* initiate(socket: TLSSocket, target: LinkTarget, own?: Credentials): LinkHandshake {
  const transcript = new Transcript(socket);
  transcript.sendVersions();
  yield* transcript.receiveVersions();

  const { identity, subject } = checkCerts((yield* transcript.receive(Command.CERTS)).body, CertType.TLS);
  if (!subject.equals(sha256(socket.getPeerCertificate().raw))) {
    throw new ProtocolError('the relay does not vouch for this TLS connection', Reason.OR_IDENTITY);
  }
  const found = fingerprints(identity);
  if (found.rsaFingerprint !== target.rsaFingerprint || found.identity !== (target.identity ?? found.identity)) {
    throw new ProtocolError(`another relay answered, with the identity ${found.identity}`, Reason.OR_IDENTITY);
  }
  yield* transcript.receive(Command.AUTH_CHALLENGE);
  const responderLog = transcript.received.copy().digest();
  yield* transcript.receive(Command.NETINFO);

  if (own) {
    transcript.send(Command.CERTS, own.initiatorCerts);
    const hashes = [responderLog, transcript.sent.copy().digest(), subject];
    const signed = Buffer.concat([binding(socket, own.identity, identity, hashes), randomBytes(24)]);
    const proof = Buffer.concat([signed, sign(null, signed, own.authenticationKey)]);
    transcript.send(Command.AUTHENTICATE, uint(2, AUTH_METHOD), prefixed(2, proof));
  }
  transcript.sendNetinfo(own !== undefined);
  return found.rsaFingerprint;
}

export function* respond(socket: TLSSocket, own: Credentials): LinkHandshake {
  const transcript = new Transcript(socket);
  yield* transcript.receiveVersions();
  transcript.sendVersions();
  transcript.send(Command.CERTS, own.responderCerts);
  transcript.send(Command.AUTH_CHALLENGE, randomBytes(32), counted(2, [uint(2, AUTH_METHOD)]));
  const responderLog = transcript.sent.copy().digest();
  transcript.sendNetinfo(true);

  const { command, body } = yield* transcript.receive(Command.NETINFO, Command.CERTS);
  if (command === Command.NETINFO) return undefined;
  const { identity, subject } = checkCerts(body, CertType.AUTHENTICATION);
  const hashes = [responderLog, transcript.received.copy().digest(), sha256(own.tlsCertificate)];
  const expected = binding(socket, identity, own.identity, hashes);

  const reader = new Reader('AUTHENTICATE', (yield* transcript.receive(Command.AUTHENTICATE)).body);
  const [method, proof] = [reader.uint(2), reader.prefixed(2)];
  const [signed, signature] = [proof.subarray(0, -64), proof.subarray(-64)];
  const bound = method === AUTH_METHOD && signed.subarray(0, expected.length).equals(expected);
  if (!bound || !signedBy(subject, signed, signature)) throw new ProtocolError('AUTHENTICATE does not verify');
  yield* transcript.receive(Command.NETINFO);
  return fingerprints(identity).rsaFingerprint;
}
