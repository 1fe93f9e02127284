/** Bitstreams, and what hardware did in a handshake, as text for people. */
import type { Bitstream } from '../flow/bitstream.ts';
import type { HardwareReport } from './backend.ts';
import { count, measurementText } from './hardware-text.ts';
import { commandLine, quoted } from '../tools/invocation.ts';
import { table } from './output.ts';

export function bitstreamText(result: Bitstream): string {
  const { board, clockMHz, baud, load } = result;
  return [
    measurementText(result),
    `It meets the clock of ${clockMHz} MHz on ${board}, with the UART and its buffer. To load it and try it:`,
    `  ${load.map(quoted).join(' ')}`,
    `  ${commandLine(['handshake', '--backend', 'serial', '--baud', `${baud}`, '--device', 'PORT'])}`,
  ].join('\n');
}

function hardwareText({ backend, name, side, clock, operations }: HardwareReport): string {
  const rows = operations.map(({ set, operation, slot, cycles, microseconds }) => [
    `${set} ${operation}${slot === undefined ? '' : `, slot ${slot}`}`,
    count(cycles),
    ...(microseconds === undefined ? [] : [count(microseconds)]),
  ]);
  const [where, method] =
    backend === 'serial'
      ? [
          `on the board at ${name}`,
          `The board counted the cycles; µs are at its clock of ${clock!.mhz} MHz, without the UART's time.`,
        ]
      : [
          `in ${name} under Verilator`,
          clock
            ? `Cycles are simulated; µs are at ${clock.mhz} MHz, its routed clock on ${clock.target}.`
            : `Cycles are simulated. This design has no published clock: "${commandLine(['pnr'])}" measures one.`,
        ];
  const head = ['Operation', 'Cycles', ...(clock ? ['µs'] : [])];
  return [`ML-KEM ran ${where} on the ${side} side, and in software on the other.`, table(head, rows), method].join(
    '\n',
  );
}

export function withHardwareText<Report>(
  asText: (report: Report) => string,
): (report: Report & { hardware?: HardwareReport }) => string {
  return (report) => [asText(report), ...(report.hardware ? [hardwareText(report.hardware)] : [])].join('\n');
}
