import { defineConfig } from 'vitest/config';

/** `npm run verify:arm64`. Vitest itself runs natively, and its workers are an arm64 Node under qemu-user. */
export default defineConfig({
  test: {
    include: ['test/arm64/*.arm64.ts', 'test/src/mlkem/simd{,-kernels}.test.ts', 'test/src/handshake/*.test.ts'],
    globalSetup: 'test/arm64/setup.ts',
    reporters: ['default', './test/arm64/reporter.ts'],
    pool: 'forks',
    maxWorkers: 2,
    testTimeout: 600_000,
  },
});
