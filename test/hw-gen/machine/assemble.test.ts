import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bits } from '../../../hw-gen/hdl/range.ts';
import { signal } from '../../../hw-gen/hdl/signal.ts';
import { streamType } from '../../../hw-gen/hdl/stream.ts';
import { type WordField, assemble } from '../../../hw-gen/machine/assemble.ts';
import { Layout } from '../../../hw-gen/machine/encoding.ts';
import { numberBelow } from '../../../hw-gen/machine/fields.ts';
import { Program, part } from '../../../hw-gen/machine/program.ts';
import { schedule } from '../../../hw-gen/machine/schedule.ts';
import { Topology, type Unit } from '../../../hw-gen/machine/topology.ts';
import { BYTES, TOY, toyPrograms, toyUnit } from './toy.ts';

test("the hardware's decoder finds in each word the instruction that was assembled", () => {
  fc.assert(
    fc.property(toyPrograms, ({ topology, steps, costs }) => {
      const { issued } = schedule(steps, costs, () => true);
      const routedOf = (unit: Unit) => topology.portsOf(unit).filter(({ routed }) => routed);
      const used = (group: string) =>
        steps.flatMap(({ instructions }) => instructions).filter(({ unit }) => unit.group === group);
      const layoutOf = (unit: Unit) => new Layout(unit.group, unit.kind.fields, routedOf(unit), used(unit.group));
      const microcode = assemble(
        topology.units,
        layoutOf,
        new Map([
          ['a', issued],
          ['b', issued],
        ]),
      );
      const words = microcode.words.slice(microcode.entries.get('b')).map(({ value }) => {
        const field = (name: WordField) =>
          Number(BigInt.asUintN(microcode.format[name].width, value >> BigInt(microcode.format[name].offset)));
        return {
          waits: new Set(topology.units.filter((_, bit) => (field('wait') >> bit) & 1)),
          unit: microcode.units.names[field('unit')],
          when: microcode.conditions.names[field('condition')],
          argument: field('argument'),
        };
      });

      for (const { step, waits } of issued) {
        const when = step.when ?? 'always';
        for (const name of step.signal ? [step.signal] : []) {
          const argument = microcode.signals.code(name);
          expect(words.shift()).toEqual({ waits: new Set(waits), unit: 'sequencer', when, argument });
        }
        for (const [i, { unit, fields, routes }] of step.instructions.entries()) {
          const { argument, ...head } = words.shift()!;
          expect(head).toEqual({ waits: new Set([unit, ...(i === 0 ? waits : [])]), unit: unit.name, when });
          const decoder = layoutOf(unit).decoder(signal(argument));
          expect(decoder.value('work').value).toBe(BigInt(fields['work'] as number));
          expect(decoder.value('quick').value).toBe(BigInt(fields['quick'] as boolean));
          expect(['a', 'b', 'c', 7].filter((mode) => decoder.is('mode', mode as never).value)).toEqual([
            fields['mode'],
          ]);
          for (const { name, peers } of routedOf(unit)) {
            const open = peers.map((peer) => BigInt(routes[name].includes(peer)));
            expect(peers.map((_, bit) => decoder.route(name).bit(bit).value)).toEqual(open);
          }
        }
      }
      expect(words).toEqual([{ waits: new Set(topology.units), unit: 'sequencer', when: 'always', argument: 0 }]);
    }),
    { seed: 12, numRuns: 100 },
  );
});

const topology = new Topology(TOY);
const [source, hash, sink, memory] = topology.units;
const add = (...args: Parameters<Program['add']>) => new Program(topology, [true]).add(...args);
const port = topology.port.bind(topology);
const plain = { mode: 'a' };
const decoder = new Layout('toy', source.kind.fields, [], [{ fields: plain, routes: {} }]).decoder(signal(0));
const wide = { a: numberBelow(2 ** 20, ''), b: numberBelow(2 ** 20, '') };
const words = { type: streamType({ data: [bits(16), 'a word'] }, { stalls: true }), doc: 'words' };

test.each<[string, () => unknown]>([
  ['source has no field "wrok": it has work, mode, quick', () => add('', [part(source, { ...plain, wrok: 1 })])],
  ['source.work must be a whole number below 50, but is 50', () => add('', [part(source, { ...plain, work: 50 })])],
  ['source.mode must be one of a, b, c, 7, but is undefined', () => add('', [part(source, {})])],
  ['toy has no field "wrok"', () => decoder.value('wrok')],
  ['toy.mode has no option "d"', () => decoder.is('mode', 'd' as never)],
  [
    'the argument of toy needs 33 bits, and may have 32',
    () => new Layout('toy', wide, [], [{ fields: { a: 2 ** 19, b: 2 ** 12 }, routes: {} }]),
  ],
  [
    '"x" sends from hash.out to memory.fill, with no link',
    () => add('x', [], [[port('out', hash), port('fill', memory)]]),
  ],
  [
    '"x" uses sink.in, but gives sink no instruction',
    () => add('x', [part(source, plain)], [[port('out', source), port('in', sink)]]),
  ],
  [
    '"x" uses memory.fill while memory works',
    () => add('x', [part(memory, plain), part(source, plain)], [[port('out', source), port('fill', memory)]]),
  ],
  ['a link names sink.inn, which is no sink', () => new Topology({ ...TOY, links: { 'source.out': ['sink.inn'] } })],
  ['hash.out has no link', () => new Topology({ ...TOY, links: { 'source.out': TOY.links['source.out'] } })],
  [
    'cannot link source.out to hash.in: "data" holds',
    () => new Topology({ ...TOY, units: { ...TOY.units, source: toyUnit({}, { out: { ...BYTES, ...words } }) } }),
  ],
])('refuses: %s', (message, attempt) => {
  expect(attempt).toThrow(message);
});
