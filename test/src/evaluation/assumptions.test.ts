import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cellsOf } from '../../../src/evaluation/circuit-costs.ts';
import { readAssumptions } from '../../../src/evaluation/model/assumptions.ts';
import { KEMS } from '../../../src/mlkem/index.ts';
import { runHandshake } from '../../../src/network/index.ts';
import { scratchFolder } from '../../support/cli.ts';

function read(settings, { csv = '', ...rest } = {}) {
  const text = JSON.stringify({ version: 1, ...rest, scenarios: [{ name: 'mine', ...settings }] });
  return readAssumptions(join(scratchFolder({ 's.json': text, 'my links.csv': csv }), 's.json'));
}
const rowsOf = async (csv) => (await read({ linksFrom: 'my links.csv' }, { csv })).points[0].scenario.linkRows;
const range = (length) => Array.from({ length }, (_, i) => i + 1);

it('an array sweeps its field, also inside a link and the network', async () => {
  const { points } = await read({ loss: [0, 0.01], links: [{}, { rttMs: [5, 6, 7] }], network: { relays: [10, 20] } });
  expect(new Set(points.map(({ swept }) => JSON.stringify(swept))).size).toBe(12);
  expect(points[9]).toMatchObject({
    swept: { loss: 0.01, 'links[1].rttMs': 6, 'network.relays': 20 },
    scenario: { loss: 0.01, links: [{}, { rttMs: 6 }], network: { relays: 20, rttSpread: 0.5 } },
  });
});

it.each([
  [{ rttMs: -1 }, 'scenarios[0].rttMs: Too small'],
  [{ loss: [0, 1.5] }, 'scenarios[0].loss: must be a fraction'],
  [{ loss: [] }, 'scenarios[0].loss: an empty array'],
  [{ loss: [[0]] }, 'scenarios[0].loss: Invalid input'],
  [{ name: 'a\u001b[2J' }, 'scenarios[0].name: must be one line'],
  [{ bandwith: [5] }, 'scenarios[0]: Unrecognized key: "bandwith"'],
  [{ network: { relay: 5 } }, 'scenarios[0].network: Unrecognized key: "relay"'],
  [{ congestionControl: 'bbr' }, 'scenarios[0].congestionControl: Invalid option'],
  [{ links: [{ rtt: 5 }] }, 'scenarios[0].links[0]: Unrecognized key: "rtt"'],
  [{ links: [{}, {}], hops: [3, 1] }, 'scenarios[0].links: has more entries than `hops`'],
  [{ linksFrom: 'x.csv', network: {} }, 'scenarios[0].linksFrom: cannot be used with `network`'],
  [{ linksFrom: 'x.csv' }, 'x.csv: no such file'],
  [{ rttMs: range(1000), seed: range(1000), bandwidthMbps: range(1000) }, '1000000000 points, and the limit is 10000'],
])('a bad scenario names its field (%#)', async (fault, message) => {
  await expect(read(fault)).rejects.toThrow(message);
});

it.each([
  ['Kyber768', 'handshakes[0]: must be one of'],
  [{ name: 'x', requestBytes: 1, clientUs: 1, answerUs: 1 }, 'handshakes[0].replyBytes'],
])('a bad handshake names its field (%#)', async (handshake, message) => {
  await expect(read({}, { handshakes: [handshake] })).rejects.toThrow(message);
});

it.each([
  'rttMs,bandwidthMbps,loss\n20,1.5,\n80,5,0.02\n',
  '\uFEFF\r\n"Relay";RTT (ms); bandwidth_mbps;Loss\r\n"a;b";20; 1.5\r\n;;;\r\n\r\nc;8e1;5;.02;',
  'Links, as measured\n\nloss\tbandwidthMbps\trttMs\n\t1.5\t20\n0.02\t5\t80',
])('reads links as spreadsheets save them (%#)', async (csv) => {
  expect(await rowsOf(csv)).toEqual([
    { rttMs: 20, bandwidthMbps: 1.5 },
    { rttMs: 80, bandwidthMbps: 5, loss: 0.02 },
  ]);
});

it.each([
  ['rttMs,bandwidthMbps\n', 'has no links'],
  ['delay,bandwidthMbps\n1,2', 'row 1: a row must name the columns, and this has no "rttMs"'],
  ['rttMs,bandwidthMbps,loss %\n1,2,3', 'the column "loss %" must be named'],
  ['rttMs,bandwidthMbps,rtt_ms\n1,2,3', 'two columns are named "rttMs"'],
  ['rttMs;bandwidthMbps\n1;2\n1,5;2', 'row 3: rttMs must be a plain number such as 12.5, not "1,5"'],
  ['rttMs,bandwidthMbps\n1,5,2', 'row 2: it has more cells than the header'],
  ['rttMs,bandwidthMbps\n1', 'row 2: bandwidthMbps must be a plain number'],
  ['relay,rttMs,bandwidthMbps\na,1,2\nTotal,1,2', 'row 3: it looks like a summary'],
  ['rttMs,bandwidthMbps\n1,0', 'row 2: bandwidthMbps: Too small'],
])('names the fault in a file of links (%#)', async (csv, message) => {
  await expect(rowsOf(csv)).rejects.toThrow(message);
});

it.each([null, ...Object.values(KEMS)])('counts cells from sizes as the codec cuts them (%#)', async (kem) => {
  const { bytes, cells } = await runHandshake({ kem });
  expect(cellsOf(bytes.request, bytes.reply)).toEqual(cells);
});
