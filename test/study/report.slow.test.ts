/** The command as a user runs it, and its page in Chromium. Nothing here asserts a time. */
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { csvParse } from 'd3-dsv';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readFpgaResults } from '../../fpga/results.ts';
import { launchChromium } from '../support/chromium.ts';
import { kemforge } from '../support/cli.ts';

const NAME = '=<img src=x></svg>&amp;"';
const DESIGN = '<b id="design">';
const folder = await mkdtemp(join(tmpdir(), 'kemforge report '));
const inFolder = (name) => join(folder, name);
let findings;
let progress;

beforeAll(async () => {
  const scenarios = [{ name: NAME, loss: 0.01, builds: 500 }];
  await writeFile(inFolder('s.json'), `\uFEFF${JSON.stringify({ version: 1, scenarios })}\r\n`);
  const cycles = { 'ML-KEM-768': { keygen: 1000, encaps: 2000, decaps: 3000 } };
  const core = {
    design: DESIGN,
    target: 't',
    luts: 1,
    ffs: 1,
    dsps: 1,
    brams: 1,
    fmaxMHz: 50,
    cycles,
    work: { name: 'ML-KEM-768 keygen + encaps + decaps', cycles: 6000 },
    tools: { yosys: '1.2' },
  };
  await writeFile(inFolder('f.json'), JSON.stringify({ version: 1, results: [core, ...(await readFpgaResults())] }));
  const standIns = {
    speed_kem: `printf 'OQS version: 0.0\\nkeygen | 1 | 1 | 7\\nencaps | 1 | 1 | 7\\ndecaps | 1 | 1 | 8\\n'`,
    openssl: `printf 'OpenSSL 0.0\\n+F5:0:253:45000\\n'`,
  };
  for (const [name, line] of Object.entries(standIns))
    await writeFile(inFolder(name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  const env = { PATH: `${folder}:${process.env.PATH}` };
  const files = ['--out', folder, '--scenarios', inFolder('s.json'), '--fpga', inFolder('f.json')];
  const small = ['--rounds', '3', '--in-flight', '2000', '--json'];
  const { stdout, stderr, exitCode } = await kemforge(['report', ...files, ...small], { env });
  if (exitCode !== 0) throw new Error(stderr);
  [findings, progress] = [JSON.parse(stdout), stderr];
}, 600_000);
afterAll(() => rm(folder, { recursive: true }));

it('shows progress, and writes the data that it prints', async () => {
  expect(progress).toMatch(/\[1\/5\][^]*\[5\/5\]/);
  expect(JSON.parse(await readFile(inFolder('report.json'), 'utf8'))).toEqual(findings);
  const rows = csvParse(await readFile(inFolder('model.csv'), 'utf8'));
  expect(rows.map((row) => [row.scenario, Number(row.p99Ms)])).toEqual(
    findings.forecasts.map(({ builds }) => [`'${NAME}`, builds.p99Ms]),
  );
});

it('gives no verdict from too few rounds, nor on a figure at the edge of its range', () => {
  const verdict = (platform, claim) =>
    findings.verdicts.find((row) => row.platform === platform && row.claim === claim);
  expect(verdict('simd', 'a')).toMatchObject({ outcome: 'inconclusive', reason: expect.stringContaining('6 rounds') });
  expect(verdict('native', 'a').outcome).toBe('holds');
  expect(verdict('native', 'b')).toMatchObject({ outcome: 'inconclusive', measured: { median: expect.closeTo(16.5) } });
});

it('times every component, and takes its cells from the codec', () => {
  for (const { kem, mlkem, x25519, hashing, codecs, onion, whole } of findings.breakdown.shares) {
    expect(Math.min(x25519, hashing, codecs, onion, whole)).toBeGreaterThan(0);
    expect(mlkem > 0).toBe(kem !== 'none');
  }
  expect(findings.breakdown.costs['ML-KEM-512'].cells).toEqual({ create2: 2, created2: 2, extend2: 3, extended2: 2 });
});

it('finds the reassembly buffers and the secret key outside the heap', () => {
  const [classical, client, relay] = findings.memory.map(({ outsideHeap }) => outsideHeap);
  expect(relay / 2048).toBeCloseTo(1, 0);
  expect(client - classical).toBeGreaterThan(2048 + 2400);
});

it.for([1280, 1150, 375])('opens offline, %i pixels wide, with the verdicts first', async (width, context) => {
  const page = await (await launchChromium(context)).newPage({ viewport: { width, height: 800 }, offline: true });
  const [requests, complaints] = [[], []];
  page
    .on('request', (request) => requests.push(request.url()))
    .on('console', (message) => complaints.push(message.text()));
  const url = pathToFileURL(inFolder('report.html')).href;
  await page.goto(url);
  expect({ requests, complaints }).toEqual({ requests: [url], complaints: [] });
  expect(await page.locator('section').first().locator('.verdict').count()).toBe(findings.verdicts.length);
  expect(await page.locator('svg').count()).toBe(5 + findings.testbed.differences.length);

  for (const summary of await page.locator('summary').all()) await summary.click();
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
  const cutOff = await page.$$eval(
    '.scroll',
    (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length,
  );
  // On a phone, tables scroll.
  expect(cutOff > 0).toBe(width < 1000);
  const text = await page.locator('main').innerText();
  for (const words of [NAME, `${DESIGN} on t`, 'yosys 1.2', 'The testbed did not run here'])
    expect(text).toContain(words);
  expect(await page.locator('img, script, #design').count()).toBe(0);
});
