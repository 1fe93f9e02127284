import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { summarise } from '../../flow/measure.ts';
import { readFpgaResults } from '../../fpga/results.ts';
import { kemCores } from '../../study/report/fpga.ts';
import { parseSpeedKem } from '../../study/report/native.ts';
import { compare, KS_LIMIT } from '../../study/testbed/comparison.ts';
import { recordingSchema, trials } from '../../study/testbed/plan.ts';
import { findTarget } from '../../fpga/targets.ts';
import { readJson } from '../../src/files.ts';
import { scratchFolder } from '../support/cli.ts';

const recording = await readJson('docs/testbed-results.json', recordingSchema);
const namesOf = ({ differences }, wanted) =>
  differences.filter(({ outcome }) => outcome === wanted).map(({ scenario }) => scenario.name);

it("the published run is of today's trials", () => {
  const found = recording.observations.map(({ scenario, kem, milliseconds }) => ({
    scenario,
    kem,
    n: milliseconds.length,
  }));
  expect(found).toEqual(trials(6000).map((trial) => ({ ...trial, n: trial.scenario.builds })));
});

it('the model gives the added time in seven conditions, and the distributions on congested links', () => {
  const comparison = compare(recording, 4);
  expect(namesOf(comparison, 'agrees').length).toBeGreaterThanOrEqual(7);
  expect(namesOf(comparison, 'disagrees')).toContain('Congested, 5% loss');
  expect(namesOf(comparison, 'inconclusive')).toEqual(['Fast, no loss', 'Fast, 0.1% loss']);
  const congested = comparison.matches.filter(({ scenario }) => scenario.load > 0);
  expect(Math.max(...congested.map(({ distance }) => distance))).toBeLessThanOrEqual(KS_LIMIT);
});

it('a model that ignored fragments would agree nowhere', () => {
  const costs = { ...recording.costs, 'ML-KEM-768': recording.costs.none };
  expect(namesOf(compare({ ...recording, costs }, 1), 'agrees')).toEqual([]);
});

it('reads the routed figures that `pnr` gives, and takes the whole ML-KEMs for cores', async () => {
  const resources = { luts: 1, ffs: 1, dsps: 1, brams: 1, sprams: 0 };
  const measured = (design, cycles) => ({
    design,
    tools: {},
    ...summarise(findTarget('ecp5-45k'), [{ seed: 1, mhz: 100, criticalPath: [], resources }], cycles),
  });
  const kem = { 'ML-KEM-768': { keygen: 1, encaps: 2, decaps: 4 } };
  const published = JSON.parse(await readFile('docs/fpga-results.json', 'utf8'));
  published.results.unshift(measured('a', { product: 9 }), measured('b', { 'SHAKE128 block': 24 }), measured('c', kem));
  const folder = scratchFolder({ 'f.json': JSON.stringify(published) });
  const results = (await readFpgaResults(join(folder, 'f.json'))).slice(0, 3);
  expect(results.map(({ work }) => work.cycles)).toEqual([9, 24, 7]);
  expect(kemCores(results)).toEqual([{ name: 'c on ecp5-45k', fmaxMHz: 100, cycles: kem }]);
});

it("reads speed_kem's means, and refuses other output", () => {
  const output = [
    'keygen  | 9 | 1.000 | 12.5 | 3.0',
    'encaps  | 9 | 1.000 | 9.25 | 3.0',
    'decaps | 9 | 1.000 | 10.0 | 3.0',
  ];
  const times = { kem: 'ML-KEM-768', keygen: 12.5, encapsulate: 9.25, decapsulate: 10 };
  expect(parseSpeedKem('ML-KEM-768', output.join('\n'))).toEqual(times);
  expect(() => parseSpeedKem('ML-KEM-768', output[0])).toThrow('speed_kem printed no line');
});
