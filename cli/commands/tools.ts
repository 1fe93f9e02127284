import type { Command } from 'commander';
import { UsageError } from '../../src/errors.ts';
import { commandLine } from '../../tools/invocation.ts';
import { printResult, progress, table } from '../output.ts';
import { jsonOption } from './options.ts';

type Row = Record<'name' | 'purpose', string> & Record<'version' | 'origin' | 'note', string | undefined>;

/** Only `soc` needs these, so `doctor` succeeds without them. */
async function socToolRows(): Promise<Row[]> {
  const { SOC_TOOLS, SOC_TOOL_NAMES, searchForSocTool } = await import('../../tools/soc-tools.ts');
  return Promise.all(
    SOC_TOOL_NAMES.map(async (name) => {
      const { tool, cure } = await searchForSocTool(name);
      return { name, purpose: SOC_TOOLS[name].purpose, version: tool?.version, origin: tool?.origin, note: cure };
    }),
  );
}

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
  const forSoc = await socToolRows();
  const rows = [...tools, ...forSoc];
  const install: Record<string, string> =
    missing.length > 0 ? { Debian: commandLine(['setup', ...missing]), ...installLines(missing) } : {};
  printResult({ tools: rows, missing, install }, json, () =>
    [
      table(
        ['Tool', 'For', 'Version', 'From'],
        rows.map(({ name, purpose, version, origin }) => [name, purpose, version ?? 'missing', origin ?? '']),
      ),
      ...rows.flatMap(({ name, note }) => (note ? [`${name}: ${note}`] : [])),
      missing.length > 0
        ? `To install ${missing.join(', ')}:`
        : `Everything ${forSoc.every(({ version }) => version) ? '' : 'else '}is here.`,
      ...Object.entries(install).map(([system, line]) => `  ${system}: ${line}`),
    ].join('\n'),
  );
  if (missing.length > 0) process.exitCode = 2;
}

async function setup(names: string[]): Promise<void> {
  const { install } = await import('../../tools/install.ts');
  const { TOOL_NAMES } = await import('../../tools/toolchain.ts');
  const { SOC_TOOL_NAMES, installSocTool } = await import('../../tools/soc-tools.ts');
  const { isDebian } = await import('../../tools/debian.ts');
  const known: string[] = [...TOOL_NAMES, ...SOC_TOOL_NAMES];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new UsageError(`there is no tool "${unknown}": choose from ${known.join(', ')}`);
  const wanted = names.length > 0 ? names : isDebian() ? known : TOOL_NAMES;
  const isWanted = (name: string): boolean => wanted.some((each) => each === name);
  await install(TOOL_NAMES.filter(isWanted), progress);
  for (const name of SOC_TOOL_NAMES.filter(isWanted)) await installSocTool(name, progress);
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
