/** Watches the random port for the two faults that a broken wire or a dead generator shows. It is no health test. */
import { next } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits, range, widthOf } from '../hdl/range.ts';
import { between } from '../hdl/sequential.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import { RANDOM_STUCK_BITS, RANDOM_TIMEOUT_CYCLES } from './interface.ts';

export function randomMonitor(prefix: string, wordBits: number): Module<'valid' | 'ready' | 'data', 'failed'> {
  const repeats = RANDOM_STUCK_BITS / wordBits;
  const spec = {
    name: `${prefix}_random_monitor`,
    doc: `Fails when the core has waited ${RANDOM_TIMEOUT_CYCLES} cycles for a word, or when ${RANDOM_STUCK_BITS} bits in a row repeat the word before. It is held in reset between commands.`,
    inputs: {
      valid: [BIT, 'the random port offers a word'],
      ready: [BIT, 'the core wants one'],
      data: [bits(wordBits), 'the word'],
    },
    outputs: { failed: 'the port has stalled or stuck' },
  } as const;
  return defineModule(spec, (m, { valid, ready, data }) => {
    /** Whether `goesOn` has held at `count` of these events in a row. `count` is a power of two. */
    const run = (name: string, count: number, event: Signal, goesOn: Signal): Signal => {
      const length = m.state(name, bits(widthOf(range(0, count))));
      m.update(length, mux(goesOn, next(length), 0), { enable: event, reset: 0 });
      return length.bit(length.width - 1);
    };
    const taken = m.wire('taken', valid.and(ready));
    const previous = m.register('previous', data, { enable: taken, reset: 0 });
    const hasPrevious = between(m, m.state('has_previous', BIT), taken, signal(0));
    const stuck = run('repeats', repeats, taken, hasPrevious.and(data.equals(previous)));
    return { failed: stuck.or(run('waited', RANDOM_TIMEOUT_CYCLES, ready, valid.not())) };
  });
}
