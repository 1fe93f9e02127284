/** A program of requests for a complete core, each judged against the model. */
import type { KemInterface } from '../../hw-gen/block.ts';
import { ALL_COMMANDS, type KemCommand, SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import type { Answer, SlotFlags } from '../packet-log.ts';
import { type FurtherCheck, PacketProgram, packetMismatch } from '../packet-program.ts';
import { type Random, pick, randomBytes } from '../random.ts';
import { STALL_PERCENTAGES } from '../script.ts';
import { KemModel } from './model.ts';
import type { Request } from './request.ts';

/** Writes requests, and may return a further check. */
export type Scenario = (program: KemProgram, random: Random) => FurtherCheck | void;

/** An abort takes effect within this many cycles. A command that ends sooner may end as it would have. */
const ABORT_CYCLES = 8;

const IGNORE_ABORT: readonly KemCommand[] = ['zeroize', 'slot_lock', 'slot_erase'];

const FLAG_PORTS: Record<keyof SlotFlags, string> = {
  filled: 'slot_filled',
  locked: 'slot_locked',
  singleUse: 'slot_single_use',
};

function labelOf({ command, set, slot, singleUse, check, sideload, interruption }: Request): string {
  const flags = Object.entries({ 'single use': singleUse, check, sideload }).flatMap(([name, isSet]) =>
    isSet ? name : [],
  );
  return [
    [set, command].join(' ').trim(),
    ...(slot === undefined ? [] : [`slot ${slot}`]),
    ...flags,
    ...(interruption ? [`then ${interruption.by}`] : []),
  ].join(', ');
}

export class KemProgram extends PacketProgram {
  readonly core: KemInterface;
  readonly #model: KemModel;

  /** It starts by emptying the slots, which an earlier case may have filled. */
  constructor(core: KemInterface, random: Random) {
    super(core.wordBytes, random);
    this.core = core;
    this.#model = new KemModel(core);
    if (core.keySlots > 0) this.run({ command: 'zeroize' });
  }

  /** The random stream stalls as often as the input does, and the sideload stream as the output does. */
  override stalls(input: number, output: number, seed?: number): void {
    super.stalls(input, output, seed);
    this.line(15, input, output);
  }

  randomStalls(): void {
    const any = (): number => pick(this.random, STALL_PERCENTAGES);
    super.stalls(any(), any());
    this.line(15, any(), any());
  }

  #offerRandom(bytes: Uint8Array): void {
    const words = bytes.length > 0 ? this.words(bytes) : [];
    this.line(14, words.length, ...words);
  }

  /** Returns the command's number. */
  run(request: Request): number {
    const {
      command,
      set,
      slot = 0,
      singleUse,
      check,
      sideload,
      input,
      random,
      randomDelay,
      fault,
      interruption,
    } = request;
    // The bench drops its random words at each done, and its input at an abort or a reset.
    if (random ?? interruption) this.drain();
    // Spare words show a core that draws too many.
    const offered =
      random && (fault === 'random' ? random : Buffer.concat([random, randomBytes(this.random, SEED_BYTES)]));
    if (offered && !randomDelay) this.#offerRandom(offered);
    const setCode = set ? KEM_NAMES.indexOf(set) : KEM_NAMES.length;
    const number = this.send({
      label: labelOf(request),
      command: [
        ALL_COMMANDS.indexOf(command),
        setCode,
        slot,
        ...[singleUse, check, sideload].map((flag) => (flag ? 1 : 0)),
      ],
      input,
      judge: (answer) => this.#judge(request, answer),
    });
    if (offered && randomDelay) {
      this.idle(randomDelay);
      this.#offerRandom(offered);
    }
    if (interruption) {
      this.waitUntil(interruption.at);
      this[interruption.by]();
    }
    return number;
  }

  #judge(request: Request, answer: Answer): string | undefined {
    const { status, abortAt, doneAt, randomWords, slots } = answer;
    const expected = this.#model.predict(request);
    this.#model.apply(request, status);
    if (answer.wasReset) this.#model.clear();

    const isAborted =
      abortAt !== undefined &&
      !IGNORE_ABORT.includes(request.command) &&
      (status === 'aborted' || doneAt! > abortAt + ABORT_CYCLES);
    const isCutOff = isAborted || doneAt === undefined;
    const beats = [...answer.output, ...answer.sideload];
    if (isAborted && beats.some(({ cycle }) => cycle > abortAt + ABORT_CYCLES)) return 'the output went on after abort';
    if (!isCutOff && status !== 'ok' && beats.length > 0) return `the status is ${status}, and yet it gave output`;
    const wrongFlag = (Object.keys(FLAG_PORTS) as (keyof SlotFlags)[]).find(
      (flag) => slots![flag] !== this.#model.flags[flag],
    );
    if (wrongFlag) {
      const [actual, due] = [slots!, this.#model.flags].map((flags) => flags[wrongFlag].toString(2));
      return `after status ${status}, ${FLAG_PORTS[wrongFlag]} is 0b${actual}, expected 0b${due}`;
    }
    const dueStatus = isAborted ? 'aborted' : expected.status;
    if (doneAt !== undefined && status !== dueStatus) return `the status is ${status}, expected ${dueStatus}`;
    const drawn = randomWords * this.wordBytes;
    if (status === 'ok' ? drawn !== expected.randomBytes : drawn > expected.randomBytes)
      return `it drew ${drawn} random bytes, expected ${expected.randomBytes}`;
    return (
      packetMismatch(
        'out',
        answer.output,
        { bytes: expected.output, anyBytes: request.anyBytes, isCutOff },
        this.wordBytes,
      ) ?? packetMismatch('sideload', answer.sideload, { bytes: expected.sideload, isCutOff }, this.wordBytes)
    );
  }
}
