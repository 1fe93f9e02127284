import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocate } from '../../../hw-gen/machine/allocator.ts';
import { times } from '../../../src/times.ts';

const requests = fc.array(fc.record({ size: fc.integer({ min: 1, max: 12 }), bank: fc.constantFrom(0, 1, 'both') }), {
  maxLength: 12,
});

test('each request gets the lowest addresses that are free, in both banks if it has a twin, or is refused', () => {
  fc.assert(
    fc.property(requests, fc.integer({ min: 10, max: 80 }), (some, capacity) => {
      const list = [...some, { size: capacity + 1, bank: 0 as const }];
      const free = [times(capacity, () => true), times(capacity, () => true)];
      const starts = list.map(({ size, bank }) => {
        const banks = bank === 'both' ? free : [free[bank]];
        const start = free[0].findIndex((_, at) =>
          banks.every((each) => times(size, (i) => each[at + i]).every(Boolean)),
        );
        if (start >= 0) for (const each of banks) each.fill(false, start, start + size);
        return start;
      });
      const attempt = (count: number) =>
        allocate(Object.fromEntries(list.slice(0, count).map((request, i) => [`r${i}`, request])), capacity);
      // The last request never fits.
      const fitting = starts.indexOf(-1);
      expect(Object.values(attempt(fitting))).toEqual(
        list.slice(0, fitting).map(({ size, bank }, i) => ({ bank: bank === 1 ? 1 : 0, start: starts[i], size })),
      );
      expect(() => attempt(list.length)).toThrow(`r${fitting} does not fit`);
    }),
    { seed: 12, numRuns: 500 },
  );
});
