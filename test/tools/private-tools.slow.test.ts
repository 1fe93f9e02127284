import { truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isDebian } from '../../tools/debian.ts';
import { requireTool, unpackPrivateCopy } from '../../tools/toolchain.ts';
import { scratchFolder } from '../support/cli.ts';

test('a damaged private tool is unpacked again', async ({ skip }) => {
  skip(!isDebian() && !process.env['KEMFORGE_NO_SKIP'], 'private tools come from Debian');
  vi.stubEnv('KEMFORGE_BUILD', scratchFolder());
  await unpackPrivateCopy('ecppack', () => {});
  const tool = await requireTool('ecppack');
  skip(tool.origin === 'PATH', 'the ecppack on PATH comes first');
  truncateSync(join(dirname(tool.command[0]), '../usr/bin/ecppack'), 100);
  expect(await requireTool('ecppack')).toEqual(tool);
});
