/** A program for the packet bench, which knows the answer to each command and so can judge its own log. */
import { times } from '../src/times.ts';
import type { StateElement } from '../hw-gen/hdl/state.ts';
import { STATUS_NAMES, type Status } from '../hw-gen/mlkem/interface.ts';
import { type Random, randomBytes } from './random.ts';
import { Script } from './script.ts';
import type { Case, Verdict } from './suite.ts';

/** The bench's input queue, in beats. It holds two packets. */
export const QUEUE_BEATS = 1 << 17;

export const maxInputBytes = (wordBytes: number): number => (QUEUE_BEATS / 2) * wordBytes;

export interface Exchange {
  /** For messages. */
  readonly label: string;
  readonly command: readonly number[];
  readonly input?: Uint8Array;
  readonly output?: Uint8Array;
  /** Whether only the output's length is known. */
  readonly anyBytes?: boolean;
  readonly status?: Status;
}

/** What came of a command. */
export interface Answer {
  readonly status: Status;
  readonly bytes: Buffer;
  /** For each beat, the cycles since the first beat of the input, both counted. */
  readonly cycles: readonly number[];
  readonly lasts: readonly boolean[];
}

/** The answers since the last reset. */
export function answersIn(log: string): Answer[] {
  const recent = log.slice(log.lastIndexOf('reset\n') + 1);
  const starts = [...recent.matchAll(/^first (\d+)$/gm)].map(([, cycle]) => Number(cycle));
  const pieces = recent.split(/^done (\d+)$/m);
  return times((pieces.length - 1) / 2, (i) => {
    const beats = [...pieces[2 * i]!.matchAll(/^beat (\d+) (\w+) (\d)$/gm)];
    const start = starts.findLast((cycle) => cycle < Number(beats[0]?.[1])) ?? 0;
    return {
      status: STATUS_NAMES[Number(pieces[2 * i + 1])]!,
      bytes: Buffer.from(
        beats
          .map(([, , data]) => data)
          .toReversed()
          .join(''),
        'hex',
      ).reverse(),
      cycles: beats.map(([, cycle]) => Number(cycle) - start + 1),
      lasts: beats.map(([, , , last]) => last === '1'),
    };
  });
}

export class PacketProgram extends Script {
  readonly wordBytes: number;
  #exchanges: Exchange[] = [];

  constructor(wordBytes: number, random: Random) {
    super(random, false);
    this.wordBytes = wordBytes;
  }

  /** Forgets the commands so far. */
  override reset(): void {
    super.reset();
    this.#exchanges = [];
  }

  /** The input is queued at once, and so is offered while earlier commands still run. Returns the command's number. */
  send(exchange: Exchange): number {
    const { wordBytes } = this;
    const { command, input } = exchange;
    if (input) {
      const beats = Math.max(1, Math.ceil(input.length / wordBytes));
      const spare = beats * wordBytes - input.length;
      const digits = Buffer.concat([input, randomBytes(this.random, spare)])
        .reverse()
        .toString('hex');
      const words = digits.match(new RegExp(`.{${2 * wordBytes}}`, 'g'))!.reverse();
      this.line(7, beats, 2 ** (wordBytes - spare) - 1, words.join(' '));
    }
    this.offer(...command);
    return this.#exchanges.push(exchange) - 1;
  }

  logState(): void {
    this.drain();
    this.line(8);
  }

  /** The first thing that is wrong. */
  mismatch(answers: readonly Answer[]): string | undefined {
    for (const [i, { label, output = new Uint8Array(), anyBytes, status = 'ok' }] of this.#exchanges.entries()) {
      const where = `command ${i + 1} (${label})`;
      const answer = answers[i];
      if (!answer) return `${where} did not end`;
      if (answer.status !== status) return `${where}: the status is ${answer.status}, expected ${status}`;
      const beats = Math.ceil(output.length / this.wordBytes);
      if (answer.lasts.length !== beats)
        return `${where}: the output has ${answer.lasts.length} beats, expected ${beats}`;
      if (answer.lasts.indexOf(true) !== beats - 1) return `${where}: out_last does not mark the last beat alone`;
      const at = anyBytes ? -1 : output.findIndex((byte, k) => byte !== answer.bytes[k]);
      if (at >= 0) return `${where}: byte ${at} is ${answer.bytes[at]}, expected ${output[at]}`;
    }
    return undefined;
  }
}

/** Writes commands, and may return a further check of answers that are all correct. */
export type PacketScenario = (
  program: PacketProgram,
  random: Random,
) => ((answers: Answer[], log: string) => Verdict) | void;

export function packetCase(name: string, wordBytes: number, scenario: PacketScenario, needs: Partial<Case> = {}): Case {
  const build: Case['build'] = (random) => {
    const program = new PacketProgram(wordBytes, random);
    const further = scenario(program, random);
    const judge = (log: string): Verdict => {
      const answers = answersIn(log);
      const failure = program.mismatch(answers);
      return failure ? { failure } : (further?.(answers, log) ?? {});
    };
    return { script: program.script, judge };
  };
  return { name, build, ...needs };
}

export function logStateTask(elements: readonly StateElement[]): string {
  const lines = elements.map(({ path, depth }) =>
    depth === undefined
      ? `$fdisplay(log, "state ${path} %h", ${path});`
      : `for (i = 0; i < ${depth}; i = i + 1) $fdisplay(log, "state ${path}[%0d] %h", i, ${path}[i]);`,
  );
  return `task log_state;\nbegin\n\`ifndef NETLIST\n${lines.join('\n')}\n\`endif\nend\nendtask\n`;
}
