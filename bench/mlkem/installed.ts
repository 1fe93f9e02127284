/** Measurements of `kemforge-mlkem` as it is installed in the folder `project`. */
import { join } from 'node:path';
import { build } from 'esbuild';
import type { Browser } from 'playwright-core';
import { type Spread, spread } from '../../src/evaluation/statistics.ts';
import { pageOn } from '../../tools/chromium.ts';
import { run } from '../../tools/run.ts';
import type { PageTimes } from './page.ts';

const FRESH_STARTS = 11;
const IN_PAGE = '/node_modules/kemforge-mlkem/index.js';

const firstKey = (specifier: string): string => `import('${specifier}').then((kems) => void kems.ml_kem768.keygen())`;

async function repeated(start: () => Promise<number>): Promise<Spread> {
  const samples: number[] = [];
  while (samples.length < FRESH_STARTS) samples.push(await start());
  return spread(samples);
}

/** Milliseconds of CPU time from importing a module to its first key pair. */
export function firstCallInNode(specifier: string, cwd: string): Promise<Spread> {
  const script = `
    const before = process.cpuUsage();
    await ${firstKey(specifier)};
    const { user, system } = process.cpuUsage(before);
    console.log(String((user + system) / 1000));`;
  const args = ['--input-type=module', '--eval', script];
  return repeated(async () => Number(await run(process.execPath, args, { cwd, timeoutSeconds: 60 })));
}

/** The same for a page's main thread. The file is fetched before the clock starts. */
export function firstCallInChromium(browser: Browser, project: string): Promise<Spread> {
  return repeated(async () => {
    const page = await pageOn(browser, project);
    const url = await page.evaluate<string>(
      `fetch('${IN_PAGE}').then((file) => file.blob()).then(URL.createObjectURL)`,
    );
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable');
    const cpuTime = async (): Promise<number> =>
      1000 * (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')!.value;
    const before = await cpuTime();
    await page.evaluate(firstKey(url));
    const spent = (await cpuTime()) - before;
    await page.close();
    return spent;
  });
}

export async function speedInChromium(browser: Browser, project: string, rounds: number): Promise<PageTimes> {
  const entryPoints = [join(import.meta.dirname, 'page.ts')];
  await build({ entryPoints, outdir: project, bundle: true, format: 'esm', external: ['node:*'] });
  const page = await pageOn(browser, project);
  return page.evaluate(`Promise.all([import('/page.js'), import('${IN_PAGE}')])
    .then(([{ measure }, { ml_kem768 }]) => measure(ml_kem768, ${rounds}))`);
}
