/** The steps on byte strings: input, output, hashing and comparing. */
import { times } from '../../../src/times.ts';
import { HdlError } from '../../hdl/signal.ts';
import type { Mode } from '../../keccak/modes.ts';
import { Pool } from '../../machine/allocator.ts';
import type { Fields } from '../../machine/fields.ts';
import { type Part, Program, type Transfer, part } from '../../machine/program.ts';
import { type Event, Place } from '../../machine/step.ts';
import type { Port, Topology, Unit } from '../../machine/topology.ts';
import type { KemDescription, KemUnits } from '../descriptions.ts';
import type { Status } from '../interface.ts';
import type { Reader } from '../units/reader.ts';
import { AREAS, AREA_BLOCKS, type REGION_FIELDS } from '../units/store.ts';
import type { Writer } from '../units/writer.ts';
import { type Region, joined, twin } from './strings.ts';

/** The checks that a program can end with, each with the machine's flag that fails it. */
export const CHECKS = {
  modulus: 'unreduced',
  hash: 'different',
  inconsistent: 'different',
} as const satisfies Partial<Record<Status, string>>;
export type Check = keyof typeof CHECKS;

/** Some units of a step, and the links between them. */
export interface Chain {
  readonly parts: readonly Part[];
  readonly transfers: readonly Transfer[];
}

export interface OutputOptions {
  readonly port?: 'out' | 'sideload';
  /** The packet goes on in the next call. */
  readonly continued?: boolean;
  readonly twinIfDifferent?: boolean;
}

function spanOf({ name, area, start, blocks }: Region): Fields<typeof REGION_FIELDS> {
  return { block: { name, value: AREAS.indexOf(area) * AREA_BLOCKS + start }, extra_blocks: blocks - 1 };
}

export class ByteSteps<Situation> extends Program<KemUnits, Situation> {
  protected readonly description: KemDescription;
  readonly #pools = new Map<keyof KemUnits, Pool<Unit>>();
  readonly #store = times(2 * AREAS.length * AREA_BLOCKS, () => new Place());
  /** Stands for the input, the checks and the output, which keep their order. */
  readonly #outside = new Place();
  protected readonly flags: Record<(typeof CHECKS)[Check], Place> = { unreduced: new Place(), different: new Place() };

  constructor(description: KemDescription, topology: Topology<KemUnits>, situations: readonly Situation[]) {
    super(topology, situations);
    this.description = description;
  }

  /** The units of a group take turns. */
  protected take<Group extends keyof KemUnits>(group: Group): Unit<NonNullable<KemUnits[Group]>> {
    if (!this.#pools.has(group)) this.#pools.set(group, new Pool<Unit>(this.topology.group(group)));
    return this.#pools.get(group)!.take() as Unit<NonNullable<KemUnits[Group]>>;
  }

  #places({ area, bank, start, blocks }: Region): Place[] {
    const first = (bank * AREAS.length + AREAS.indexOf(area)) * AREA_BLOCKS + start;
    return this.#store.slice(first, first + blocks);
  }

  /** With no source, the region becomes zeros. */
  protected writing(region: Region, from?: Port, fields?: Fields<Writer['fields']>, alsoWrites: Place[] = []): Chain {
    const writer = this.take('writer');
    const write = this.topology.port('write', writer);
    const writes = [...this.#places(region), ...alsoWrites];
    return {
      parts: [part(writer, { ...spanOf(region), bank: region.bank ? 'second' : 'first', ...fields }, { writes })],
      transfers: [
        ...(from ? [[from, this.topology.port('in', writer)] as const] : []),
        ...write.peers.map((copy) => [write, copy] as const),
      ],
    };
  }

  protected reading(reader: Unit<Reader>, region: Region, action: Fields<Reader['fields']>['action']): Part {
    const regions = action === 'compare' || action === 'choose' ? [region, twin(region)] : [region];
    const reads = regions.flatMap((each) => this.#places(each));
    return part(reader, { ...spanOf(region), second: region.bank === 1, action }, { reads });
  }

  /** Each reader remembers its own comparisons, so one of them does all that depends on those. */
  get #comparer(): Unit<Reader> {
    return this.topology.group('reader')[0]!;
  }

  /** Fills a sponge, for a later step to drain. Without `blocks`, the output goes on until it is stopped. */
  protected absorb(mode: Mode, message: readonly Region[], suffix: readonly number[], blocks = 0): Event {
    const sponge = this.take('sponge');
    const reader = this.take(this.description.units.feeder ? 'feeder' : 'reader');
    const [first, second] = suffix;
    const step = this.add(
      `${mode}(${[...message.map(({ name }) => name), ...suffix].join(' ‖ ')})`,
      [
        part(sponge, { mode, blocks, suffix_bytes: suffix.length, first, second }),
        ...joined(message).map((region, i, { length }) =>
          this.reading(reader, region, i === length - 1 ? 'finish' : 'send'),
        ),
      ],
      [[this.topology.port('out', reader), this.topology.port('in', sponge)]],
    );
    return { step, unit: sponge };
  }

  #receive(port: 'in' | 'random', regions: readonly Region[]): void {
    joined(regions, this.description.burstBlocks).forEach((region, i, { length }) => {
      const ends_packet = port === 'in' && i === length - 1;
      const { parts, transfers } = this.writing(region, this.topology.port(port), { ends_packet }, [this.#outside]);
      this.add(port === 'in' ? 'input' : 'draw', parts, transfers);
    });
  }

  /** The one input packet. */
  input(...regions: Region[]): void {
    this.#receive('in', regions);
  }

  /** From the random port. */
  draw(...regions: Region[]): void {
    this.#receive('random', regions);
  }

  /** Nothing leaves before the input and the checks are complete. */
  output(regions: readonly Region[], { port = 'out', continued, twinIfDifferent }: OutputOptions = {}): void {
    const reader = this.#comparer;
    joined(regions, this.description.burstBlocks).forEach((region, i, { length }) => {
      const action = twinIfDifferent ? 'choose' : continued || i < length - 1 ? 'send' : 'finish';
      const sending = this.reading(reader, region, action);
      const uses = { reads: [...sending.reads!, this.flags.different], writes: [this.#outside] };
      this.add('output', [{ ...sending, ...uses }], [[this.topology.port('out', reader), this.topology.port(port)]]);
    });
  }

  /** `suffix` is up to two bytes that follow the message. The strings of `into` must be neighbours. */
  hash(mode: Mode, message: readonly Region[], suffix: readonly number[], into: readonly Region[]): void {
    const [digest, apart] = joined(into);
    if (apart) throw new HdlError(`${apart.name} does not follow ${digest!.name} in the store`);
    const absorbed = this.absorb(mode, message, suffix, digest!.blocks);
    const { parts, transfers } = this.writing(digest!, this.topology.port('out', absorbed.unit));
    this.add('digest', parts, transfers, absorbed);
  }

  /** Notes whether any byte of these strings differs from its twin's. */
  compare(...regions: Region[]): void {
    for (const region of regions) {
      this.add('compare', [{ ...this.reading(this.#comparer, region, 'compare'), writes: [this.flags.different] }]);
    }
  }

  /** Ends the command with this status if the steps so far have raised its flag. */
  check(status: Check): void {
    this.signal(`check_${status}`, { writes: [this.flags[CHECKS[status]], this.#outside] });
  }

  /** Overwrites with zeros a region of each bank, both from one address. Banks with a port each take one instruction. */
  clear(regions: readonly Region[]): void {
    const [first, second] = regions;
    if (!first || !second) return;
    const chains = this.description.store.singlePort
      ? [this.writing(first), this.writing(second)]
      : [this.writing(first, undefined, { bank: 'both' }, this.#places(second))];
    if (second.start !== first.start || second.blocks > first.blocks)
      throw new HdlError(`${second.name} does not lie behind ${first.name}`);
    for (const { parts, transfers } of chains) this.add('clear', parts, transfers);
  }
}
