/** Sections 4 and 5 of docs/handshake-spec.md, typed in again. It shares no code with src/. */
import { createCipheriv } from 'node:crypto';
import { sha1 } from '@noble/hashes/legacy.js';
import { cat } from '../handshake/independent.ts';

const u16 = (n) => [n >> 8, n & 255];
const u32 = (n) => [...u16(n >>> 16), ...u16(n & 0xffff)];
const pieces = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => Buffer.concat([bytes.subarray(i * size)], size));

const linkCells = (id, command, message) =>
  pieces(message, 509).map((body, i) => cat(u32(id), [i ? 99 : command], body));

function relayCells(id, command, data, digestSeed, key) {
  const [digest, cipher] = [sha1.create().update(digestSeed), createCipheriv('aes-128-ctr', key, Buffer.alloc(16))];
  return pieces(cat([command], u16(data.length), data), 493).map((content, i) => {
    const tag = digest
      .update(cat(Buffer.alloc(16), content))
      .clone()
      .digest()
      .subarray(0, 14);
    return cat(u32(id), [command === 14 && i === 0 ? 9 : 3], cipher.update(cat([0, 0], tag, content)));
  });
}

function specifiers({ address, port, rsaFingerprint, identity }) {
  const keys = cat([2, 20], Buffer.from(rsaFingerprint, 'hex'), [3, 32], Buffer.from(identity, 'hex'));
  if (address.includes('.')) return cat([3, 0, 6], address.split('.').map(Number), u16(port), keys);
  const [head, tail] = address.split('::').map((half) => half.split(':').flatMap((group) => u16(parseInt(group, 16))));
  return cat([3], keys, [1, 18], head, Buffer.alloc(16 - head.length - tail.length), tail, u16(port));
}

export function independentCells({ htype, target, circuitId: id }, keys, { request, reply }) {
  const [create2, created2] = [cat(u16(htype), u16(request.length), request), cat(u16(reply.length), reply)];
  return {
    extend2: relayCells(id, 14, cat(specifiers(target), create2), keys.subarray(0, 20), keys.subarray(40, 56)),
    create2: linkCells(id, 10, create2),
    created2: linkCells(id, 11, created2),
    extended2: relayCells(id, 15, created2, keys.subarray(20, 40), keys.subarray(56, 72)),
  };
}

export function linkFault(cells) {
  let missing = 0;
  for (const cell of cells) {
    if (missing <= 0 && cell[4] === 99) return 'a continuation of nothing';
    if (missing > 0 && cell[4] !== 99) return 'another cell between fragments';
    if (cell[4] === 10) missing = 4 + cell.readUInt16BE(7);
    if (missing > 2048) return 'too long';
    missing -= 509;
  }
  return null;
}

export function contentFault(content) {
  if (content[0] === 0) return 'no message';
  for (let at = 0; at < 493 && content[at] !== 0;) {
    const command = content[at];
    const hasStream = [1, 2, 3, 4, 11, 12, 13, 240].includes(command);
    if (!hasStream && ![5, 8, 9, 10, 14, 15].includes(command)) return 'unknown command';
    const data = at + (hasStream ? 5 : 3);
    if (data > 493) return 'a divided header';
    if (hasStream && content.readUInt16BE(at + 3) === 0) return 'stream id 0';
    const length = content.readUInt16BE(at + 1);
    if (length > ([14, 15].includes(command) ? 2048 : 493)) return 'too long';
    at = data + length;
    if (at > 493 && [2, 5, 240].includes(command)) return 'a divided DATA';
  }
  return null;
}

export function extend2Fault(body) {
  const seen = [];
  let at = 1;
  for (let i = 0; i < body[0]; i++, at += 2 + body[at + 1]) {
    const type = body[at];
    if (type <= 3 && body[at + 1] !== [6, 18, 20, 32][type]) return 'a specifier of the wrong length';
    if ([2, 3].includes(type) && seen.includes(type)) return 'a repeated identity';
    seen.push(type);
  }
  if (!seen.includes(0) && !seen.includes(1)) return 'no address';
  if (!seen.includes(2)) return 'no RSA fingerprint';
  return at + 4 + body.readUInt16BE(at + 2) === body.length ? null : 'HLEN is not what remains';
}
