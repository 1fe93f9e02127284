/** SubjectPublicKeyInfo and OneAsymmetricKey for ML-KEM, as DER. Nothing here checks the keys themselves. */
import { type Bytes, sameBytes } from '../bytes.ts';
import type { PrivateForms } from '../kem.ts';
import { KEM_NAMES, type KemName } from '../params.ts';
import { type Pieces, Reader, Tag, element, join } from './der.ts';

/** The tags of `seed [0]`, `attributes [0]` and `publicKey [1]`. */
const [SEED, ATTRIBUTES, PUBLIC_KEY] = [0x80, 0xa0, 0x81];
const ZERO = Uint8Array.of(0);

/** 2.16.840.1.101.3.4.4.n */
const oidOf = (name: KemName): Bytes => Uint8Array.of(96, 134, 72, 1, 101, 3, 4, 4, 1 + KEM_NAMES.indexOf(name));
const algorithm = (name: KemName): Pieces => element(Tag.SEQUENCE, element(Tag.OID, oidOf(name)));

function readAlgorithm(outer: Reader): KemName {
  return outer.within(Tag.SEQUENCE, 'algorithm', (reader) => {
    const oid = reader.take(Tag.OID, 'algorithm');
    return KEM_NAMES.find((name) => sameBytes(oid, oidOf(name))) ?? reader.fail('its algorithm is not ML-KEM');
  });
}

function readBits(reader: Reader, tag: number): Uint8Array {
  const bits = reader.take(tag, 'public key');
  return bits[0] === 0 ? bits.subarray(1) : reader.fail('its public key is not in whole bytes');
}

function readKey<Result>(der: Uint8Array, context: string, read: (reader: Reader) => Result): Result {
  return new Reader(der, context).whole('end', (file) => file.within(Tag.SEQUENCE, 'content', read));
}

/** Only a private key begins with a version. */
export function isPrivate(der: Uint8Array): boolean {
  return new Reader(der, 'cannot read the key').take(Tag.SEQUENCE, 'content')[0] === Tag.INTEGER;
}

export function writeSpki(name: KemName, publicKey: Uint8Array): Bytes {
  return join(element(Tag.SEQUENCE, algorithm(name), element(Tag.BIT_STRING, ZERO, publicKey)));
}

export function readSpki(der: Uint8Array, context: string): { name: KemName; publicKey: Uint8Array } {
  return readKey(der, context, (reader) => {
    if (reader.nextTag === Tag.INTEGER) reader.fail('it is a private key');
    return { name: readAlgorithm(reader), publicKey: readBits(reader, Tag.BIT_STRING) };
  });
}

function privateKeyChoice({ seed, secretKey }: PrivateForms): Pieces {
  if (!secretKey) return element(SEED, seed!);
  const expanded = element(Tag.OCTET_STRING, secretKey);
  return seed ? element(Tag.SEQUENCE, element(Tag.OCTET_STRING, seed), expanded) : expanded;
}

function readPrivateKeyChoice(choice: Reader): PrivateForms {
  switch (choice.nextTag) {
    case SEED:
      return { seed: choice.take(SEED, 'seed') };
    case Tag.OCTET_STRING:
      return { secretKey: choice.take(Tag.OCTET_STRING, 'expanded key') };
    case Tag.SEQUENCE:
      return choice.within(Tag.SEQUENCE, 'combined key', (both) => ({
        seed: both.take(Tag.OCTET_STRING, 'seed'),
        secretKey: both.take(Tag.OCTET_STRING, 'expanded key'),
      }));
    default:
      return choice.fail('it is in none of the seed, expanded and combined forms');
  }
}

export function writePkcs8(name: KemName, forms: PrivateForms): Bytes {
  const privateKey = element(Tag.OCTET_STRING, privateKeyChoice(forms));
  return join(element(Tag.SEQUENCE, element(Tag.INTEGER, ZERO), algorithm(name), privateKey));
}

export function readPkcs8(der: Uint8Array, context: string): PrivateForms & { name: KemName; publicKey?: Uint8Array } {
  return readKey(der, context, (reader) => {
    if (reader.nextTag === Tag.SEQUENCE) reader.fail('it is a public key, or is encrypted');
    const version = reader.take(Tag.INTEGER, 'version');
    if (version.length !== 1 || version[0]! > 1) reader.fail('its version is unknown');
    const key = {
      name: readAlgorithm(reader),
      ...reader.within(Tag.OCTET_STRING, 'private key', readPrivateKeyChoice),
    };
    if (reader.nextTag === ATTRIBUTES) reader.take(ATTRIBUTES, 'list of attributes');
    return reader.nextTag === PUBLIC_KEY ? { ...key, publicKey: readBits(reader, PUBLIC_KEY) } : key;
  });
}
