import { expect, test } from 'vitest';
import { z } from 'zod';
import { circuitOf } from '../../../flow/design.ts';
import { findBase, parametersOf, spaceOf } from '../../../flow/explore/space.ts';
import { PRESETS, configSchema, generate } from '../../../hw-gen/index.ts';

const NTT = { generator: 'ntt', butterflies: 1 };

test('parameters come from the schema: those with a few values', () => {
  const schema = z.strictObject({
    generator: z.literal('new'),
    version: z.literal(1).default(1),
    name: z.string().optional(),
    mode: z.enum(['a', 'b']).optional(),
    lanes: z.literal([1, 5]).default(1),
    rounds: z.int().min(1).max(3),
    depth: z.int().min(1),
    masked: z.boolean(),
    parts: z.array(z.string()).default(['x', 'y']),
  });
  expect(parametersOf([schema]).get('new')).toEqual({
    mode: ['a', 'b'],
    lanes: [1, 5],
    rounds: [1, 2, 3],
    masked: [false, true],
    parts: [['x'], ['y'], ['x', 'y']],
  });
  expect(parametersOf().size).toBe(configSchema.options.length);
});

test('by default, the parameters that change the ports are held, and so are those that are set', () => {
  const { axes, configs } = spaceOf(NTT, [], ['butterflies=2', 'pipeline=deep']);
  expect(axes).toMatchObject({ reduction: ['barrett', 'table'], multiplier: ['dsp', 'lut'] });
  for (const held of ['streamWidth', 'polynomials', 'butterflies', 'pipeline']) expect(axes).not.toHaveProperty(held);
  for (const config of configs) expect(config).toMatchObject({ butterflies: 2, pipeline: 'deep' });
});

test.each(['butterfly', 'ntt-1', 'ntt-8', 'keccak-small', 'mlkem-small', 'mlkem-fast'])(
  'no value of the default sweep of %s changes the ports',
  (design) => {
    const { axes, configs } = spaceOf(PRESETS[design], [], []);
    // A few points, which between them have every value.
    const unseen = new Set(
      Object.entries(axes).flatMap(([name, values]) => values.map((value) => `${name}=${String(value)}`)),
    );
    const news = (config) =>
      Object.keys(axes)
        .map((name) => `${name}=${config[name]}`)
        .filter((pair) => unseen.has(pair));
    const { ports } = circuitOf(generate(design));
    for (;;) {
      const [config] = configs.toSorted((a, b) => news(b).length - news(a).length);
      if (news(config).length === 0) break;
      expect(circuitOf(generate(config)).ports).toEqual(ports);
      for (const pair of news(config)) unseen.delete(pair);
    }
    expect([...unseen]).toEqual(design === 'mlkem-fast' ? ['butterflies=1'] : []);
  },
);

test('sets and operations are held by default, and can be set or varied', () => {
  const small = PRESETS['mlkem-small'];
  expect(spaceOf(small, [], []).axes).toMatchObject({ slices: [2, 4] });
  expect(spaceOf(small, [], []).axes).not.toHaveProperty('sets');
  const { configs } = spaceOf(small, ['operations=encaps,decaps+keygen'], ['sets=mlkem1024,ml-kem-768']);
  expect(configs.map(({ sets, operations }) => [sets, operations])).toEqual([
    [['ML-KEM-768', 'ML-KEM-1024'], ['encaps']],
    [
      ['ML-KEM-768', 'ML-KEM-1024'],
      ['keygen', 'decaps'],
    ],
  ]);
  expect(spaceOf(small, ['sets'], []).configs).toHaveLength(7);
  expect(() => spaceOf(small, ['sets=kyber'], [])).toThrow(
    'choose from ML-KEM-512, ML-KEM-768, ML-KEM-1024, or several',
  );
});

test('only what is named varies, each value once, less the combinations that the schema refuses', () => {
  const { configs, invalid } = spaceOf(NTT, ['butterflies=1, 2,1', 'streamWidth=2,4'], []);
  expect(configs.map(({ butterflies, streamWidth }) => [butterflies, streamWidth])).toEqual([
    [1, 2],
    [2, 2],
    [2, 4],
  ]);
  expect(invalid).toBe(1);
});

test.each([
  [['colour'], [], 'ntt has no parameter "colour": choose from '],
  [['constructor'], [], 'has no parameter "constructor"'],
  [['butterflies=3'], [], 'butterflies cannot be "3": choose from 1, 2, 4, 8, 16'],
  [['butterflies='], [], 'butterflies cannot be ""'],
  [['butterflies=1'], ['butterflies=2'], 'butterflies is given twice'],
  [[], ['butterflies=1,2'], '--set takes one value'],
  [['streamWidth=32'], [], 'no point of the sweep is valid: streamWidth: a beat cannot be wider'],
])('--vary %j --set %j is refused', (vary, set, message) => {
  expect(() => spaceOf(NTT, vary, set)).toThrow(message);
});

test('a sweep starts from a generator or a design', async () => {
  expect((await findBase('ntt')).source).toEqual({ generator: 'ntt' });
  expect((await findBase('ntt-16')).source).toBe('ntt-16');
  await expect(findBase('fft')).rejects.toThrow('there is no generator or design "fft"');
});
