/** The contents of CM and SM when a handshake builds a circuit: a count, then type, length and value of each. */
import { UsageError } from '../errors.ts';
import { HandshakeError } from './error.ts';

export type Extensions = ReadonlyMap<number, Uint8Array>;

export function encodeExtensions(extensions: Extensions): Uint8Array {
  const bytes = [extensions.size];
  for (const [type, value] of [...extensions].toSorted(([a], [b]) => a - b)) {
    if (Math.max(extensions.size, type, value.length) > 255) {
      throw new UsageError(`extension ${type}: type, length and count must each fit in a byte`);
    }
    bytes.push(type, value.length, ...value);
  }
  return Uint8Array.from(bytes);
}

/** Like C tor, keeps the first of a repeated type and ignores bytes after the last extension. */
export function decodeExtensions(message: Uint8Array): Extensions {
  if (message.length === 0) throw new HandshakeError('the extension list has no count');
  const extensions = new Map<number, Uint8Array>();
  for (let left = message[0]!, start = 1; left > 0; left--) {
    const end = start + 2 + (message[start + 1] ?? 0);
    if (end > message.length) throw new HandshakeError('the extension list is truncated');
    if (!extensions.has(message[start]!)) extensions.set(message[start]!, message.subarray(start + 2, end));
    start = end;
  }
  return extensions;
}
