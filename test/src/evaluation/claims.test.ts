import { expect, it } from 'vitest';
import { judgeClaims } from '../../../src/evaluation/claims.ts';
import { fpgaPlatform, nativePlatform } from '../../../src/evaluation/platforms.ts';
import { KEM_NAMES } from '../../../src/mlkem/params.ts';

const operations = (time, kems = KEM_NAMES) =>
  kems.map((kem) => ({ kem, keygen: 10, encapsulate: 10, decapsulate: time }));
const FIGURES = { x25519: 30, operations: operations(20), classical: 400, added: 48 };
const cells = (n) => ({ cells: { create2: n, created2: n, extend2: n, extended2: n } });
const lossy = (ms, errorMs) => ({ scenario: { name: 'lossy', hops: 3 }, strained: true, ms, errorMs });
const CALM = { scenario: { name: 'calm', hops: 3 }, strained: false, ms: 0, errorMs: 0 };

/** The rounds take the given changes in turn. */
function host(changes = [{}], rounds = 12) {
  const byRound = Array.from({ length: rounds }, (_, i) => ({ ...FIGURES, ...changes[i % changes.length] }));
  return { name: 'host', kind: 'software', ...byRound[0], byRound };
}

function outcomes({ platform = host(), hybridCells = 3, added = [lossy(5, 1), CALM] }) {
  const verdicts = judgeClaims([platform], { none: cells(1), 'ML-KEM-768': cells(hybridCells) }, added);
  return Object.fromEntries(
    verdicts.filter(({ outcome }) => outcome !== 'holds').map((row) => [row.claim, row.outcome]),
  );
}

const [FAILS, UNCLEAR] = ['does not hold', 'inconclusive'];

it.each([
  [{}, {}],
  [{ platform: host([{ operations: operations(34) }]) }, { a: FAILS }],
  [{ platform: host([{ operations: operations(31) }]) }, { a: UNCLEAR }],
  [{ platform: host([{ operations: operations(40) }, {}]) }, { a: UNCLEAR }],
  [{ platform: host([{ operations: operations(20, ['ML-KEM-768']) }]) }, { a: UNCLEAR }],
  [{ platform: host([{ operations: operations(400), added: 400 }, ...Array.from({ length: 11 }, () => ({}))]) }, {}],
  [{ platform: host([{ added: 73 }]) }, { b: FAILS }],
  [{ platform: host([{ added: 23 }]) }, { b: FAILS }],
  [{ platform: host([{ added: 66 }]) }, { b: UNCLEAR }],
  [{ platform: host([{ added: 60 }, { added: 80 }]) }, { b: UNCLEAR }],
  [{ platform: host([{ added: undefined }]) }, { b: UNCLEAR, d: UNCLEAR }],
  [{ platform: host([{}], 5) }, { a: UNCLEAR, b: UNCLEAR, d: UNCLEAR }],
  [{ hybridCells: 4 }, { c: FAILS }],
  [{ added: [lossy(5, 1), lossy(9, 1), lossy(-1.24, 0.5)] }, {}],
  [{ added: [lossy(5, 1), lossy(9, 1), lossy(-1.24, 0.32)] }, { d: UNCLEAR }],
  [{ added: [lossy(0.1, 0.01)] }, { d: FAILS }],
  [{ added: [lossy(5, 3)] }, { d: UNCLEAR }],
  [{ added: [CALM] }, { d: UNCLEAR }],
])('each verdict follows its figures (%#)', (change, expected) => {
  expect(outcomes(change)).toEqual(expected);
});

it('native runs on either side of 16% are inconclusive', () => {
  const byRound = [27, 28, 29, 30, 31, 28].map((sum) => ({ x25519: 30, operations: operations(sum - 20) }));
  const platform = nativePlatform({ tools: '', byRound });
  expect(platform).toMatchObject({ classical: 180, added: 28.5 });
  expect(outcomes({ platform })).toEqual({ b: UNCLEAR });
});

it("a core's time is its cycles at the routed clock, plus transfer", () => {
  const core = { name: 'core', fmaxMHz: 100, cycles: { 'ML-KEM-768': { keygen: 1000, encaps: 2000, decaps: 3000 } } };
  const times = {
    keygen: 10 + 64 + 1184 + 2400,
    encapsulate: 20 + 1184 + 32 + 1088 + 32,
    decapsulate: 30 + 2400 + 1088 + 32,
  };
  expect(fpgaPlatform(core, 8, host())).toMatchObject({
    operations: [{ kem: 'ML-KEM-768', ...times }],
    added: 48 - 40 + times.keygen + times.encapsulate + times.decapsulate,
  });
});
