import { defineConfig } from 'vitest/config';

/** `npm run verify:bitstream` */
export default defineConfig({
  test: { include: ['test/bitstream/*.bitstream.ts'], testTimeout: 3_600_000, reporters: ['verbose'] },
});
