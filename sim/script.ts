/** The lines of a script that sim/verilog/streams.vh reads. */
import type { Random } from './random.ts';

export const STALL_PERCENTAGES = [0, 10, 50, 75];

/** A share of a command's length, and some cycles more or less. */
export interface Moment {
  readonly share: number;
  readonly cycles: number;
}

/** A command's fields lie this many bits apart, the first one lowest. */
const FIELD_BITS = 4;

/** The bench's nets for a core's ports. `fields` are the command's ports and their widths. */
export function streamConnections(fields: Record<string, number>, ...others: string[]): Record<string, string> {
  const same = [
    'clk',
    'rst',
    'cmd_valid',
    'cmd_ready',
    'in_valid',
    'in_ready',
    'out_valid',
    'out_ready',
    'out_data',
    'out_last',
  ];
  return Object.fromEntries([
    ...[...same, ...others].map((port) => [port, port]),
    ...Object.entries(fields).map(([port, width], i) => [port, `command[${i * FIELD_BITS} +: ${width}]`]),
  ]) as Record<string, string>;
}

export class Script {
  protected readonly random: Random;
  readonly #lines: string[] = [];

  /** Without `reset`, it follows on from the case before, if there is one. */
  constructor(random: Random, reset: boolean) {
    this.random = random;
    this.stalls(0, 0);
    this.line(reset ? '4 1' : 9);
  }

  get script(): string {
    return `${this.#lines.join('\n')}\n5`;
  }

  protected line(...words: (string | number)[]): void {
    this.#lines.push(words.join(' '));
  }

  protected offer(...fields: number[]): void {
    this.line(
      2,
      fields.reduce((word, field, i) => word | (field << (i * FIELD_BITS)), 0),
    );
  }

  /** How often each stream stalls from here on, in percent. */
  stalls(input: number, output: number, seed = 1 + this.random(2 ** 30)): void {
    this.line(6, input, output, seed);
  }

  idle(cycles: number): void {
    if (cycles > 0) this.line(3, cycles);
  }

  /** Waits for the `done` of every command so far. */
  drain(): void {
    this.line(5);
  }

  /** Waits for that, and then for `cmd_ready`. */
  settle(): void {
    this.line(10);
  }

  /** Waits for the last command, and makes its length the measure of `waitUntil`. */
  rememberDuration(): void {
    this.drain();
    this.line(11);
  }

  /** Counts from the cycle after the last command was taken. */
  waitUntil({ share, cycles }: Moment): void {
    this.line(12, Math.round(1000 * share), cycles);
  }

  abort(): void {
    this.line(13);
    this.drain();
  }

  reset(): void {
    this.line(4, 1);
  }
}
