/** The proofs say which key area a command reaches. These tests say what its programs do with it. */
import { describe, expect, test } from 'vitest';
import { generateWith } from '../../hw-gen/generate.ts';
import type { ConfigInput } from '../../hw-gen/index.ts';
import { type Named, numberOf } from '../../hw-gen/machine/fields.ts';
import { Topology } from '../../hw-gen/machine/topology.ts';
import { describeCore } from '../../hw-gen/mlkem/descriptions.ts';
import { programName, programsOf } from '../../hw-gen/mlkem/program/programs.ts';
import { FILLS_SLOT, USES_SLOT } from '../../hw-gen/mlkem/program/requests.ts';
import { type Region, mapStore } from '../../hw-gen/mlkem/program/strings.ts';
import { AREAS, AREA_BLOCKS } from '../../hw-gen/mlkem/units/store.ts';
import { KEM_NAMES, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';

const blocksOf = (...regions: Region[]) =>
  regions.flatMap(({ area, bank, start, blocks }) =>
    times(blocks, (i) => `${bank}:${AREAS.indexOf(area) * AREA_BLOCKS + start + i}`),
  );

describe.each<ConfigInput | string>(['mlkem-vault', { generator: 'mlkem', slices: 4, butterflies: 1, keySlots: 1 }])(
  '%j',
  (design) => {
    let programs!: ReturnType<typeof programsOf>;
    generateWith((arithmetic, config) => {
      const description = describeCore(arithmetic, config);
      programs = programsOf(description, new Topology(description), config);
      return description;
    }, design);
    const { stringsOf } = mapStore(KEM_NAMES.map((set) => PARAMETER_SETS[set]));
    const cases = KEM_NAMES.flatMap((set) =>
      programs.requests.filter(USES_SLOT.holds).map((request) => ({
        request,
        strings: stringsOf(PARAMETER_SETS[set]),
        instructions: programs
          .routinesFor(request)
          .flatMap((routine) => programs.listings.get(programName(set, routine))!.steps)
          .filter(programs.runsFor(request))
          .flatMap((step) => step.instructions),
      })),
    );

    test("of a slot's commands, only ek or K ever reaches a port", () => {
      expect(cases).toHaveLength(21);
      for (const { request, strings, instructions } of cases) {
        const sentTo = (port: string) =>
          instructions
            .filter(({ routes }) => routes['out']?.some(({ id }) => id === port))
            .flatMap(({ fields }) =>
              times(
                numberOf(fields['extra_blocks']) + 1,
                (i) => `${numberOf(fields['second'])}:${numberOf(fields['block']) + i}`,
              ),
            );
        const given = request.command === 'slot_decaps' ? blocksOf(strings.K) : blocksOf(...strings.ek);
        expect({ out: sentTo('out'), sideload: sentTo('sideload') }).toEqual(
          request.sideload ? { out: [], sideload: given } : { out: given, sideload: [] },
        );
      }
    });

    test('only the commands that fill a slot write to it', () => {
      for (const { request, instructions } of cases) {
        const writes = instructions.filter(
          ({ unit, fields }) => unit.group === 'writer' && (fields['block'] as Named).value >= AREA_BLOCKS,
        );
        expect(writes.length > 0).toBe(FILLS_SLOT.includes(request.command));
      }
    });
  },
);
