import type { TestContext } from 'vitest';
import { NO_CHROMIUM, openChromium } from '../../tools/chromium.ts';
import { skipFor } from './skip.ts';

/** A browser that closes with the test. Without one the test is skipped, and in CI it fails. */
export async function launchChromium(context: TestContext) {
  const browser = (await openChromium()) ?? skipFor(context, NO_CHROMIUM);
  context.onTestFinished(() => browser.close());
  return browser;
}
