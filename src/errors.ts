/** The request cannot be carried out as given: a bad argument, file or configuration, or a missing tool. Exit status 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** The request was sound, and the thing under test failed: a mismatch, or a design that does not fit. Exit status 1. */
export class Failure extends Error {
  override name = 'Failure';
}
