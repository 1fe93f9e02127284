import fc from 'fast-check';

export const bytes = (maxLength, minLength = 0) =>
  fc.uint8Array({ minLength, maxLength, size: 'max' }).map((array) => Buffer.from(array));

/** `valid` with a few of its first `span` bytes changed, which gets deeper into a parser than noise does. */
export const mutated = (valid, span = valid.length) =>
  fc.array(fc.tuple(fc.nat(span - 1), fc.nat(255)), { minLength: 1, maxLength: 4 }).map((changes) => {
    const copy = Buffer.from(valid);
    for (const [index, value] of changes) copy[index] = value;
    return copy;
  });

/** The classes of error that `parse` throws over a seeded sample. */
export function errorsOf(arbitrary, parse, numRuns = 1000) {
  const classes = new Set();
  for (const input of fc.sample(arbitrary, { seed: 1, numRuns })) {
    try {
      parse(input);
    } catch (error) {
      classes.add(error.constructor);
    }
  }
  return [...classes];
}
