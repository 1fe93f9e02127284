/** Times the drivers on the simulated CPU, and checks their bars. */
import { Command } from 'commander';
import { progress } from '../cli/output.ts';
import { type SocOptions, type SocResult, runSoc } from '../flow/soc.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { generate } from '../hw-gen/generate.ts';
import { publishSections } from './publish.ts';

const PAGE = 'docs/soc.md';

interface Column {
  readonly design: string;
  readonly options?: SocOptions;
  /** The most cycles that each of these variations may take. */
  readonly bars?: Partial<Record<Variation, number>>;
}

/** The first is the method's own setting, and each of the others changes one thing. */
const VARIATIONS = {
  'by the method': {},
  '`-Os`': { optimize: 's' },
  '`--bus axil`': { bus: 'axil' },
  '`--unaligned`': { unaligned: true },
  '`--set ML-KEM-512`': { set: 'ML-KEM-512' },
  '`--set ML-KEM-1024`': { set: 'ML-KEM-1024' },
} satisfies Record<string, SocOptions>;
type Variation = keyof typeof VARIATIONS;

const atBothLevels = (bar: number): Column['bars'] => ({ 'by the method': bar, '`-Os`': bar });

const COLUMNS: readonly Column[] = [
  { design: 'mlkem-vault', bars: { 'by the method': 13_000 } },
  { design: 'mlkem-vault', options: { calls: 'plain' } },
  { design: 'mlkem-fast', options: { calls: 'plain' }, bars: atBothLevels(70_000) },
  { design: 'mlkem-small', options: { calls: 'plain' }, bars: atBothLevels(250_000) },
  { design: 'ntt-4' },
];

const count = (cycles: number): string => cycles.toLocaleString('en');
const titleOf = ({ design, options }: Column): string => `\`${design}\`${options?.calls ? `, ${options.calls}` : ''}`;

async function measure(column: Column): Promise<(SocResult | undefined)[]> {
  const core = generate(column.design);
  const results: (SocResult | undefined)[] = [];
  for (const [variation, options] of Object.entries<SocOptions>(VARIATIONS)) {
    const applies = !options.set || core.interface.kind === 'kem';
    const result = applies ? await runSoc(core, { ...column.options, ...options }, progress) : undefined;
    results.push(result);
    if (!result) continue;
    const bar = column.bars?.[variation as Variation];
    const missed = bar !== undefined && result.totalCycles > bar;
    const verdict = bar === undefined ? '' : `; ${missed ? 'MISSED' : 'met'}: at most ${count(bar)}`;
    console.log(`${titleOf(column)}, ${variation}: ${count(result.totalCycles)}${verdict}`.replaceAll('`', ''));
    if (missed) process.exitCode = 1;
  }
  return results;
}

function sections(results: readonly (SocResult | undefined)[][]): Record<string, string> {
  const steps = results.map(([usual], i) => [
    titleOf(COLUMNS[i]!),
    Object.entries(usual!.cycles)
      .map(([step, cycles]) => `${step} ${count(cycles)}`)
      .join(', '),
    `**${count(usual!.totalCycles)}**`,
  ]);
  const variations = Object.keys(VARIATIONS).map((name, row) => [
    name,
    ...results.map((column) => (column[row] ? count(column[row].totalCycles) : '')),
  ]);
  const tools = Object.entries(results[0]![0]!.tools).map((tool) => tool.join(' '));
  return {
    steps: markdownTable(['Design', 'Steps', 'CPU cycles'], steps),
    variations: markdownTable(['With', ...COLUMNS.map(titleOf)], variations.slice(1)),
    tools: `The tools were ${tools.join(', ')}.`,
  };
}

const command = new Command('npm run bench:soc --').option('--publish', `rewrite the tables of ${PAGE}`).parse();
const results = await Promise.all(COLUMNS.map(measure));
if (command.opts()['publish']) await publishSections(PAGE, sections(results));
