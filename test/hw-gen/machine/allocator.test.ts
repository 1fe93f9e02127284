import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocate } from '../../../hw-gen/machine/allocator.ts';
import { times } from '../../../src/times.ts';

const requests = fc.array(fc.record({ size: fc.integer({ min: 1, max: 12 }), bank: fc.constantFrom(0, 1, 'both') }), {
  maxLength: 12,
});

test('each request gets the lowest addresses that are free, in both banks if it has a twin, or is refused', () => {
  fc.assert(
    fc.property(requests, fc.integer({ min: 10, max: 80 }), (list, capacity) => {
      const free = [times(capacity, () => true), times(capacity, () => true)];
      const starts = list.map(({ size, bank }) => {
        const banks = bank === 'both' ? free : [free[bank]];
        const start = free[0].findIndex((_, at) =>
          banks.every((each) => times(size, (i) => each[at + i]).every(Boolean)),
        );
        if (start >= 0) for (const each of banks) each.fill(false, start, start + size);
        return start;
      });
      const attempt = () => allocate(Object.fromEntries(list.map((request, i) => [`r${i}`, request])), capacity);
      if (starts.includes(-1)) expect(attempt).toThrow(`r${starts.indexOf(-1)} does not fit`);
      else
        expect(Object.values(attempt())).toEqual(
          list.map(({ size, bank }, i) => ({ bank: bank === 1 ? 1 : 0, start: starts[i], size })),
        );
    }),
    { seed: 12, numRuns: 500 },
  );
});
