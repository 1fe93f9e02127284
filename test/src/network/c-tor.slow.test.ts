import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { isDebian, unpackDebian } from '../../../tools/debian.ts';
import { run } from '../../../tools/run.ts';
import { inScratchFolder } from '../../../tools/workspace.ts';
import { skipFor } from '../../support/skip.ts';

let results;

beforeAll(async () => {
  if (!isDebian()) return;
  const root = await unpackDebian({ name: 'tor', suite: 'trixie', packages: ['tor', 'iproute2', 'libc-bin'] });
  results = await inScratchFolder(async (folder) => {
    const scenarios = [process.execPath, '--import', 'tsx', join(import.meta.dirname, 'c-tor-scenarios.ts')];
    await run('unshare', ['--map-root-user', '--net', ...scenarios, root, folder], { timeoutSeconds: 150 });
    return JSON.parse(await readFile(join(folder, 'results.json'), 'utf8'));
  });
  console.log(results.version.split('\n')[0]);
}, 900_000);

beforeEach((context) => {
  if (results) return;
  const reason = "these tests fetch Debian's tor, so they need Debian";
  skipFor(context, reason);
});

const HYBRID = 'ML-KEM-768';
const carried = (kems, content, path = false) => ({
  kems,
  secrecy: { content, path },
  bytes: 5e6,
  sha256: results.file.sha256,
});

it('downloads 5 MB intact through three C tor hops', () => {
  expect(results.allTor).toEqual(carried(['none', 'none', 'none'], false));
});

it('is hybrid on the last hop behind a C tor first hop', () => {
  expect(results.torFirst).toEqual(carried(['none', 'none', HYBRID], true));
});

it('reaches a C tor exit through two hybrid hops, which must authenticate to it', () => {
  expect(results.torLast).toEqual(carried([HYBRID, HYBRID, 'none'], false, true));
});

it('refuses a C tor hop under the default policy', () => {
  expect(results.byDefault.name).toBe('PolicyError');
  expect(results.byDefault.message).toContain('every hop, but hop 1 (127.0.0.1:5001) does not offer ntor3-mlkem768');
});

it('gets one DESTROY from a C tor hop that is falsely described, and does not try again', () => {
  expect(results.falseClaim).toEqual({
    error: 'cannot reach hop 1 (127.0.0.1:5002): the circuit was destroyed (reason PROTOCOL)',
    cells: ['sent CREATE2', 'sent CONTINUATION', 'sent CONTINUATION', 'received DESTROY'],
  });
});
