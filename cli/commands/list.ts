import type { Command } from 'commander';
import { TARGETS } from '../../fpga/targets.ts';
import { PRESETS } from '../../hw-gen/presets.ts';
import { FAMILIES } from '../../hw-gen/tech/technologies.ts';
import { printResult, table } from '../output.ts';
import { jsonOption } from './options.ts';

export function register(program: Command): void {
  program
    .command('list')
    .description('list the designs, families and targets')
    .addOption(jsonOption())
    .action(({ json }: { json?: boolean }) => {
      const result = { designs: PRESETS, families: FAMILIES, targets: TARGETS.map(({ name }) => name) };
      printResult(result, json, ({ designs, families, targets }) =>
        [
          table(
            ['Design', 'Configuration'],
            Object.entries(designs).map(([name, config]) => [name, JSON.stringify(config)]),
          ),
          `Families: ${families.join(', ')}`,
          `Targets: ${targets.join(', ')}`,
        ].join('\n'),
      );
    });
}
