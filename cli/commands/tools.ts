import type { Command } from 'commander';
import { UsageError } from '../../src/errors.ts';
import type { ToolName } from '../../tools/toolchain.ts';
import { commandLine } from '../invocation.ts';
import { printResult, progress, table } from '../output.ts';
import { jsonOption } from './options.ts';

async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { installLines } = await import('../../tools/install.ts');
  const { TOOLS, TOOL_NAMES, searchFor } = await import('../../tools/toolchain.ts');
  const tools = await Promise.all(
    TOOL_NAMES.map(async (name) => {
      const { tool, passedOver } = await searchFor(name);
      return { name, purpose: TOOLS[name].purpose, version: tool?.version, origin: tool?.origin, note: passedOver };
    }),
  );
  const missing = tools.filter(({ version }) => !version).map(({ name }) => name);
  const install: Record<string, string> =
    missing.length > 0 ? { Debian: commandLine(['setup', ...missing]), ...installLines(missing) } : {};
  printResult({ tools, missing, install }, json, () =>
    [
      table(
        ['Tool', 'For', 'Version', 'From'],
        tools.map(({ name, purpose, version, origin }) => [name, purpose, version ?? 'missing', origin ?? '']),
      ),
      ...tools.flatMap(({ name, note }) => (note ? [`${name}: ${note}`] : [])),
      missing.length > 0 ? `To install ${missing.join(', ')}:` : 'Everything is here.',
      ...Object.entries(install).map(([system, line]) => `  ${system}: ${line}`),
    ].join('\n'),
  );
  if (missing.length > 0) process.exitCode = 2;
}

async function setup(names: string[]): Promise<void> {
  const { install } = await import('../../tools/install.ts');
  const { TOOL_NAMES } = await import('../../tools/toolchain.ts');
  const unknown = names.find((name) => !TOOL_NAMES.includes(name as ToolName));
  if (unknown) throw new UsageError(`there is no tool "${unknown}": choose from ${TOOL_NAMES.join(', ')}`);
  await install(names.length > 0 ? (names as ToolName[]) : TOOL_NAMES, progress);
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('say which tools were found, and how to install the rest')
    .addOption(jsonOption())
    .action(doctor);
  program
    .command('setup')
    .description('on Debian, install the tools that are missing')
    .argument('[tools...]', 'default: all')
    .action(setup);
}
