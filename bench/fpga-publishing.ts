/** What the benchmarks of routed figures and of synthesis counts share: their arguments, and their stored results. */
import { Command } from 'commander';
import { readText, writeAtomically } from '../src/files.ts';

export const PAGE = 'docs/results.md';

/** One row of a table. */
export interface Entry {
  readonly design: string;
  readonly target?: string;
  readonly bus?: string;
}

export function labelOf({ design, bus }: Entry): string {
  return `**${design}**${bus ? ` with ${bus}` : ''}`;
}

/** The entries that the command line names. */
export function parseArguments<Each extends Entry>(
  script: string,
  data: string,
  entries: readonly Each[],
): { chosen: Each[]; publish: boolean } {
  const command = new Command(`npm run ${script} --`)
    .argument('[designs...]', `each a design${entries[0]!.target ? ', or DESIGN@TARGET' : ''} (default: all)`)
    .option('--publish', `rewrite ${data} and its tables in ${PAGE}`)
    .parse();
  const names = command.args;
  const isNamed = ({ design, target }: Entry, name: string): boolean => [design, `${design}@${target}`].includes(name);
  const unknown = names.find((name) => !entries.some((entry) => isNamed(entry, name)));
  if (unknown) command.error(`error: "${unknown}" is not among the published designs`, { exitCode: 2 });
  return {
    chosen: entries.filter((entry) => names.length === 0 || names.some((name) => isNamed(entry, name))),
    publish: command.opts()['publish'] === true,
  };
}

/** Stores `fresh` in the file `data`, beside its older results for the other entries. Returns all that it then holds. */
export async function storeResults<Result extends Entry>(
  data: string,
  entries: readonly Entry[],
  fresh: readonly Result[],
): Promise<Result[]> {
  const { results: old } = JSON.parse(await readText(data)) as { results: Result[] };
  const keyOf = ({ design, target, bus }: Entry): string => [design, target, bus].join();
  const results = entries.flatMap((entry) => [...fresh, ...old].find((each) => keyOf(each) === keyOf(entry)) ?? []);
  await writeAtomically(data, `${JSON.stringify({ version: 1, results }, null, 1)}\n`);
  return results;
}
