import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { publishSections } from '../../bench/publish.ts';
import { scratchFolder } from '../support/cli.ts';

const page = (first) => `Text\n<!-- a -->\n${first}\n<!-- end -->\nMore\n<!-- b -->\nkept\n<!-- end -->\n`;

it('rewrites the named places only, and nothing if one is missing', async () => {
  const file = join(scratchFolder({ 'page.md': page('old') }), 'page.md');
  await publishSections(file, { a: '$& new' });
  await expect(publishSections(file, { a: 'newer', c: '' })).rejects.toThrow('has no place marked for c');
  expect(await readFile(file, 'utf8')).toBe(page('$& new'));
});
