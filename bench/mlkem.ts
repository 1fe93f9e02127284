/** Measures ML-KEM in software, and checks its bars. All of them need Node 24 and Chromium. */
import { cpus, loadavg } from 'node:os';
import { Command, Option } from 'commander';
import { integer } from '../cli/arguments.ts';
import { printText, progress } from '../cli/output.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { UsageError } from '../src/errors.ts';
import { measure } from '../src/evaluation/bench.ts';
import { type Table, cell, goalTable, handshakeTable, kemTable } from '../src/evaluation/bench-tables.ts';
import { type Goal, goal, judge } from '../src/evaluation/goals.ts';
import { KEM_STEPS } from '../src/evaluation/kem-experiment.ts';
import { KEMS, PARAMETER_SETS } from '../src/mlkem/index.ts';
import { layoutOf } from '../src/mlkem/simd/layout.ts';
import { NO_CHROMIUM, openChromium } from '../tools/chromium.ts';
import { installAlone, packMlkem } from '../tools/mlkem-package.ts';
import { inScratchFolder, packagePath } from '../tools/workspace.ts';
import { firstCallInChromium, firstCallInNode, speedInChromium } from './mlkem/installed.ts';
import { bytesInFlight } from './mlkem/memory.ts';
import { publishSections } from './publish.ts';

const PAGE = 'docs/mlkem.md';

const { rounds, only, publish } = new Command('npm run bench:mlkem --')
  .option('--rounds <n>', 'how many times to time each', integer(1, 10_000), 200)
  .addOption(new Option('--only <part>', 'measure less').choices(['bars', 'first-call']).conflicts('publish'))
  .option('--publish', `rewrite the tables of ${PAGE}`)
  .parse()
  .opts<{ rounds: number; only?: 'bars' | 'first-call'; publish?: boolean }>();

const sections: Record<string, string> = {};
function report(name: string, { head, rows }: Table, note?: string): void {
  sections[name] = markdownTable(head, rows) + (note ? `\n\n${note}` : '');
  printText(`${sections[name]}\n\n`);
}

async function inNode(installedBytes: number): Promise<Goal[]> {
  progress(`Timing ${rounds} rounds`);
  const measurements = await measure({ rounds, kems: only ? ['ML-KEM-768'] : undefined });
  const { machine, x25519, absent } = measurements;
  for (const [backend, reason] of Object.entries(absent)) throw new UsageError(`cannot time ${backend}: ${reason}`);
  const conditions =
    `${rounds} rounds on ${machine.cpu} (${cpus().length} cores, load average ${loadavg()[0]!.toFixed(1)}), ` +
    `with Node ${machine.node} and OpenSSL ${machine.openssl}.`;
  report('operations', kemTable(measurements), `${conditions}\nOne X25519 agreement took ${cell(x25519)}.`);
  report('handshakes', handshakeTable(measurements));
  return [goal('Installed size of kemforge-mlkem, kB', installedBytes / 1000, '≤', 600), ...judge(measurements)];
}

async function memory(): Promise<void> {
  const kB = (bytes: number): string => (bytes / 1000).toFixed(1);
  const rows = [['ntor v3', kB(await bytesInFlight(null)), '']];
  for (const kem of Object.values(KEMS)) {
    rows.push([
      `ntor v3 + ${kem.name}`,
      kB(await bytesInFlight(kem)),
      kB(layoutOf(PARAMETER_SETS[kem.name]).matrix.length),
    ]);
  }
  report('memory', { head: ['A client in flight', 'kB', 'Of that, the kept matrix'], rows });
}

async function inChromium(project: string): Promise<string[]> {
  const browser = await openChromium();
  if (!browser) throw new UsageError(NO_CHROMIUM);
  try {
    const times = await speedInChromium(browser, project, rounds);
    const name = `Chromium ${browser.version().split('.')[0]}`;
    const head = [`ML-KEM-768 in ${name}`, 'KeyGen', 'Encaps', 'Decaps', 'Total'];
    // A page has only the wall clock, so the fastest round is taken: other programs disturbed it least.
    const rows = times.map(([backend, row]) => {
      const fastest = KEM_STEPS.map((step) => row[step].min);
      return [backend, ...[...fastest, fastest.reduce((a, b) => a + b)].map((time) => time.toFixed(1))];
    });
    report('chromium', { head, rows });
    return [`kemforge-mlkem in ${name}, main thread`, cell(await firstCallInChromium(browser, project))];
  } finally {
    await browser.close();
  }
}

async function firstCall(project: string, otherRows: string[][]): Promise<void> {
  const node = `Node ${process.versions.node}`;
  const rows = [
    [`kemforge-mlkem in ${node}`, cell(await firstCallInNode('kemforge-mlkem', project))],
    [`noble in ${node}`, cell(await firstCallInNode('@noble/post-quantum/ml-kem.js', packagePath()))],
  ];
  report('first-call', { head: ['From `import` to the first key', 'CPU ms'], rows: [...rows, ...otherRows] });
}

await inScratchFolder(async (project) => {
  const installedBytes = await installAlone(await packMlkem(project), project);
  if (only === 'first-call') return firstCall(project, []);
  const goals = await inNode(installedBytes);
  if (!only) {
    await firstCall(project, [await inChromium(project)]);
    await memory();
  }
  report('bars', goalTable(goals));
  if (goals.some(({ met }) => !met)) process.exitCode = 1;
});
if (publish) await publishSections(PAGE, sections);
