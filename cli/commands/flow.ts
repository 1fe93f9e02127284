import { relative } from 'node:path';
import type { Command } from 'commander';
import { findTarget } from '../../fpga/targets.ts';
import { DEFAULT_DESIGN } from '../../hw-gen/presets.ts';
import { measurementText, verificationText } from '../hardware-text.ts';
import { printResult } from '../output.ts';
import { handshakeSummary } from './handshake.ts';
import {
  configOption,
  designArgument,
  destinationOf,
  jsonOption,
  seedsOption,
  targetOption,
  timeoutOption,
} from './options.ts';
import { type PnrOptions, measureDesign } from './pnr.ts';
import { verifyDesign } from './verify.ts';

async function flow(name: string | undefined, options: PnrOptions): Promise<void> {
  const { coreFor, findDesign } = await import('../../flow/design.ts');
  const { writeCore } = await import('../../flow/write-core.ts');
  const { runHandshake } = await import('../../src/network/exchange.ts');
  const { workspacePath } = await import('../../tools/workspace.ts');
  const design = await findDesign(name, options.config);
  const target = findTarget(options.target);
  const core = coreFor(design, target);
  const folder = relative('.', workspacePath('rtl', `${design.name}-${target.name}`));
  await writeCore(destinationOf({}, folder), core);

  const [pnr, verify] = await Promise.all([
    measureDesign(name, options),
    verifyDesign(name, { config: options.config, family: target.family, sim: 'icarus' }),
  ]);
  const handshake = await runHandshake();
  printResult({ design: design.name, folder, verify, pnr, handshake }, options.json, () =>
    [
      `${design.name}: module ${core.top} in ${folder}`,
      verificationText(verify),
      measurementText(pnr),
      handshakeSummary(handshake),
    ].join('\n\n'),
  );
}

export function register(program: Command): void {
  program
    .command('flow')
    .description('generate, verify, place and route one design, then run one handshake')
    .addArgument(designArgument(DEFAULT_DESIGN))
    .addOption(configOption())
    .addOption(targetOption())
    .addOption(seedsOption(1))
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .action(flow);
}
