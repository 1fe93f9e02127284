import { defineConfig } from 'vitest/config';

const SLOW = 'test/**/*.slow.test.ts';

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [SLOW], testTimeout: 240_000 } },
      { test: { name: 'slow', include: [SLOW], testTimeout: 900_000 } },
    ],
  },
});
