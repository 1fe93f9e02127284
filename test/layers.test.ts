import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

/** Each part, and the parts directly below it. It may import those, and all that they may. The lint finds circles. */
const BELOW = {
  src: [],
  'src/mlkem': ['src'],
  'src/cells': ['src'],
  'src/handshake': ['src/mlkem'],
  'src/network': ['src/handshake', 'src/cells'],
  'src/evaluation': ['src/network'],
  tools: ['src/evaluation'],
  'hw-gen': ['src/mlkem'],
  sim: ['hw-gen', 'tools'],
  fpga: ['hw-gen', 'fpga/results.ts'],
  flow: ['sim', 'fpga'],
  'fpga/results.ts': ['tools'],
  study: ['tools', 'fpga/results.ts'],
  cli: ['flow', 'study'],
  bench: ['cli'],
};
const PARTS = Object.keys(BELOW).toSorted((a, b) => b.length - a.length);

const partOf = (file) => PARTS.find((part) => `${file}/`.startsWith(`${part}/`));
const reachable = (part) => [part, ...BELOW[part].flatMap(reachable)];

it('imports run one way', () => {
  const imports = PARTS.filter((part) => !part.includes('/'))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      Array.from(readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g), ([, path]) => ({
        file,
        imported: join(dirname(file), path),
      })),
    );
  expect(imports).toContainEqual({ file: 'src/files.ts', imported: 'src/errors.ts' });
  expect(imports.filter(({ file, imported }) => !reachable(partOf(file)).includes(partOf(imported)))).toEqual([]);
});
