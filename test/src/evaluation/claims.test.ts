import { expect, it } from 'vitest';
import { judgeClaims } from '../../../src/evaluation/claims.ts';
import { fpgaPlatform } from '../../../src/evaluation/platforms.ts';
import { KEM_NAMES } from '../../../src/mlkem/params.ts';

const operations = (time, kems = KEM_NAMES) =>
  kems.map((kem) => ({ kem, keygen: 10, encapsulate: 10, decapsulate: time }));
const HOST = { name: 'host', kind: 'software', x25519: 30, operations: operations(20), classical: 400, added: 48 };
const cells = (n) => ({ cells: { create2: n, created2: n, extend2: n, extended2: n } });
const lossy = (ms, errorMs) => ({ scenario: { name: 'lossy', hops: 3, load: 0, loss: 0.01 }, ms, errorMs });
const CALM = { scenario: { name: 'calm', hops: 3, load: 0, loss: 0 }, ms: 0, errorMs: 0 };

function outcomes({ platform = {}, hybridCells = 3, added = [lossy(5, 1), CALM] }) {
  const verdicts = judgeClaims([{ ...HOST, ...platform }], { none: cells(1), 'ML-KEM-768': cells(hybridCells) }, added);
  return Object.fromEntries(
    verdicts.filter(({ outcome }) => outcome !== 'holds').map((row) => [row.claim, row.outcome]),
  );
}

it.each([
  [{}, {}],
  [{ platform: { operations: operations(31) } }, { a: 'does not hold' }],
  [{ platform: { operations: operations(20, ['ML-KEM-768']) } }, { a: 'undecided' }],
  [{ platform: { added: 65 } }, { b: 'does not hold' }],
  [{ platform: { added: 31 } }, { b: 'does not hold' }],
  [{ platform: { added: undefined } }, { b: 'undecided', d: 'undecided' }],
  [{ hybridCells: 4 }, { c: 'does not hold' }],
  [{ added: [lossy(5, 1), lossy(0.1, 0.01)] }, { d: 'does not hold' }],
  [{ added: [lossy(5, 3)] }, { d: 'undecided' }],
  [{ added: [CALM] }, { d: 'undecided' }],
])('each verdict follows its figures (%#)', (change, expected) => {
  expect(outcomes(change)).toEqual(expected);
});

it("a core's time is its cycles at the routed clock, plus transfer", () => {
  const core = { name: 'core', fmaxMHz: 100, cycles: { 'ML-KEM-768': { keygen: 1000, encaps: 2000, decaps: 3000 } } };
  const times = {
    keygen: 10 + 64 + 1184 + 2400,
    encapsulate: 20 + 1184 + 32 + 1088 + 32,
    decapsulate: 30 + 2400 + 1088 + 32,
  };
  expect(fpgaPlatform(core, 8, HOST)).toMatchObject({
    operations: [{ kem: 'ML-KEM-768', ...times }],
    added: 48 - 40 + times.keygen + times.encapsulate + times.decapsulate,
  });
});
