/** A machine with no hardware behind it, and random programs for it. */
import fc from 'fast-check';
import { bits } from '../../../hw-gen/hdl/range.ts';
import { streamType } from '../../../hw-gen/hdl/stream.ts';
import { Pool } from '../../../hw-gen/machine/allocator.ts';
import { choice, flag, numberBelow } from '../../../hw-gen/machine/fields.ts';
import { Program, part } from '../../../hw-gen/machine/program.ts';
import { Place, type Step } from '../../../hw-gen/machine/step.ts';
import { costsOf } from '../../../hw-gen/machine/timeline.ts';
import { Topology } from '../../../hw-gen/machine/topology.ts';
import { type PortSpecs, defineUnit } from '../../../hw-gen/machine/unit.ts';
import { times } from '../../../src/times.ts';

export const BYTES = { type: streamType({ data: [bits(8), 'a byte'] }, { stalls: true }), doc: 'bytes' };
const FIELDS = {
  work: numberBelow(50, 'cycles'),
  mode: choice(['a', 'b', 'c', 7], 'a mode'),
  quick: flag('a flag'),
};

export function toyUnit(sinks: PortSpecs, sources: PortSpecs) {
  return defineUnit({
    doc: 'A toy.',
    fields: FIELDS,
    sinks,
    sources,
    secrets: { heldIn: 'nothing', erasedBy: [] },
    build: () => {
      throw new Error('a toy has no hardware');
    },
  });
}

export const TOY = {
  units: {
    source: toyUnit({}, { out: { ...BYTES, routed: true } }),
    hash: toyUnit({ in: BYTES }, { out: { ...BYTES, passive: true } }),
    sink: toyUnit({ in: { ...BYTES, routed: true } }, {}),
    memory: toyUnit({ fill: { ...BYTES, passive: true, exclusive: true } }, {}),
  },
  issueRegister: 'after' as const,
  inputs: {},
  outputs: {},
  links: { 'source.out': ['hash.in', 'sink.in', 'memory.fill'], 'hash.out': ['sink.in'] },
};

const PLACES = 5;
const places = fc.subarray(
  times(PLACES, (i) => i),
  { maxLength: 2 },
);
const moves = fc.array(
  fc.record({
    kind: fc.constantFrom('copy', 'hash', 'fill', 'use', 'signal'),
    reads: places,
    writes: places,
    work: fc.nat(49),
    mode: fc.constantFrom('a', 'b', 'c', 7),
    quick: fc.boolean(),
    guarded: fc.boolean(),
  }),
  { minLength: 1, maxLength: 25 },
);

/** One unit's use of places in a step; for a signal, the sequencer's. */
export interface Access {
  step: Step;
  unit?: string;
  reads: number[];
  writes: number[];
}

const copies = fc.integer({ min: 1, max: 3 });

export const toyPrograms = fc
  .tuple(fc.record({ source: copies, hash: copies, sink: copies }), moves)
  .map(([counts, all]) => {
    const topology = new Topology({ ...TOY, copies: counts });
    const p = new Program(topology, [true, false]);
    const store = times(PLACES, () => new Place());
    const [sources, hashes, sinks] = (['source', 'hash', 'sink'] as const).map(
      (group) => new Pool(topology.group(group)),
    );
    const [memory] = topology.group('memory');
    const port = topology.port.bind(topology);
    const accesses: Access[] = [];

    const add = ({ kind, reads, writes, work, mode, quick }: (typeof all)[number]) => {
      const fields = { work, mode, quick };
      const uses = { reads: reads.map((i) => store[i]), writes: writes.map((i) => store[i]) };
      const note = (unit: { name: string } | undefined, used: Partial<Access>) =>
        accesses.push({ step: p.steps.at(-1)!, unit: unit?.name, reads: [], writes: [], ...used });
      if (kind === 'signal') {
        p.signal('alarm', uses);
        return note(undefined, { reads, writes });
      }
      if (kind === 'use') {
        p.add(kind, [part(memory, fields, uses)]);
        return note(memory, { reads, writes });
      }
      const source = sources.take();
      if (kind === 'fill') {
        p.add(kind, [part(source, fields, uses)], [[port('out', source), port('fill', memory)]]);
        return note(source, { reads, writes });
      }
      const [sink, reading] = [sinks.take(), part(source, fields, { reads: uses.reads })];
      const writing = part(sink, fields, { writes: uses.writes });
      if (kind === 'copy') {
        p.add(kind, [writing, reading], [[port('out', source), port('in', sink)]]);
        note(source, { reads });
      } else {
        const unit = hashes.take();
        const step = p.add(kind, [part(unit, fields), reading], [[port('out', source), port('in', unit)]]);
        note(source, { reads });
        p.add('drain', [writing], [[port('out', unit), port('in', sink)]], { step, unit });
      }
      return note(sink, { writes });
    };
    for (const move of all) {
      if (move.guarded) p.when({ name: 'wanted', holds: Boolean }, () => add(move));
      else add(move);
    }
    const costs = costsOf(p.steps, ({ unit, fields }) => ({
      work: Number(fields['work']),
      ...(unit.group === 'hash' && { results: { wait: 5, work: 3, busy: 2 } }),
    }));
    return { topology, steps: p.steps, costs, accesses };
  });
