import { times } from '../../src/times.ts';
import type { Signal } from '../hdl/signal.ts';

/** ECP5 cells have one pin for each bit: A0, A1 and so on. */
export function numberedPins(name: string, value: Signal, count: number): Record<string, Signal> {
  return Object.fromEntries(times(count, (i) => [`${name}${i}`, value.bit(i)]));
}
