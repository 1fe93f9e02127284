/**
 * AES-128-CTR over cell bodies. A call into OpenSSL, with the buffer that it returns, costs ten times the AES of one
 * cell, so a busy stream makes the keystream of several cells in one call.
 */
import { type Cipher, createCipheriv } from 'node:crypto';
import { BODY_LENGTH } from './cell.ts';

const CELLS_AHEAD = 8;
/** A circuit that has only been built holds no keystream. */
const QUIET_CELLS = 32;
const ZERO_COUNTER = new Uint8Array(16);
const ZEROS = new Uint8Array(CELLS_AHEAD * BODY_LENGTH);
/** Copying a body here is quicker than making a view of it. */
const input = new Uint8Array(BODY_LENGTH);
const inputView = new DataView(input.buffer);

export class Keystream {
  readonly #cipher: Cipher;
  #quietCells = QUIET_CELLS;
  #block: DataView | undefined;
  #used = 0;

  constructor(key: Uint8Array) {
    this.#cipher = createCipheriv('aes-128-ctr', key, ZERO_COUNTER);
  }

  /** Takes one whole body. The result overwrites its keystream, and so shares memory with the cells around it. */
  crypt(body: Buffer): Buffer {
    if (body.length !== BODY_LENGTH) throw new RangeError(`a cell body has ${BODY_LENGTH} bytes, not ${body.length}`);
    if (this.#quietCells > 0) {
      this.#quietCells--;
      return this.#cipher.update(body);
    }
    const block = this.#block ?? this.#nextBlock();
    const start = this.#used;
    input.set(body);
    let i = 0;
    for (; i + 4 <= BODY_LENGTH; i += 4) {
      block.setInt32(start + i, block.getInt32(start + i, true) ^ inputView.getInt32(i, true), true);
    }
    for (; i < BODY_LENGTH; i++) block.setUint8(start + i, block.getUint8(start + i) ^ input[i]!);
    if ((this.#used += BODY_LENGTH) === ZEROS.length) this.#block = undefined;
    return Buffer.from(block.buffer, block.byteOffset + start, BODY_LENGTH);
  }

  #nextBlock(): DataView {
    const { buffer, byteOffset, length } = this.#cipher.update(ZEROS);
    this.#used = 0;
    return (this.#block = new DataView(buffer, byteOffset, length));
  }
}
