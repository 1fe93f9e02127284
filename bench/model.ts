/** Runs the examples of docs/model.md, and checks the model's speed: npm run bench:model */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { progress } from '../cli/output.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { figure } from '../src/evaluation/claims.ts';
import { writeAtomically } from '../src/files.ts';
import { describeMachine } from '../study/machine.ts';
import { runModel } from '../study/model/model.ts';
import { SUMMARY_HEAD, summaryRows } from '../study/model/summary.ts';
import { handshakeName } from '../study/text.ts';
import { inScratchFolder } from '../tools/workspace.ts';
import { benchCommand, showFigures } from './publish.ts';

const PAGE = 'docs/model.md';
const BAR_SECONDS = 60;

/** Of this process and its children that have ended: four fields of Linux's account, in hundredths. */
async function cpuSeconds(): Promise<number> {
  const fields = (await readFile('/proc/self/stat', 'latin1')).split(') ')[1]!.split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) / 100, 0);
}

const { publish } = benchCommand('model', PAGE).parse().opts<{ publish?: boolean }>();

await inScratchFolder(async (folder) => {
  const kems = await runModel(
    { scenarios: 'docs/examples/kems.json', module: ['docs/examples/kems.js'] },
    { folder },
    progress,
  );
  const costRows = Object.entries(kems.costs).map(([kem, { cells, clientUs, answerUs }]) => [
    handshakeName(kem),
    `${cells.extend2}, ${cells.extended2}`,
    figure(clientUs),
    figure(answerUs),
  ]);
  const costs = markdownTable(['Handshake', 'Cells: EXTEND2, EXTENDED2', 'Client, µs', 'New hop, µs'], costRows);

  const [start, cpuBefore] = [performance.now(), await cpuSeconds()];
  const { points } = await runModel({ scenarios: 'docs/examples/sweep.json' }, { folder }, progress);
  const [seconds, cpu] = [(performance.now() - start) / 1000, (await cpuSeconds()) - cpuBefore];
  await showFigures(publish, PAGE, {
    kems: `${costs}\n\n${markdownTable(SUMMARY_HEAD, summaryRows(kems.points))}`,
    speed:
      `The sweep above, ${points.length} points of ${figure(points[0]!.scenario.builds)} builds with each of two handshakes, took ${seconds.toFixed(0)} s ` +
      `(bar: ${BAR_SECONDS} s), and ${cpu.toFixed(0)} s of CPU time, on ${describeMachine()}.`,
  });
  if (publish) await writeAtomically('docs/regimes.svg', await readFile(join(folder, 'regimes.svg')));
  if (seconds > BAR_SECONDS) process.exitCode = 1;
});
