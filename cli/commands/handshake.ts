import { type Command, Option } from 'commander';
import type { HandshakeName } from '../../src/handshake/index.ts';
import type { HandshakeReport } from '../../src/network/exchange.ts';
import { kemOption } from '../arguments.ts';
import { type BackendOptions, addBackendOptions, sideOption, withBackend } from '../backend.ts';
import { withHardwareText } from '../board-text.ts';
import { printResult, table } from '../output.ts';

const ROUTES = {
  extend2: 'EXTEND2    client → last hop',
  create2: 'CREATE2    last hop → new hop',
  created2: 'CREATED2   new hop → last hop',
  extended2: 'EXTENDED2  last hop → client',
};

export const describeKem = (kem: HandshakeName): string => (kem === 'none' ? 'ntor v3' : `ntor v3 + ${kem}`);

export const padOption = (): Option => new Option('--pad', 'give every handshake the size of the largest');

export function handshakeSummary({ kem, bytes, cells }: HandshakeReport): string {
  return [
    `Handshake ${describeKem(kem)}: both sides derived the same keys.`,
    `  request ${String(bytes.request).padStart(4)} bytes; cells: ${cells.create2} as CREATE2, ${cells.extend2} as EXTEND2`,
    `  reply   ${String(bytes.reply).padStart(4)} bytes; cells: ${cells.created2} as CREATED2, ${cells.extended2} as EXTENDED2`,
  ].join('\n');
}

function cellByCell(report: HandshakeReport): string {
  const rows = report.trace.map(({ message, command, fields }, index) => [
    message === report.trace[index - 1]?.message ? '' : ROUTES[message],
    command,
    Object.entries(fields)
      .map((field) => field.join(' '))
      .join(', '),
  ]);
  return `${table(['Message', 'Cell', 'Contents, in bytes'], rows)}\n${handshakeSummary(report)}`;
}

export function register(program: Command): void {
  const command = program
    .command('handshake')
    .description('run one circuit handshake and show it cell by cell')
    .addOption(kemOption('--kem <name>', '"none" gives plain ntor v3', ['none']).default('ML-KEM-768'))
    .addOption(padOption())
    .option('--json', 'print one JSON object');
  addBackendOptions(command)
    .addOption(sideOption('relay'))
    .action(async (options: BackendOptions & { kem: HandshakeName; pad?: boolean; json?: boolean }) => {
      const { runHandshake } = await import('../../src/network/exchange.ts');
      const { kem, pad } = options;
      const report = await withBackend(options, ({ client, relay }) =>
        runHandshake(kem === 'none' ? { kem: null, pad } : { kem: client[kem], relayKem: relay[kem], pad }),
      );
      printResult(report, options.json, withHardwareText(cellByCell));
    });
}
