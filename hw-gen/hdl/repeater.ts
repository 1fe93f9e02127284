/** A control bit that reaches across a wide datapath is slow, unless each part has a register of its own for it. */
import { times } from '../../src/times.ts';
import { type Body, defineModule } from './module.ts';
import type { Signal } from './signal.ts';

/** `value` one cycle later, in a register that synthesis keeps apart from any other of that value. */
export function ownCopy(m: Body, prefix: string, name: string, value: Signal): Signal {
  const repeater = defineModule(
    {
      name: `${prefix}_repeater${value.width}`,
      doc: 'A register that synthesis must not merge with its twins.',
      inputs: { value: [value.range, 'what to copy'] },
      outputs: { copy: 'value, one cycle later' },
      keepHierarchy: true,
    },
    (inner, inputs) => ({ copy: inner.register('copy', inputs.value) }),
  );
  return m.instance(name, repeater).connect({ value }).copy;
}

/** `count` copies of `value`, one cycle later. */
export function repeated(m: Body, prefix: string, name: string, value: Signal, count: number): Signal[] {
  if (count === 1 || value.value !== undefined) return Array<Signal>(count).fill(m.register(name, value));
  return times(count, (i) => ownCopy(m, prefix, `${name}${i}`, value));
}
