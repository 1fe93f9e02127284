import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { expect, it } from 'vitest';
import { gatherCosts } from '../../study/model/handshakes.ts';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';

const NAME = '=<b>, "mine"';
const given = (name, bytes) => ({ name, requestBytes: bytes, replyBytes: bytes, clientUs: bytes, answerUs: 100 });
const quietly = () => {};

it('model sweeps from given costs, writes every build, and repeats itself from its costs.json', async () => {
  const scenarios = [
    { name: NAME, builds: 200, bandwidthMbps: [1, 1e6], loss: [0, 0.1], congestionControl: 'CUBIC' },
    { name: 'Drawn', builds: 100, linksFrom: 'links.csv' },
    { name: 'Full', builds: 100, network: { relays: 10 } },
  ];
  const cwd = scratchFolder({
    'given.json': JSON.stringify({ version: 1, handshakes: [given('ntor v3', 129), given(NAME, 4000)], scenarios }),
    'plain.json': JSON.stringify({ version: 1, scenarios }),
    'links.csv': 'rttMs,bandwidthMbps\n10,5\n90,50\n',
  });
  const result = await kemforgeJson(['model', '--scenarios', 'given.json', '--out', 'my out'], { cwd });
  const read = (name) => readFile(join(cwd, 'my out', name), 'utf8');
  expect(result.costs[NAME].cells).toEqual({ create2: 8, created2: 8, extend2: 9, extended2: 9 });
  expect(result.points.map(({ handshakes }) => handshakes[1].causes?.dominant)).toEqual([
    'bandwidth',
    expect.any(String),
    'computation',
    'loss',
    'bandwidth',
    undefined,
  ]);
  expect(csvParse(await read('points.csv'))).toHaveLength(12);
  for (const plot of ['regimes.svg', 'added-time.svg']) expect(await read(plot)).toContain('=&lt;b&gt;');

  const builds = csvParse(await read('builds.csv'));
  expect(builds).toHaveLength(2 * (4 * 200 + 100));
  const times = builds.filter(({ point, kem }) => point === '4' && kem === `'${NAME}`).map(({ ms }) => Number(ms));
  expect(times.reduce((a, b) => a + b) / 200).toBeCloseTo(result.points[3].handshakes[1].builds.meanMs, 2);

  const again = ['model', '--scenarios', 'plain.json', '--costs', 'my out/costs.json', '--out', 'my out'];
  expect(await kemforgeJson(again, { cwd })).toEqual(result);
  expect(await readdir(join(cwd, 'my out'))).toHaveLength(7);

  await writeFile(join(cwd, 'my out/builds.csv'), 'edited');
  expect(await kemforge(again, { cwd })).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('builds.csv') });
  expect(await read('builds.csv')).toBe('edited');
});

const toyKem = (secret) => `export default {
  keygen: async () => ({ publicKey: new Uint8Array(3000), secretKey: {} }),
  encapsulate: () => ({ cipherText: new Uint8Array(100), sharedSecret: Uint8Array.of(1) }),
  decapsulate: () => Uint8Array.of(${secret}),
};`;

it('takes any KEM from a module, and refuses one that does not work', async () => {
  const folder = scratchFolder({ 'toy.mjs': toyKem(1), 'wrong.mjs': toyKem(2), 'empty.mjs': 'export const a = 1;' });
  const costsWith = (file) => gatherCosts(undefined, { module: [join(folder, file)] }, quietly);
  const costs = await costsWith('toy.mjs');
  expect(Object.keys(costs)).toEqual(['none', 'ML-KEM-768', 'toy']);
  expect(costs.toy.cells).toEqual({ create2: 7, created2: 1, extend2: 7, extended2: 1 });
  expect(costs.toy.clientUs).toBeGreaterThan(costs.none.clientUs);
  await expect(costsWith('wrong.mjs')).rejects.toThrow('"wrong" does not work: the two sides got different secrets');
  await expect(costsWith('empty.mjs')).rejects.toThrow('exports nothing with keygen');
  await expect(costsWith('absent.mjs')).rejects.toThrow('cannot load');
});

it('refuses handshakes that it cannot tell apart, or has no costs for', async () => {
  await expect(gatherCosts(['ML-KEM-768', given('mlkem768', 1)], {}, quietly)).rejects.toThrow('two handshakes');
  await expect(gatherCosts([], {}, quietly)).rejects.toThrow('no handshake to set beside');
  const costs = 'docs/testbed-results.json';
  await expect(gatherCosts(['ML-KEM-512'], { costs }, quietly)).rejects.toThrow('has no costs for ML-KEM-512');
});
