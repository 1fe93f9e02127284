import type { TestContext } from 'vitest';

/** Skips a test that lacks something. In CI, which installs everything, it fails instead. */
export function skipFor(context: TestContext, reason: string): never {
  if (process.env.KEMFORGE_NO_SKIP) throw new Error(reason);
  return context.skip(reason);
}
