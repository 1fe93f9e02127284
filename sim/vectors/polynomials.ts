import { unpackBits } from '../../src/mlkem/model/encoding.ts';
import type { Poly } from '../../src/mlkem/model/poly.ts';
import { N } from '../../src/mlkem/params.ts';

export const HEX_DIGITS_PER_POLY = 3 * N;

/** ByteDecode12 without its reduction, so that a coefficient that is too large can be refused. */
export function polysFromHex(hex: string): Poly[] {
  const bytes = Buffer.from(hex, 'hex');
  return Array.from({ length: hex.length / HEX_DIGITS_PER_POLY }, (_, i) =>
    unpackBits(12, bytes.subarray((i * HEX_DIGITS_PER_POLY) / 2), N),
  );
}
