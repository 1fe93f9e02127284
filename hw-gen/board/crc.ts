import { times } from '../../src/times.ts';
import { pack } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { bits } from '../hdl/range.ts';
import type { Signal } from '../hdl/signal.ts';

/** zlib's, with the lowest power in the highest bit. */
const POLYNOMIAL = 0xedb88320;

/** The CRC-32 of the bytes since reset. */
export function crc32(m: Body, valid: Signal, data: Signal): Signal {
  m.comment('CRC-32 is linear: each bit of this byte adds a constant to the remainder.');
  const remainder = m.state('remainder', bits(32));
  const feedback = m.wire('feedback', remainder.low(8).xor(data));
  const added = times(8, (i) => times(8, () => 0).reduce((x) => (x >>> 1) ^ (x & 1 ? POLYNOMIAL : 0), 1 << i));
  const bit = (k: number): Signal =>
    added.reduce((sum, word, i) => ((word >>> k) & 1 ? sum.xor(feedback.bit(i)) : sum), remainder.bit(k + 8));
  m.update(remainder, pack(times(32, bit), 1), { reset: 2 ** 32 - 1, enable: valid });
  return m.wire('checksum', remainder.invert());
}
