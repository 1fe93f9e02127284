/** The functions of the module that ships, called one by one, against the model. */
import { expect, test } from 'vitest';
import { byteDecode, byteEncode, unpackBits } from '../../../src/mlkem/model/encoding.ts';
import { compress, decompress, mod } from '../../../src/mlkem/model/field.ts';
import { dot, inverseNtt, ntt } from '../../../src/mlkem/model/poly.ts';
import { N, Q } from '../../../src/mlkem/params.ts';
import { ANY, LAZY, SMALL } from '../../../src/mlkem/simd/generator/lanes.ts';
import { instance } from '../../../src/mlkem/simd/instance.ts';
import { shakeStream } from '../../support/kem-noble.ts';

const { memory, functions } = instance();
const range = (length) => Array.from({ length }, (_, i) => i);
const slot = (i) => 1024 * i;
const polyAt = (at) => new Int16Array(memory.buffer, at, N);
const magnitude = (poly) => Math.max(...poly.map(Math.abs));

/** Polynomials that put every d-bit value in each of the eight lanes. */
function everyValueInEveryLane(d) {
  const count = Math.ceil((8 * 2 ** d) / N);
  return range(count).map((p) => range(N).map((i) => (32 * p + (i >> 3) + 5 * (i & 7)) % 2 ** d));
}

test.each([
  [1, '-'],
  [4, '++'],
  [5, '++'],
  [10, '+'],
  [11, '+'],
  [12, '+'],
  [12, ''],
])('encode%i%s sums, reduces and compresses every 16-bit value, within its bytes', (d, signs) => {
  const term = range(N).map((i) => 31 * i - SMALL);
  const weight = signs === '-' ? -1 : signs.length;
  polyAt(slot(2)).set(term);
  for (let first = -(2 ** 15); first < 2 ** 15; first += N) {
    const poly = range(N).map((i) => first + i);
    polyAt(slot(1)).set(poly.map((x, i) => x - weight * term[i]));
    memory.fill(0xaa, 0, slot(1));
    functions[`encode${d}${signs}`](0, slot(1), slot(2), slot(2));
    const expected = poly.map((x) => (d === 12 ? mod(x) : compress(d, mod(x))));
    expect(unpackBits(d, memory, N).join()).toBe(expected.join());
    expect(memory.subarray(32 * d, 32 * d + 16).every((byte) => byte === 0xaa)).toBe(true);
  }
});

test('Compress₁ gives the same for w and −w', () => {
  expect(range(Q).filter((w) => compress(1, w) !== compress(1, mod(-w)))).toEqual([]);
});

test.each([1, 4, 5, 10, 11, 12])('decode%i unpacks and decompresses every value', (d) => {
  for (const poly of everyValueInEveryLane(d)) {
    memory.fill(0xff, slot(1), slot(2)).set(byteEncode(d, [poly]), slot(1));
    functions[`decode${d}`](0, slot(1));
    expect(polyAt(0).join()).toBe(poly.map((y) => (d === 12 ? y : decompress(d, y))).join());
  }
});

test.each([2, 3])('sampleNoise%i counts every pattern of bits', (eta) => {
  const ones = (bits) => bits.toString(2).replaceAll('0', '').length;
  for (const poly of everyValueInEveryLane(2 * eta)) {
    memory.set(byteEncode(2 * eta, [poly]), slot(1));
    functions[`sampleNoise${eta}`](0, slot(1));
    expect([...polyAt(0)]).toEqual(poly.map((bits) => ones(bits % 2 ** eta) - ones(bits >> eta)));
  }
});

test('sampleUniform keeps exactly the candidates below q, for each pattern of rejections', () => {
  for (const pattern of range(256)) {
    const candidates = range(N).map((i) => ((pattern >> (i & 7)) & 1 ? Q + (i >> 3) : Q - 1 - (i >> 1)));
    const block = byteEncode(12, [candidates]).subarray(0, 168);
    range(21).forEach((word) => memory.set(block.subarray(8 * word, 8 * word + 8), slot(1) + 16 * word));
    const end = functions.sampleUniform(0, slot(1));
    expect([...polyAt(0).subarray(0, end / 2)]).toEqual(candidates.slice(0, 112).filter((x) => x < Q));
  }
});

/** Every coefficient at ±bound. Walsh patterns make the sums of each layer as large as they get; the rest are random. */
function extremes(bound) {
  const parity = (bits) => bits.toString(2).replaceAll('0', '').length & 1;
  const draw = shakeStream('extremes', 64 * N);
  const walsh = range(N / 2).map((pattern) => range(N).map((i) => parity((2 * pattern) & i)));
  const signs = [...walsh, ...range(64).map(() => byteDecode(1, draw(32))[0])];
  return signs.flatMap((bits) => [bound, -bound].map((x) => bits.map((bit) => (bit ? -x : x))));
}

test.each([
  ['ntt', ntt],
  ['inverseNtt', (f) => inverseNtt(f).map((x) => mod(128 * x))],
])('%s is right, and keeps its bound, on worst-case polynomials', (name, model) => {
  for (const poly of extremes(SMALL)) {
    polyAt(0).set(poly);
    functions[name](0);
    const result = [...polyAt(0)];
    expect(result.map(mod).join()).toBe(model(poly.map(mod)).join());
    expect(magnitude(result)).toBeLessThanOrEqual(LAZY);
  }
});

test.each([2, 3, 4].flatMap((k) => [1, 128].map((divisor) => [k, divisor])))(
  'dot%i after twist%i is right, and keeps its bound, on worst-case polynomials',
  (k, divisor) => {
    const lefts = extremes(SMALL);
    for (const [i, b] of extremes(ANY).entries()) {
      polyAt(slot(1)).set(b);
      functions[`twist${divisor}`](slot(2), slot(1));
      // Matching the twisted signs makes all 2k products of a sum add up.
      const a = i % 2 ? lefts[i] : [...polyAt(slot(2))].map((x) => (x < 0 ? -SMALL : SMALL));
      polyAt(slot(1)).set(a);
      functions[`dot${k}`](0, ...Array(k).fill(slot(1)), ...Array(k).fill(slot(2)));
      const result = [...polyAt(0)];
      const expected = dot(Array(k).fill(a.map(mod)), Array(k).fill(b.map(mod)));
      expect(result.map((x) => mod(x * divisor)).join()).toBe(expected.join());
      expect(magnitude(result)).toBeLessThanOrEqual(SMALL);
    }
  },
);
