import { expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';

const named = (name, options) => generate({ generator: 'barrett', name }, options);

test.each([
  ['always_ff', 'is a keyword'],
  ['s_until_with', 'is a keyword'],
  ['pulsestyle_onevent', 'is a keyword'],
  ['SB_LUT4', "vendor's cell (Lattice)"],
  ['TRELLIS_FF', "vendor's cell (Lattice)"],
  ['MUX2_LUT5', "vendor's cell (Gowin)"],
  ['LUT6_2', "vendor's cell (AMD)"],
  ['altera_pll', "vendor's cell (Intel)"],
  ['in_valid', 'it has a port of that name'],
  ['xpm_memory', '"xpm_memory_'],
])('the name %s is refused', (name, reason) => {
  expect(() => named(name)).toThrow(reason);
});

test('a prefix cannot make such a name either', () => {
  expect(() => named('kf_ff', { prefix: 'always' })).toThrow('"always_ff" is a keyword');
  expect(() => named('kf_MAC16', { prefix: 'SB' })).toThrow('"SB_MAC16" is reserved');
});

test.each(['Always_ff', 'MY_KEM', 'KEY_STORE', 'KEM_CORE', 'SB_kem', 'sb_lut4'])('the name %s is taken', (name) => {
  expect(named(name).top).toBe(name);
});

test('a configuration names its sets in any spelling', () => {
  const { config } = generate({ generator: 'mlkem', sets: ['mlkem512'], operations: ['encaps'], butterflies: 2 });
  expect(config).toMatchObject({ sets: ['ML-KEM-512'] });
});
