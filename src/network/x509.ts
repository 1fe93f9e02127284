/** The self-signed X.509 certificates of a relay, which Node can read but not write. */
import { createPublicKey, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { AsnConvert } from '@peculiar/asn1-schema';
import * as asn1 from '@peculiar/asn1-x509';

const COMMON_NAME = '2.5.4.3';
const SHA256_WITH_RSA = { algorithm: '1.2.840.113549.1.1.11', parameters: null };
const ECDSA_WITH_SHA256 = { algorithm: '1.2.840.10045.4.3.2' };

/** `key` is an RSA or an elliptic-curve private key. */
export function selfSigned(key: KeyObject, notBefore: Date, notAfter: Date): X509Certificate {
  const signature = new asn1.AlgorithmIdentifier(key.asymmetricKeyType === 'rsa' ? SHA256_WITH_RSA : ECDSA_WITH_SHA256);
  const value = new asn1.AttributeValue({ utf8String: `${randomBytes(8).toString('hex')}.invalid` });
  const name = new asn1.Name([
    new asn1.RelativeDistinguishedName([new asn1.AttributeTypeAndValue({ type: COMMON_NAME, value })]),
  ]);
  const spki = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const tbsCertificate = new asn1.TBSCertificate({
    version: asn1.Version.v3,
    serialNumber: Uint8Array.of(1, ...randomBytes(8)).buffer,
    signature,
    issuer: name,
    subject: name,
    validity: new asn1.Validity({ notBefore, notAfter }),
    subjectPublicKeyInfo: AsnConvert.parse(spki, asn1.SubjectPublicKeyInfo),
  });
  const signed = sign('sha256', Buffer.from(AsnConvert.serialize(tbsCertificate)), key);
  const certificate = new asn1.Certificate({
    tbsCertificate,
    signatureAlgorithm: signature,
    signatureValue: Uint8Array.from(signed).buffer,
  });
  return new X509Certificate(Buffer.from(AsnConvert.serialize(certificate)));
}
