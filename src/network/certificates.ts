/** The CERTS cell: the chain from a relay's two identities to one link. Tor's tor-spec 4.2 and cert-spec. */
import {
  createHash,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  privateEncrypt,
  publicDecrypt,
  sign,
  verify,
  X509Certificate,
} from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { counted, prefixed, ProtocolError, Reader, Reason, uint } from '../cells/wire.ts';
import type { RelayKeys } from './keys.ts';
import { TLS_GROUPS } from './tls-groups.ts';
import { selfSigned } from './x509.ts';

export const CertType = { RSA_IDENTITY: 2, SIGNING: 4, TLS: 5, AUTHENTICATION: 6, CROSS: 7 } as const;
const [SUBJECT_IS_KEY, SUBJECT_IS_X509] = [1, 3];
const [SIGNER_EXTENSION, CRITICAL] = [4, 1];
const CROSS_LABEL = Buffer.from('Tor TLS RSA/Ed25519 cross-certificate');
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export interface Identity {
  readonly ed25519: Buffer;
  /** PKCS#1 DER */
  readonly rsa: Buffer;
}

/** A relay's short-term keys and certificates. */
export interface Credentials {
  readonly identity: Identity;
  readonly tls: SecureContext;
  readonly tlsCertificate: Buffer;
  readonly responderCerts: Buffer;
  readonly initiatorCerts: Buffer;
  readonly authenticationKey: KeyObject;
  readonly renewAt: number;
}

export const sha256 = (...parts: Buffer[]): Buffer => createHash('sha256').update(Buffer.concat(parts)).digest();
const rawEd25519 = (key: KeyObject): Buffer =>
  createPublicKey(key).export({ type: 'spki', format: 'der' }).subarray(-32);
const rawRsa = (publicKey: KeyObject): Buffer => publicKey.export({ type: 'pkcs1', format: 'der' });

/** The identities as descriptors and EXTEND2 name them. */
export function fingerprints({ ed25519, rsa }: Identity): { identity: string; rsaFingerprint: string } {
  return { identity: ed25519.toString('hex'), rsaFingerprint: createHash('sha1').update(rsa).digest('hex') };
}

export function signedBy(signer: Buffer, data: Buffer, signature: Buffer): boolean {
  const key = { kty: 'OKP', crv: 'Ed25519', x: signer.toString('base64url') };
  return verify(null, data, { format: 'jwk', key }, signature);
}

export function issueCredentials(keys: RelayKeys, now = Date.now()): Credentials {
  const [from, until] = [new Date(now - 2 * DAY_MS), new Date(now + 7 * DAY_MS)];
  const expiry = uint(4, Math.ceil(until.getTime() / HOUR_MS));
  const identity = { ed25519: rawEd25519(keys.identity), rsa: rawRsa(createPublicKey(keys.rsaIdentity)) };
  const signingKey = generateKeyPairSync('ed25519').privateKey;
  const authenticationKey = generateKeyPairSync('ed25519').privateKey;
  const tlsKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
  const tlsCertificate = selfSigned(tlsKey, from, until);

  const entry = (type: number, ...parts: Buffer[]): Buffer =>
    Buffer.concat([uint(1, type), prefixed(2, Buffer.concat(parts))]);
  const ed25519Entry = (type: number, subject: Buffer, signer: KeyObject): Buffer => {
    const kind = type === CertType.TLS ? SUBJECT_IS_X509 : SUBJECT_IS_KEY;
    const extension = Buffer.concat([uint(2, 32), Buffer.of(SIGNER_EXTENSION, 0), rawEd25519(signer)]);
    const signed = Buffer.concat([Buffer.of(1, type), expiry, uint(1, kind), subject, counted(1, [extension])]);
    return entry(type, signed, sign(null, signed, signer));
  };
  // PKCS#1 v1.5 without the DigestInfo that sign() would add.
  const crossSignature = privateEncrypt(keys.rsaIdentity, sha256(CROSS_LABEL, identity.ed25519, expiry));
  const chain = [
    entry(CertType.RSA_IDENTITY, selfSigned(keys.rsaIdentity, from, until).raw),
    entry(CertType.CROSS, identity.ed25519, expiry, prefixed(1, crossSignature)),
    ed25519Entry(CertType.SIGNING, rawEd25519(signingKey), keys.identity),
  ];
  const key = tlsKey.export({ type: 'pkcs8', format: 'pem' });
  return {
    identity,
    tls: createSecureContext({ key, cert: tlsCertificate.toString(), minVersion: 'TLSv1.3', ecdhCurve: TLS_GROUPS }),
    tlsCertificate: tlsCertificate.raw,
    responderCerts: counted(1, [...chain, ed25519Entry(CertType.TLS, sha256(tlsCertificate.raw), signingKey)]),
    initiatorCerts: counted(1, [
      ...chain,
      ed25519Entry(CertType.AUTHENTICATION, rawEd25519(authenticationKey), signingKey),
    ]),
    authenticationKey,
    renewAt: now + DAY_MS,
  };
}

function demand(holds: unknown, type: number, fault: string): asserts holds {
  if (!holds) throw new ProtocolError(`the certificate of type ${type} ${fault}`, Reason.OR_IDENTITY);
}

/** Without `signer`, the certificate must name its own. */
function checkEd25519(type: number, bytes: Buffer, now: number, signer?: Buffer): { subject: Buffer; signer: Buffer } {
  const signed = bytes.subarray(0, -64);
  const reader = new Reader(`the certificate of type ${type}`, signed);
  demand(reader.uint(1) === 1 && reader.uint(1) === type, type, 'has the wrong version or type');
  demand(reader.uint(4) * HOUR_MS > now, type, 'has expired');
  // Old relays call the hash of their TLS certificate a key.
  const [kind, subject] = [reader.uint(1), reader.take(32)];
  demand(kind === SUBJECT_IS_KEY || (kind === SUBJECT_IS_X509 && type === CertType.TLS), type, 'has a wrong subject');
  for (let left = reader.uint(1); left > 0; left--) {
    const [length, extension, flags] = [reader.uint(2), reader.uint(1), reader.uint(1)];
    const value = reader.take(length);
    if (extension === SIGNER_EXTENSION) demand(value.equals((signer ??= value)), type, 'names another signer');
    else demand(!(flags & CRITICAL), type, 'has an unknown critical extension');
  }
  reader.end();
  demand(signer?.length === 32 && signedBy(signer, signed, bytes.subarray(-64)), type, 'has a bad signature');
  return { subject, signer };
}

/** OpenSSL throws where it cannot parse or unpad, which here is one more way to be invalid. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function checkRsaIdentity(bytes: Buffer, now: number): KeyObject {
  const type = CertType.RSA_IDENTITY;
  const certificate = attempt(() => new X509Certificate(bytes));
  const key = attempt(() => certificate?.publicKey);
  demand(certificate && key?.asymmetricKeyType === 'rsa', type, 'holds no RSA key');
  demand(key.asymmetricKeyDetails?.modulusLength === 1024, type, 'holds a key of the wrong size');
  demand(certificate.verify(key), type, 'has a bad signature');
  demand(Date.parse(certificate.validFrom) <= now, type, 'is not yet valid');
  demand(Date.parse(certificate.validTo) >= now, type, 'has expired');
  return key;
}

function checkCross(bytes: Buffer, now: number, rsaKey: KeyObject, ed25519: Buffer): void {
  const type = CertType.CROSS;
  const reader = new Reader(`the certificate of type ${type}`, bytes);
  demand(reader.take(32).equals(ed25519), type, 'names another identity');
  demand(reader.uint(4) * HOUR_MS > now, type, 'has expired');
  const signature = reader.prefixed(1);
  const signed = attempt(() => publicDecrypt(rsaKey, signature));
  demand(signed?.equals(sha256(CROSS_LABEL, bytes.subarray(0, 36))), type, 'has a bad signature');
}

/** Checks a CERTS body. Returns who sent it, and the subject of its certificate of type `leaf`. */
export function checkCerts(body: Buffer, leaf: number, now = Date.now()): { identity: Identity; subject: Buffer } {
  const reader = new Reader('CERTS', body);
  const certificates = new Map<number, Buffer>();
  for (let left = reader.uint(1); left > 0; left--) {
    const type = reader.uint(1);
    demand(!certificates.has(type), type, 'is repeated');
    certificates.set(type, reader.prefixed(2));
  }
  const get = (type: number): Buffer => {
    demand(certificates.has(type), type, 'is missing');
    return certificates.get(type)!;
  };
  const { subject: signingKey, signer: ed25519 } = checkEd25519(CertType.SIGNING, get(CertType.SIGNING), now);
  const { subject } = checkEd25519(leaf, get(leaf), now, signingKey);
  const rsaKey = checkRsaIdentity(get(CertType.RSA_IDENTITY), now);
  checkCross(get(CertType.CROSS), now, rsaKey, ed25519);
  return { identity: { ed25519, rsa: rawRsa(rsaKey) }, subject };
}
