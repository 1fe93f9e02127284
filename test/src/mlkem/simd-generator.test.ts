import { createHash } from 'node:crypto';
import binaryen from 'binaryen';
import { describe, expect, test, vi } from 'vitest';
import { wasmBinary } from '../../../src/mlkem/simd/binary.ts';
import { generate } from '../../../src/mlkem/simd/generator/kem.ts';
import { LAZY, add, loadLanes } from '../../../src/mlkem/simd/generator/lanes.ts';
import { Program } from '../../../src/mlkem/simd/generator/program.ts';
import { SHA3_256, SHA3_512, SHAKE128, SHAKE256 } from '../../../src/mlkem/simd/generator/sponge.ts';
import { assemble, define } from '../../../src/mlkem/simd/generator/wasm.ts';
import { KECCAK_BYTES, WORK_BYTES } from '../../../src/mlkem/simd/layout.ts';
import { relax } from '../../../src/mlkem/simd/module.ts';
import { hex, needsVectors, vectorJson, vectorText } from '../../support/vectors.ts';

test('the module in use is, byte for byte, what the source generates', () => {
  expect(Buffer.compare(generate(), wasmBinary())).toBe(0);
});

function disassemble(binary) {
  const module = binaryen.readBinary(binary);
  const text = module.emitText();
  module.dispose();
  return text;
}

test('relaxing the module swaps one instruction, and changes nothing else', () => {
  const [strict, relaxed] = [wasmBinary(), relax(wasmBinary())].map(disassemble);
  expect(strict).toContain('q15mulr_sat_s');
  expect(relaxed === strict.replaceAll('q15mulr_sat_s', 'relaxed_q15mulr_s')).toBe(true);
});

test('a damaged module in the cache is generated again', async () => {
  const whole = Buffer.from(wasmBinary());
  const damaged = Buffer.concat([createHash('sha256').update(whole).digest(), whole.with(-1, whole.at(-1) ^ 1)]);
  vi.resetModules();
  vi.doMock('node:fs/promises', async (original) => ({ ...(await original()), readFile: async () => damaged }));
  vi.doMock('../../../src/mlkem/simd/generator/kem.ts', () => ({ generate: () => whole }));
  expect((await import('../../../src/mlkem/simd/binary.ts')).wasmBinary()).toBe(whole);
});

test('a lane that can overflow stops the generator', () => {
  const overflow = (poly) => void add(loadLanes(poly, 0, LAZY), loadLanes(poly, 1, LAZY));
  expect(() => assemble(() => define('overflow', 1, overflow))).toThrow('a lane can reach 49154');
});

// Conditions and addresses are i32s, so it is enough that no i32 comes from data.
test('only the sampling of the public matrix turns data into an address or a condition, and nothing divides', () => {
  const control = /^(block|loop|if|then|br|br_if|call|drop|local|param|result|type|local\.(get|set|tee))$/;
  const counting = /^i32\.(const|add|shl|popcnt|ne|lt_u)$/;
  const words = /^i64\.(const|load|store\d*|and|or|xor|shl|shr_u|rotl)$/;
  const vectors =
    /^(v128|i\d+x\d+)\.(load|store|and|andnot|or|xor|bitselect|shuffle|swizzle|splat|add|sub|mul|shl|shr_u|eq|gt_s|min_u|q15mulr_sat_s|dot_i16x8_s|extend_(low|high)_i8x16_s)$/;
  const allowed = [control, counting, words, vectors, /^i64x2\.extract_lane$/];

  const text = disassemble(wasmBinary());
  const others = text
    .split('\n (func ')
    .slice(1)
    .flatMap((body) => {
      const name = text.match(new RegExp(`export "([^"]+)" \\(func \\${body.split(' ')[0]}\\)`))[1];
      const instructions = new Set(body.match(/(?<=\()[\w.]+/g));
      return [...instructions].filter((one) => !allowed.some((kind) => kind.test(one))).map((one) => [name, one]);
    });
  expect(others).toEqual([['sampleUniform', 'i16x8.bitmask']]);
});

/** Hashes the messages in one program, so that they share permutations in every alignment. */
function hashAll(sponge, cases) {
  const places = [];
  const binary = assemble(() =>
    define('run', 0, () => {
      const program = new Program({ at: KECCAK_BYTES, length: WORK_BYTES - KECCAK_BYTES });
      for (const { msg, out } of cases) {
        const [words, digest] = [msg.length & ~7, 8 * Math.ceil(out.length / 8)].map((n) =>
          program.scratch.allocate(n),
        );
        program.hash(sponge, digest, [words], [...msg.subarray(words.length)]);
        places.push([words.at, digest.at]);
      }
      program.emit();
    }),
  );
  const { memory, run } = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;
  const bytes = new Uint8Array(memory.buffer);
  cases.forEach(({ msg }, i) => bytes.set(msg.subarray(0, msg.length & ~7), places[i][0]));
  run();
  return cases.map(({ out }, i) => bytes.slice(places[i][1], places[i][1] + out.length));
}

describe('the sponge, on public vectors', () => {
  needsVectors();

  test.each([
    ['SHA3-256', SHA3_256, 136],
    ['SHA3-512', SHA3_512, 72],
    ['SHAKE128', SHAKE128, 336],
    ['SHAKE256', SHAKE256, 272],
  ])('%s', (name, sponge, count) => {
    const nist = vectorText(`mlkem/sha3/${name.replace('-', '_')}ShortMsg.rsp`).matchAll(/Msg = (\w+)\s+\w+ = (\w+)/g);
    const cases = [
      ...Array.from(nist, ([, msg, out]) => ({ msg, out })),
      ...vectorJson('mlkem/sha3/keccak-kats.json')[name],
    ].map(({ msg, out }) => ({ msg: hex(msg), out: hex(out) }));
    expect(cases).toHaveLength(count + 16);
    while (cases.length > 0) {
      const some = cases.splice(0, 120);
      expect(hashAll(sponge, some)).toEqual(some.map(({ out }) => out));
    }
  });
});
