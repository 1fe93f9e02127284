/** A sweep's files: the plot, all figures, and each target's answer. */
import { type Destination, prepareOutput, writeOutput } from '../../tools/output-folder.ts';
import { paretoChart } from './chart.ts';
import { type Findings, PLOT_FILE, answerFile } from './findings.ts';

const DATA_FILE = 'sweep.json';
const OWNER = 'the sweep';
/** Each answer has an owner of its own, so that a sweep leaves the answers for other targets alone. */
const answerOwner = (target: string): string => `the answer for ${target}`;

const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export async function prepareFindings(destination: Destination, targets: readonly string[]): Promise<void> {
  await prepareOutput(destination, OWNER, [PLOT_FILE, DATA_FILE]);
  for (const target of targets) await prepareOutput(destination, answerOwner(target), [answerFile(target)]);
}

/** An answer that earlier limits left is removed if there is none now, since it would no longer be true. */
export async function writeFindings(destination: Destination, findings: Findings): Promise<void> {
  const files = { [PLOT_FILE]: await paretoChart(findings), [DATA_FILE]: jsonText(findings) };
  await writeOutput(destination, { owner: OWNER, files });
  for (const { target, points, answer } of findings.targets) {
    const config = points.find(({ id }) => id === answer?.id)?.config;
    const answers = config ? { [answerFile(target)]: jsonText(config) } : {};
    await writeOutput(destination, { owner: answerOwner(target), files: answers });
  }
}
