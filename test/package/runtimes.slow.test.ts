/** Both packages as users get them, in every runtime and bundler that the docs name. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { build } from 'esbuild';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { pageOn } from '../../tools/chromium.ts';
import { installAlone, packMlkem } from '../../tools/mlkem-package.ts';
import { workspacePath, writeFiles } from '../../tools/workspace.ts';
import { launchChromium } from '../support/chromium.ts';
import { NOBLE } from '../support/kem-noble.ts';

/** From their makers' npm packages. They take 440 MB, so only this test installs them. */
const TOOLS = { bun: '1.5.0', deno: '2.9.6', publint: '0.3.25', vite: '8.4.6', workerd: '1.20261229.1' };
const tools = workspacePath('tools/js-runtimes');
const tool = (name) => join(tools, 'node_modules/.bin', name);
const env = { DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1', NO_COLOR: '1' };

const root = mkdtempSync(join(tmpdir(), 'kemforge-packages-'));
let tarball;

beforeAll(async () => {
  await writeFiles(tools, { 'package.json': JSON.stringify({ private: true, dependencies: TOOLS }) });
  await execa('npm', ['install', '--no-audit', '--no-fund'], { cwd: tools });
  tarball = await packMlkem(root);
}, 900_000);
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** The parameter sets for which what `exercise` gave agrees with noble. */
function rightSets(json) {
  const results = JSON.parse(json, (_, value) => (typeof value[0] === 'number' ? Uint8Array.from(value) : value));
  const isRight = ({ name, seeded, secretKey, cipherText, sharedSecret, received }) =>
    isDeepStrictEqual(
      [seeded, sharedSecret, ...received],
      [
        NOBLE[name].keygen(new Uint8Array(64).fill(7)).secretKey,
        ...Array(3).fill(NOBLE[name].decapsulate(cipherText, secretKey)),
      ],
    );
  return results.filter(isRight).map(({ name }) => name);
}

/** Those of the page, and those of its worker. */
async function rightSetsIn(page) {
  return (await (await page.waitForFunction('globalThis.results', null, { timeout: 120_000 })).jsonValue()).map(
    rightSets,
  );
}

/** kemforge's own build, without its dependencies: `kemforge/mlkem` must need none of them. */
async function installKemforge(project) {
  const dist = join(project, 'node_modules/kemforge/dist');
  await writeFiles(project, { 'package.json': '{ "type": "module", "dependencies": { "kemforge": "*" } }' });
  await execa('tsc', ['--outDir', dist], { preferLocal: true });
  await execa('tsx', ['tools/embed-wasm.ts', dist], { preferLocal: true });
  cpSync('package.json', join(dist, '../package.json'));
}

describe.each([
  ['kemforge-mlkem', '/node_modules/kemforge-mlkem/index.js', (project) => installAlone(tarball, project)],
  ['kemforge/mlkem', '/node_modules/kemforge/dist/src/mlkem/index.js', installKemforge],
])('%s', (specifier, entryFile, install) => {
  const cwd = join(root, specifier.replace('/', '-full-'));
  const run = async (command, ...args) => (await execa(command, args, { cwd, env })).stdout;
  const bundle = (entry, options) =>
    build({ absWorkingDir: cwd, entryPoints: [entry], outdir: 'out', bundle: true, format: 'esm', ...options });

  beforeAll(async () => {
    mkdirSync(cwd);
    await install(cwd);
    for (const file of readdirSync('test/package/project')) {
      const text = readFileSync(join('test/package/project', file), 'utf8');
      writeFileSync(join(cwd, file), text.replaceAll('kemforge-mlkem', specifier));
    }
  }, 900_000);

  test.each([
    ['Node, by import', process.execPath, ['print.js']],
    ['Node, by require', process.execPath, ['print.cjs']],
    ['Bun', tool('bun'), ['--no-install', 'print.js']],
    ['Deno, with no permission', tool('deno'), ['run', '--cached-only', '--no-lock', 'print.js']],
  ])('in %s', async (_, command, args) => {
    expect(rightSets(await run(command, ...args))).toEqual(KEM_NAMES);
  });

  test.each(['esm', 'cjs'])('bundled by esbuild as %s', async (format) => {
    const extension = format === 'cjs' ? '.cjs' : '.js';
    await bundle('print.js', { format, minify: true, outExtension: { '.js': extension } });
    expect(rightSets(await run(process.execPath, `out/print${extension}`))).toEqual(KEM_NAMES);
  });

  test('in workerd', async () => {
    await bundle('workerd.js', { conditions: ['workerd'], loader: { '.wasm': 'copy' }, assetNames: '[name]' });
    expect(rightSets(await run(tool('workerd'), 'test', 'workerd.capnp'))).toEqual(KEM_NAMES);
  });

  test('in Chromium and its worker, as plain ES modules', async (context) => {
    for (const file of ['page.js', 'worker.js', 'exercise.js']) {
      await writeFiles(cwd, { [`plain/${file}`]: readFileSync(join(cwd, file), 'utf8').replace(specifier, entryFile) });
    }
    const page = await pageOn(await launchChromium(context), cwd);
    await page.addScriptTag({ url: '/plain/page.js', type: 'module' });
    expect(await rightSetsIn(page)).toEqual([KEM_NAMES, KEM_NAMES]);
  });

  test('in Chromium and its worker, built by Vite', async (context) => {
    await run(tool('vite'), 'build', '--outDir', 'site');
    const page = await pageOn(await launchChromium(context), join(cwd, 'site'));
    await page.goto('http://localhost/index.html');
    expect(await rightSetsIn(page)).toEqual([KEM_NAMES, KEM_NAMES]);
  });

  test("in Chromium and its worker, on Vite's development server", async (context) => {
    const { createServer } = await import(join(tools, 'node_modules/vite/dist/node/index.js'));
    const server = await createServer({ root: cwd, logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
    context.onTestFinished(() => server.close());
    await server.listen();
    const page = await (await launchChromium(context)).newPage();
    await page.goto(server.resolvedUrls.local[0]);
    expect(await rightSetsIn(page)).toEqual([KEM_NAMES, KEM_NAMES]);
  });

  test('has types that need neither Node nor the DOM', async () => {
    const options = ['--noEmit', '--strict', '--module', 'nodenext', '--lib', 'es2022', 'types.mts'];
    expect(await run(join(process.cwd(), 'node_modules/.bin/tsc'), ...options)).toBe('');
  });
});

test('kemforge-mlkem installs alone, in at most 600 kB, and the examples of its README run', async () => {
  const cwd = join(root, 'alone');
  expect(await installAlone(tarball, cwd)).toBeLessThanOrEqual(600_000);
  expect(readdirSync(join(cwd, 'node_modules'))).toEqual(['.package-lock.json', 'kemforge-mlkem']);

  const examples = [
    ...readFileSync(join(cwd, 'node_modules/kemforge-mlkem/README.md'), 'utf8').matchAll(/```js\n(.*?)```/gs),
  ];
  expect(examples).toHaveLength(3);
  for (const [, code] of examples) {
    const input = `${code} console.log(sameSecret.length, Buffer.compare(sameSecret, sharedSecret));`;
    expect((await execa(process.execPath, ['--input-type=module'], { cwd, env, input })).stdout).toBe('32 0');
  }
});

test('publint finds nothing in kemforge-mlkem', async () => {
  expect((await execa(tool('publint'), ['run', '--strict', tarball], { env })).stdout).toContain('All good!');
});
