import { execa } from 'execa';
import { chromium } from 'playwright-core';
import type { TestContext } from 'vitest';

/** A browser that closes with the test. Without one the test is skipped, and in CI it fails. */
export async function launchChromium(context: TestContext) {
  const executablePath =
    process.env.KEMFORGE_CHROMIUM ?? (await execa('which', ['chromium'], { reject: false })).stdout;
  if (!executablePath) {
    const reason = 'put chromium on PATH, or set KEMFORGE_CHROMIUM';
    if (process.env.KEMFORGE_NO_SKIP) throw new Error(reason);
    context.skip(reason);
  }
  const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
  context.onTestFinished(() => browser.close());
  return browser;
}
