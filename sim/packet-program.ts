/** A program for the packet bench, which knows the answer to each command and so can judge its own log. */
import type { StateElement } from '../hw-gen/hdl/state.ts';
import { type Answer, type Beat, type PacketLog, parsePacketLog } from './packet-log.ts';
import { type Random, randomBytes } from './random.ts';
import { Script } from './script.ts';
import type { Trial, Verdict } from './suite.ts';

/** The bench's input queue, in beats. It holds two packets. */
export const QUEUE_BEATS = 1 << 17;

export const maxInputBytes = (wordBytes: number): number => (QUEUE_BEATS / 2) * wordBytes;

export interface Exchange {
  /** For messages. */
  readonly label: string;
  readonly command: readonly number[];
  readonly input?: Uint8Array;
  /** Says what is wrong with the answer. Exchanges are judged in their order. */
  readonly judge: (answer: Answer) => string | undefined;
}

/** A further check of a log whose answers are all correct. */
export type FurtherCheck = (log: PacketLog) => Verdict;

export class PacketProgram extends Script {
  readonly wordBytes: number;
  readonly #exchanges: Exchange[] = [];

  constructor(wordBytes: number, random: Random) {
    super(random, false);
    this.wordBytes = wordBytes;
  }

  /** In hex. The last is filled up with random bytes. */
  protected words(bytes: Uint8Array): string[] {
    const { wordBytes } = this;
    const spare = Math.max(1, Math.ceil(bytes.length / wordBytes)) * wordBytes - bytes.length;
    const digits = Buffer.concat([bytes, randomBytes(this.random, spare)])
      .reverse()
      .toString('hex');
    return digits.match(new RegExp(`.{${2 * wordBytes}}`, 'g'))!.reverse();
  }

  /** The input is queued at once, and so is offered while earlier commands still run. Returns the command's number. */
  send(exchange: Exchange): number {
    const { command, input } = exchange;
    if (input) {
      const words = this.words(input);
      const bytesInLast = input.length - (words.length - 1) * this.wordBytes;
      this.line(7, words.length, 2 ** bytesInLast - 1, words.join(' '));
    }
    this.offer(...command);
    return this.#exchanges.push(exchange) - 1;
  }

  /** Logs every register and RAM word, once the core is ready for a command. */
  snapshot(): void {
    this.settle();
    this.line(8);
  }

  #mismatch(answers: readonly Answer[]): string | undefined {
    for (const [i, { label, judge }] of this.#exchanges.entries()) {
      const answer = answers[i];
      const fault = answer && (answer.doneAt !== undefined || answer.wasReset) ? judge(answer) : 'it did not end';
      if (fault) return `command ${i + 1} (${label}): ${fault}`;
    }
    return undefined;
  }

  finish(further: FurtherCheck | void): Trial {
    this.settle();
    const judge = (text: string): Verdict => {
      const log = parsePacketLog(text);
      const failure = this.#mismatch(log.answers);
      return failure ? { failure } : (further?.(log) ?? {});
    };
    return { script: this.script, judge };
  }
}

export interface ExpectedPacket {
  readonly bytes: Uint8Array;
  /** Whether only the length is known. */
  readonly anyBytes?: boolean;
  /** Whether it may stop early. */
  readonly isCutOff?: boolean;
}

/** The first thing that is wrong with the beats of the stream `port`. */
export function packetMismatch(
  port: string,
  beats: readonly Beat[],
  { bytes, anyBytes, isCutOff }: ExpectedPacket,
  wordBytes: number,
): string | undefined {
  const due = Math.ceil(bytes.length / wordBytes);
  if (isCutOff ? beats.length > due : beats.length !== due)
    return `the ${port} stream gave ${beats.length} beats, expected ${due}`;
  if (beats.some(({ isLast }, i) => isLast !== (i === due - 1)))
    return `${port}_last does not mark the last beat alone`;
  const actual = Buffer.concat(beats.map((beat) => beat.bytes)).subarray(0, bytes.length);
  const at = anyBytes ? -1 : actual.findIndex((byte, i) => byte !== bytes[i]);
  return at < 0 ? undefined : `${port === 'out' ? '' : `${port} `}byte ${at} is ${actual[at]}, expected ${bytes[at]}`;
}

/** The bench's settings and nets for a core without key slots. */
export const NO_KEY_PORTS = {
  settings: { STATUS_BITS: 3, SLOT_FLAGS: 1 },
  tieOff:
    'assign {random_ready, sideload_valid, sideload_last, sideload_data, slot_filled, slot_locked, slot_single_use} = 0;\n',
} as const;

export function logStateTask(elements: readonly StateElement[]): string {
  const lines = elements.map(({ path, depth }) =>
    depth === undefined
      ? `$fdisplay(log, "state ${path} %h", ${path});`
      : `for (i = 0; i < ${depth}; i = i + 1) $fdisplay(log, "state ${path}[%0d] %h", i, ${path}[i]);`,
  );
  return `task log_state;\nbegin\n\`ifndef NETLIST\n${lines.join('\n')}\n\`endif\nend\nendtask\n`;
}
