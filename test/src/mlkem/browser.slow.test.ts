/** The built package in Chromium, as plain ES modules, with no bundler. */
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { inScratchFolder } from '../../../tools/workspace.ts';
import { launchChromium } from '../../support/chromium.ts';
import { NOBLE } from '../../support/kem-noble.ts';

/** Runs in the page. It is text, because vitest would rewrite the import. */
const SCRIPT = `import('/src/mlkem/index.js').then(({ ml_kem512, ml_kem768, ml_kem1024 }) =>
  [ml_kem512, ml_kem768, ml_kem1024].map((kem) => {
    const seeded = kem.keygen(new Uint8Array(64).fill(7));
    const { publicKey, secretKey } = kem.keygen();
    const sent = kem.encapsulate(publicKey);
    return { name: kem.name, seeded, secretKey, ...sent, received: kem.decapsulate(sent.cipherText, secretKey) };
  }))`;

test('kemforge/mlkem agrees with noble in a browser', async (context) => {
  const browser = await launchChromium(context);

  const results = await inScratchFolder(async (dist) => {
    await execa('tsc', ['--outDir', dist], { preferLocal: true });
    await execa('tsx', ['tools/embed-wasm.ts', dist], { preferLocal: true });
    const page = await browser.newPage();
    // Every request is answered here, so none leaves the browser.
    await page.route('**/*', (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill(pathname === '/' ? { contentType: 'text/html', body: '' } : { path: join(dist, pathname) });
    });
    await page.goto('http://localhost/');
    return page.evaluate(SCRIPT);
  });

  expect(results).toHaveLength(3);
  for (const { name, seeded, secretKey, cipherText, sharedSecret, received } of results) {
    expect(seeded).toEqual(NOBLE[name].keygen(new Uint8Array(64).fill(7)));
    expect(NOBLE[name].decapsulate(cipherText, secretKey)).toEqual(sharedSecret);
    expect(received).toEqual(sharedSecret);
  }
});
