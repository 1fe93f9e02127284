import { expect, test } from 'vitest';
import { z } from 'zod';
import { findBase, parametersOf, spaceOf } from '../../../flow/explore/space.ts';
import { configSchema } from '../../../hw-gen/config.ts';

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
  });
  expect(parametersOf([schema]).get('new')).toEqual({
    mode: ['a', 'b'],
    lanes: [1, 5],
    rounds: [1, 2, 3],
    masked: [false, true],
  });
  expect(parametersOf().size).toBe(configSchema.options.length);
});

test('by default, the parameters that change the ports are held, and so are those that are set', () => {
  const { axes, configs } = spaceOf(NTT, [], ['butterflies=2', 'pipeline=deep']);
  expect(axes).toMatchObject({ reduction: ['barrett', 'table'], multiplier: ['dsp', 'lut'] });
  for (const held of ['streamWidth', 'polynomials', 'butterflies', 'pipeline']) expect(axes).not.toHaveProperty(held);
  for (const config of configs) expect(config).toMatchObject({ butterflies: 2, pipeline: 'deep' });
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
