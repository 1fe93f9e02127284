/** DER as text (RFC 7468). */
import { isBytes } from '../bytes.ts';
import { Tag } from './der.ts';

export type Label = 'PUBLIC KEY' | 'PRIVATE KEY';

/** A key with a long chain of certificates is a few percent of this. */
const MAX_LENGTH = 2 ** 20;
const BLOCK = /-----BEGIN ([A-Z\d ]+)-----([^-]*)-----END \1-----/g;

export function writePem(label: Label, der: Uint8Array): string {
  const lines = btoa(String.fromCharCode(...der)).match(/.{1,64}/g)!;
  return `-----BEGIN ${label}-----\n${lines.join('\n')}\n-----END ${label}-----\n`;
}

/** Gives a copy of the DER: of `data` itself, or of its one PEM block with this label. Other text is passed over. */
export function derIn(data: unknown, label: Label, context: string): Uint8Array {
  const source =
    Object.prototype.toString.call(data) === '[object ArrayBuffer]' ? new Uint8Array(data as ArrayBuffer) : data;
  if (typeof source !== 'string' && !isBytes(source)) {
    throw new TypeError(`${context}: it must be a Uint8Array, an ArrayBuffer or a string`);
  }
  if (source.length > MAX_LENGTH) throw new RangeError(`${context}: it is longer than the limit of 1 MiB`);
  if (source[0] === Tag.SEQUENCE) return new Uint8Array(source as Uint8Array);

  const text = typeof source === 'string' ? source : new TextDecoder().decode(source);
  const blocks = [...text.matchAll(BLOCK)];
  const wanted = blocks.filter(([, found]) => found === label);
  if (blocks.length === 0) throw new Error(`${context}: it is neither DER nor a whole PEM block in UTF-8`);
  if (wanted.length === 0) throw new Error(`${context}: its PEM block is "${blocks[0]![1]}", not "${label}"`);
  if (wanted.length > 1) throw new Error(`${context}: it has ${wanted.length} "${label}" blocks, and must have one`);
  try {
    return Uint8Array.from(atob(wanted[0]![2]!.replaceAll(/\s/g, '')), (character) => character.charCodeAt(0));
  } catch (cause) {
    throw new Error(`${context}: its PEM block is not base64`, { cause });
  }
}
