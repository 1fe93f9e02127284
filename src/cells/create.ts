/** The bodies of the messages that build a circuit. EXTENDED2 has the body of CREATED2. */
import ipaddr from 'ipaddr.js';
import { counted, prefixed, ProtocolError, Reader, uint } from './wire.ts';

export interface Create2 {
  /** HTYPE */
  readonly type: number;
  readonly request: Uint8Array;
}

/** Where a relay listens and who it must prove to be. Keys are in lower-case hex. */
export interface LinkTarget {
  readonly address: string;
  readonly port: number;
  readonly rsaFingerprint: string;
  /** Ed25519. Tor lets an EXTEND2 leave it out. */
  readonly identity?: string;
}

export interface Extend2 {
  readonly target: LinkTarget;
  /** A whole CREATE2 body, which the extending relay passes on without knowing its type. */
  readonly create2: Buffer;
}

const Specifier = { IPV4: 0, IPV6: 1, RSA: 2, ED25519: 3 } as const;
const SPECIFIER_LENGTHS = [6, 18, 20, 32];

export function encodeCreate2({ type, request }: Create2): Buffer {
  return Buffer.concat([uint(2, type), uint(2, request.length), request]);
}

export function decodeCreate2(body: Buffer): Create2 {
  const reader = new Reader('CREATE2', body);
  const create2 = { type: reader.uint(2), request: reader.prefixed(2) };
  reader.end();
  return create2;
}

export function encodeCreated2(reply: Uint8Array): Buffer {
  return prefixed(2, reply);
}

export function decodeCreated2(body: Buffer): Buffer {
  const reader = new Reader('the handshake reply', body);
  const reply = reader.prefixed(2);
  reader.end();
  return reply;
}

export function addressBytes(address: string): Buffer {
  return Buffer.from(ipaddr.process(address).toByteArray());
}

export function encodeExtend2({ target, create2 }: Extend2): Buffer {
  const specifier = (type: number, value: Buffer): Buffer => Buffer.concat([uint(1, type), prefixed(1, value)]);
  const specifiers = [specifier(Specifier.RSA, Buffer.from(target.rsaFingerprint, 'hex'))];
  if (target.identity) specifiers.push(specifier(Specifier.ED25519, Buffer.from(target.identity, 'hex')));
  const place = Buffer.concat([addressBytes(target.address), uint(2, target.port)]);
  // Every client uses the order 0, 2, 3, 1, so that the order tells nothing.
  if (place.length === SPECIFIER_LENGTHS[Specifier.IPV4]) specifiers.unshift(specifier(Specifier.IPV4, place));
  else specifiers.push(specifier(Specifier.IPV6, place));
  return Buffer.concat([counted(1, specifiers), create2]);
}

export function decodeExtend2(body: Buffer): Extend2 {
  const reader = new Reader('EXTEND2', body);
  const found: (Buffer | undefined)[] = [];
  for (let left = reader.uint(1); left > 0; left--) {
    const [type, value] = [reader.uint(1), reader.prefixed(1)];
    if (type > Specifier.ED25519) continue;
    if (value.length !== SPECIFIER_LENGTHS[type] || (found[type] && type >= Specifier.RSA)) {
      throw new ProtocolError(`EXTEND2 has a malformed or repeated link specifier of type ${type}`);
    }
    found[type] ??= value;
  }
  const [ipv4, ipv6, rsa, ed25519] = found;
  const place = ipv4 ?? ipv6;
  if (!place || !rsa) throw new ProtocolError('EXTEND2 lacks an address or an RSA fingerprint');
  const create2 = reader.take(reader.remaining);
  decodeCreate2(create2);
  const target = {
    address: ipaddr.fromByteArray([...place.subarray(0, -2)]).toString(),
    port: place.readUInt16BE(place.length - 2),
    rsaFingerprint: rsa.toString('hex'),
    identity: ed25519?.toString('hex'),
  };
  return { target, create2 };
}
