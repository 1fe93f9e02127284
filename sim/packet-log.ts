/** Reads the log of sim/verilog/packet_bench.v. */
import { STATUS_NAMES, type Status } from '../hw-gen/mlkem/interface.ts';

export interface Beat {
  readonly cycle: number;
  readonly bytes: Buffer;
  readonly isLast: boolean;
}

/** A bit for each slot. */
export type SlotFlags = Record<'filled' | 'locked' | 'singleUse', number>;

/** What came of a command. The numbers that end in At are cycles of the case. */
export interface Answer {
  readonly takenAt: number;
  /** The first beat of its input. */
  inputAt?: number;
  abortAt?: number;
  doneAt?: number;
  /** The first `cmd_ready` after its `done`. */
  readyAt?: number;
  /** Absent if the command did not end. */
  status?: Status;
  /** Whether a reset came before the next command. */
  wasReset: boolean;
  readonly output: Beat[];
  readonly sideload: Beat[];
  randomWords: number;
  /** As they were before the next command. */
  slots?: SlotFlags;
}

export interface PacketLog {
  readonly answers: readonly Answer[];
  /** Each is a line "NAME VALUE" for every register and RAM word. */
  readonly snapshots: readonly (readonly string[])[];
}

export function parsePacketLog(log: string): PacketLog {
  const [answers, snapshots] = [[] as Answer[], [] as string[][]];
  /** Commands before this one have ended. */
  let oldest = 0;
  let inputAt: number | undefined;
  for (const line of log.split('\n')) {
    if (line.startsWith('state ')) {
      snapshots.at(-1)!.push(line.slice('state '.length));
      continue;
    }
    const [event, ...words] = line.split(' ');
    const [cycle = 0, ...numbers] = words.map(Number);
    const [running, ended] = [answers[oldest], answers[oldest - 1]];
    if (event === 'command')
      answers.push({ takenAt: cycle, wasReset: false, output: [], sideload: [], randomWords: 0 });
    else if (event === 'first') inputAt = cycle;
    else if (event === 'snapshot') snapshots.push([]);
    else if (event === 'drawn' && (running ?? ended)) (running ?? ended)!.randomWords++;
    else if (event === 'abort' && running) running.abortAt = cycle;
    else if (event === 'beat' || event === 'sideload') {
      running!.inputAt ??= inputAt;
      const beat = { cycle, bytes: Buffer.from(words[1]!, 'hex').reverse(), isLast: words[2] === '1' };
      running![event === 'beat' ? 'output' : 'sideload'].push(beat);
    } else if (event === 'done') {
      Object.assign(running!, { doneAt: cycle, status: STATUS_NAMES[numbers[0]!] });
      oldest++;
    } else if (event === 'reset') {
      for (const answer of answers.slice(Math.min(oldest, answers.length - 1))) answer.wasReset = true;
      oldest = answers.length;
    } else if (event === 'ready' && ended) {
      if (!ended.wasReset) ended.readyAt = cycle;
      ended.slots = { filled: numbers[0]!, locked: numbers[1]!, singleUse: numbers[2]! };
    }
  }
  return { answers, snapshots };
}

/** From the first input beat to the last output beat, both counted. */
export function packetCycles({ inputAt, output }: Answer): number {
  return output.at(-1)!.cycle - inputAt! + 1;
}
