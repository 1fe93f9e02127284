import type { TestContext } from 'vitest';
import { NO_CHROMIUM, openChromium } from '../../tools/chromium.ts';

/** A browser that closes with the test. Without one the test is skipped, and in CI it fails. */
export async function launchChromium(context: TestContext) {
  const browser = await openChromium();
  if (!browser) {
    if (process.env.KEMFORGE_NO_SKIP) throw new Error(NO_CHROMIUM);
    return context.skip(NO_CHROMIUM);
  }
  context.onTestFinished(() => browser.close());
  return browser;
}
