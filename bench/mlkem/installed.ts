/** Measurements of `kemforge-mlkem` as it is installed in the folder `project`. Times are elapsed times. */
import { join } from 'node:path';
import { build } from 'esbuild';
import type { Browser } from 'playwright-core';
import { type Spread, spread } from '../../src/evaluation/statistics.ts';
import { pageOn } from '../../tools/chromium.ts';
import { run } from '../../tools/run.ts';
import type { PageTimes } from './page.ts';

const FRESH_STARTS = 21;
const IN_PAGE = '/node_modules/kemforge-mlkem/index.js';

/** An expression for the milliseconds from importing a module to its first key pair. */
const firstKey = (specifier: string): string => `(async () => {
  const start = performance.now();
  (await import('${specifier}')).ml_kem768.keygen();
  return performance.now() - start;
})()`;

async function repeated(start: () => Promise<number>): Promise<Spread> {
  const samples: number[] = [];
  while (samples.length < FRESH_STARTS) samples.push(await start());
  return spread(samples);
}

export function firstCallInNode(specifier: string, cwd: string): Promise<Spread> {
  const args = ['--input-type=module', '--eval', `console.log(String(await ${firstKey(specifier)}))`];
  return repeated(async () => Number(await run(process.execPath, args, { cwd, timeoutSeconds: 60 })));
}

/** The file is fetched before the clock starts, so that the test's slow way of serving it does not count. */
export function firstCallInChromium(browser: Browser, project: string): Promise<Spread> {
  return repeated(async () => {
    const page = await pageOn(browser, project);
    const url = await page.evaluate<string>(
      `fetch('${IN_PAGE}').then((file) => file.blob()).then(URL.createObjectURL)`,
    );
    return page.evaluate<number>(firstKey(url)).finally(() => page.close());
  });
}

export async function speedInChromium(browser: Browser, project: string, rounds: number): Promise<PageTimes> {
  const entryPoints = [join(import.meta.dirname, 'page.ts')];
  await build({ entryPoints, outdir: project, bundle: true, format: 'esm', external: ['node:*'] });
  const page = await pageOn(browser, project);
  return page.evaluate(`Promise.all([import('/page.js'), import('${IN_PAGE}')])
    .then(([{ measure }, { ml_kem768 }]) => measure(ml_kem768, ${rounds}))`);
}
