/**
 * The store holds every byte string. Each of its two banks has a work area and a key area. With key slots there is one
 * more key area for each slot, and the command decides which of them an instruction reaches.
 */
import type { Body } from '../../hdl/body.ts';
import { isAllOnes, next } from '../../hdl/logic.ts';
import { BIT, type Range, below, bits, range, widthOf } from '../../hdl/range.ts';
import { between, counter } from '../../hdl/sequential.ts';
import { type Signal, concat, mux } from '../../hdl/signal.ts';
import { type StreamType, streamType } from '../../hdl/stream.ts';
import { type Decoder, numberBelow } from '../../machine/fields.ts';
import type { Shape } from '../shape.ts';

export const AREAS = ['work', 'key'] as const;
export type Area = (typeof AREAS)[number];
export const AREA_BLOCKS = 64;
/** The key area of the commands that use no slot. Those of the slots follow it. */
export const UNSLOTTED_AREA: number = AREAS.indexOf('key');

export interface Store {
  readonly shape: Shape;
  readonly keySlots: number;
  /** One RAM with one port, or for each reader a copy of each bank, with a write port and a read port. */
  readonly singlePort: boolean;
}

export function keyAreas(keySlots: number): Range {
  return range(UNSLOTTED_AREA, UNSLOTTED_AREA + keySlots);
}

/** A power of two, or synthesis would build it from smaller RAMs and a multiplexer. */
export function bankWords({ shape, keySlots }: Store): number {
  return 2 ** widthOf(keyAreas(keySlots)) * AREA_BLOCKS * shape.blockWords;
}

export function storeInputs({ keySlots }: Store): Record<string, readonly [Range, string]> {
  return keySlots > 0 ? { key_area: [keyAreas(keySlots), 'the key area that this command uses'] } : {};
}

export function writeStream(store: Store): StreamType<'address' | 'data' | 'to_first' | 'to_second'> {
  const payload = {
    address: [below(bankWords(store)), 'a word of a bank'],
    data: [bits(store.shape.wordBits), 'its new value'],
    to_first: [BIT, 'in the first bank'],
    to_second: [BIT, 'in the second bank'],
  } as const;
  return streamType(payload, { stalls: false });
}

export const REGION_FIELDS = {
  block: numberBelow(AREAS.length * AREA_BLOCKS, 'the first block: its area, and its place there'),
  extra_blocks: numberBelow(AREA_BLOCKS, 'how many blocks follow the first'),
};

interface WalkControls {
  readonly start: Signal;
  readonly given: Decoder<typeof REGION_FIELDS>;
  readonly inputs: Readonly<Record<string, Signal>>;
}

/** Drives `active`, and walks through the instruction's region: one word for each `step`. */
export function walk(
  m: Body,
  { shape }: Store,
  { start, given, inputs: { key_area } }: WalkControls,
  active: Signal,
  step: Signal,
): Record<'address' | 'atEnd', Signal> {
  const word = counter(m, 'word', shape.blockWords, step);
  const [first, extra] = [given.value('block'), given.value('extra_blocks')];
  const block = m.state('block', below(AREA_BLOCKS));
  const remaining = m.state('remaining', extra.range);
  const moves = { enable: m.wire('next_block', start.or(step.and(isAllOnes(word.count)))), reset: 0 };
  m.update(block, mux(active, next(block), first.low(block.width)), moves);
  m.update(remaining, mux(active, remaining.subtract(1).low(remaining.width), extra), moves);
  const isKey = first.bit(block.width);
  const area = m.register('area', key_area ? mux(isKey, key_area, 0) : isKey, { enable: start, reset: 0 });
  const atEnd = m.wire('at_end', word.atEnd.and(remaining.equals(0)));
  between(m, active, start, step.and(atEnd));
  return { address: concat(area, block, word.count), atEnd };
}
