import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findingsText } from '../../../cli/explore-text.ts';
import { paretoChart } from '../../../flow/explore/chart.ts';
import { findingsOf } from '../../../flow/explore/findings.ts';
import { isWithin, paretoFront } from '../../../flow/explore/pareto.ts';
import { prepareFindings, writeFindings } from '../../../flow/explore/write-findings.ts';
import { PEER_CAVEAT } from '../../../flow/peers.ts';
import { MANIFEST } from '../../../tools/output-folder.ts';
import { scratchFolder } from '../../support/cli.ts';

test('the front is exactly the cores that no other dominates', () => {
  const cores = fc.array(fc.record({ area: fc.nat(6), microseconds: fc.nat(6) }));
  const dominates = (a, b) =>
    a.area <= b.area && a.microseconds <= b.microseconds && a.area + a.microseconds < b.area + b.microseconds;
  const property = fc.property(cores, (all) => {
    const front = paretoFront(all);
    for (const core of all) expect(front.includes(core)).toBe(!all.some((other) => dominates(other, core)));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['maxLuts', 10, 9],
  ['maxFfs', 20, 19],
  ['maxDsps', 1, 0],
  ['maxBrams', 3, 2],
  ['minMhz', 50, 50.1],
])('%s takes %d and refuses %d', (limit, enough, tooTight) => {
  const core = { luts: 10, ffs: 20, dsps: 1, brams: 3, fmaxMHz: 50 };
  expect([enough, tooTight].map((value) => isWithin({ [limit]: value }, core))).toEqual([true, false]);
});

function point(label, luts, dsps, microseconds, fmaxMHz = 100) {
  const measurement = { luts, ffs: 1, dsps, brams: 0, area: luts + 400 * dsps, fmaxMHz, microseconds, tools: {} };
  return { label, target: 'ecp5-25k', job: { id: label }, result: { status: 'measured', measurement } };
}

const POINTS = [
  point('fast', 4000, 8, 2),
  point('small', 1000, 1, 16),
  point('middle', 1500, 2, 5),
  point('no-dsp', 3000, 0, 20),
  { ...point('wrong'), result: { status: 'failed', reason: 'a mismatch' } },
  { ...point('lost'), result: undefined },
];

const ask = (limits, goal = 'time', points = POINTS, generator = 'ntt') =>
  findingsOf({ generator, axes: { butterflies: [1] } }, points, { limits, goal, out: 'out' });

test.each([
  [{}, 'time', 'fast'],
  [{}, 'area', 'small'],
  [{}, 'area-time', 'middle'],
  [{ maxLuts: 3000, maxDsps: 4 }, 'time', 'middle'],
  [{ maxDsps: 0 }, 'time', 'no-dsp'],
  [{ maxLuts: 999 }, 'time', undefined],
])('within %j, the least %s is %s', (limits, goal, label) => {
  expect(ask(limits, goal).targets[0].answer?.label).toBe(label);
});

test('a pipeline is as fast as its clock, whatever its latency', () => {
  const points = [point('shallow', 100, 1, 0.03, 100), point('deep', 110, 1, 0.05, 150)];
  for (const { result } of points) result.pipelined = true;
  expect(ask({}, 'time', points, 'barrett').targets[0].answer.label).toBe('deep');
});

test('peers are those of the same work on the same target, by the same arithmetic', () => {
  const { peers } = ask({}).targets[0];
  expect(peers.map(({ area, microseconds }) => Math.round((area * microseconds) / 1000))).toEqual([100, 172, 133]);
});

test('the table has the front, the answer, the peers and the failures', () => {
  const text = findingsText(ask({ maxDsps: 0 }), false);
  expect(Array.from(text.matchAll(/^│ (\w+) +│ ([\w-]+)/gm), ([, kind, name]) => `${kind} ${name}`)).toEqual([
    'front small',
    'front middle',
    'answer no-dsp',
    'front fast',
    'peer hope-mlkem',
    'peer kyber-polmul-hw',
    'peer kyber-polmul-hw',
  ]);
  for (const line of ['4 of 6 points', 'wrong: failed: a mismatch', 'lost: unfinished', PEER_CAVEAT]) {
    expect(text).toContain(line);
  }
  expect([false, true].map((all) => findingsText(ask({}), all).includes('no-dsp'))).toEqual([false, true]);
});

test('dropped points are counted, with the limit that they break now', () => {
  const atBest = { luts: 9000, ffs: 1, dsps: 16, brams: 0 };
  const points = [...POINTS, { ...point('huge'), result: { status: 'dropped', reason: 'earlier', atBest } }];
  const text = findingsText(ask({ maxDsps: 8 }, 'time', points), true);
  for (const line of ['4 of 7 points', 'so not routed: 1', 'huge: at least 16 DSP blocks\n'])
    expect(text).toContain(line);
});

test('times for different work are pointed out', () => {
  const points = [point('a', 100, 1, 1), point('b', 100, 1, 2)];
  expect(findingsText(ask({}, 'time', points), false)).not.toContain('different work');
  for (const { label, result } of points) result.measurement.work = { name: `work ${label}` };
  expect(findingsText(ask({}, 'time', points), false)).toContain('different work: work a; work b');
});

test("the files of a sweep replace its own, never the user's, and leave other targets' answers", async () => {
  const folder = scratchFolder({ 'best-ice40-up5k.json': 'mine' });
  const points = POINTS.map((each) => ({ ...each, config: { name: each.label } }));
  await writeFindings({ folder }, ask({}, 'time', points));
  expect(JSON.parse(readFileSync(join(folder, 'best-ecp5-25k.json'), 'utf8'))).toEqual({ name: 'fast' });
  await writeFindings({ folder }, ask({ maxLuts: 1 }, 'time', points));
  expect(readdirSync(folder).toSorted()).toEqual([MANIFEST, 'best-ice40-up5k.json', 'pareto.svg', 'sweep.json']);
  await expect(prepareFindings({ folder }, ['ice40-up5k'])).rejects.toThrow('best-ice40-up5k.json is not recorded');
});

test('the plot names the front and the peers', async () => {
  const svg = await paretoChart(ask({}));
  for (const text of ['small', 'middle', 'fast', 'hope-mlkem NTT', PEER_CAVEAT]) expect(svg).toContain(`>${text}<`);
  expect(svg).not.toMatch(/>no-dsp<|NaN/);
});
