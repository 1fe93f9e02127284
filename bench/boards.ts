/** Builds the shipped boards' bitstreams, and gives their figures. */
import { Command } from 'commander';
import { progress } from '../cli/output.ts';
import { buildBitstream } from '../flow/bitstream.ts';
import { findDesign } from '../flow/design.ts';
import { readBoard } from '../fpga/boards.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { DEFAULT_KEM } from '../hw-gen/presets.ts';
import { workspacePath } from '../tools/workspace.ts';
import { publishSections } from './publish.ts';

const PAGE = 'docs/boards.md';
const HEAD = [
  '`--board`',
  'Design',
  'Target',
  'PLL, MHz',
  'Routed MHz',
  'Logic',
  'FF',
  'DSP',
  'RAMs',
  '`openFPGALoader -b`',
  'Tools',
];

const command = new Command('npm run bench:boards --')
  .argument('[builds...]', 'each BOARD or DESIGN@BOARD', ['icebreaker', 'ulx3s'])
  .option('--publish', `rewrite the table of ${PAGE} with these builds`)
  .parse();

const rows = [];
for (const build of command.processedArgs[0] as string[]) {
  const [boardName, designName] = build.split('@').toReversed();
  const [board, design] = [await readBoard(boardName!), await findDesign(designName, undefined, DEFAULT_KEM)];
  const out = { folder: workspacePath('boards', board.name), onConflict: 'set aside' } as const;
  const result = await buildBitstream(design, board, { out, seeds: 3, timeoutSeconds: 3600, progress });
  const { luts, ffs, dsps, brams, tools } = result;
  rows.push([
    `\`${board.name}\``,
    `\`${design.name}\``,
    result.target,
    `${board.oscillatorMHz} → ${result.clockMHz}`,
    result.fmaxMHz.toFixed(1),
    ...[luts, ffs, dsps, brams].map((count) => count.toLocaleString('en')),
    `\`${board.loader}\``,
    `Yosys ${tools['yosys']}, nextpnr ${tools['nextpnr']}`,
  ]);
}
const table = markdownTable(HEAD, rows);
console.log(table);
if (command.opts()['publish']) await publishSections(PAGE, { bitstreams: table });
