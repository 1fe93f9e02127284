/** Chromium, for the tests and the benchmarks. */
import { join } from 'node:path';
import { execa } from 'execa';
import { type Browser, type Page, chromium } from 'playwright-core';

export const NO_CHROMIUM = 'put chromium on PATH, or set KEMFORGE_CHROMIUM';

export async function openChromium(): Promise<Browser | undefined> {
  const executablePath =
    process.env['KEMFORGE_CHROMIUM'] ?? (await execa('which', ['chromium'], { reject: false })).stdout;
  return executablePath ? chromium.launch({ executablePath, args: ['--disable-quic'] }) : undefined;
}

/** These isolate the page, which gives it the finer clock. */
const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** A new, empty page whose site is `folder`. Every request is answered here, so none leaves the browser. */
export async function pageOn(browser: Browser, folder: string): Promise<Page> {
  const page = await browser.newPage();
  await page.context().route('**/*', (route) => {
    const { pathname } = new URL(route.request().url());
    const content = pathname === '/' ? { contentType: 'text/html', body: '' } : { path: join(folder, pathname) };
    return route.fulfill({ headers, ...content }).catch(() => route.abort());
  });
  await page.goto('http://localhost/');
  return page;
}
