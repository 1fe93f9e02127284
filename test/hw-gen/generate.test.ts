import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { FAMILIES, PRESETS, generate } from '../../hw-gen/index.ts';
import { MANIFEST } from '../../tools/output-folder.ts';
import { writeFiles } from '../../tools/workspace.ts';
import { scratchFolder } from '../support/cli.ts';

describe.each(Object.keys(PRESETS))('%s', (design) => {
  test('rtl/ is not stale (if it is: npm run rtl:gen)', () => {
    const folder = join('rtl', design);
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    const files = names.filter((name) => name !== MANIFEST && statSync(join(folder, name)).isFile());
    const committed = Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
    expect(committed).toEqual(generate(design).files);
    const recorded = Object.keys(JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8')).files);
    expect(recorded).toEqual(Object.keys(committed).toSorted());
  });

  test('the generic family uses no vendor cell', () => {
    expect(Object.values(generate(design).verilog).join()).not.toMatch(/SB_|DP16KD|MULT18X18D/);
  });

  test('it has no initial block, so that an ASIC flow loses nothing', () => {
    expect(Object.values(generate(design).verilog).join()).not.toMatch(/^\s*initial\b/m);
  });

  test.each(FAMILIES)('for %s it is clean under -Wall', async (family) => {
    const { top, verilog } = generate(design, { family });
    const { all } = await execa({
      cwd: scratchFolder(verilog),
      all: true,
      reject: false,
    })`verilator --lint-only -Wall --top-module ${top} ${Object.keys(verilog)}`;
    expect(all).not.toMatch(/%Warning|%Error/);
  });

  test("the datasheet's command runs the example, which passes", async () => {
    const { files } = generate(design);
    const cwd = scratchFolder();
    await writeFiles(cwd, files);
    const command = /^iverilog .*$/m.exec(files['README.md']!)![0];
    expect((await execa({ cwd })`sh -c ${command}`).stdout).toContain('PASS');
  });
});

test.each([
  [{ generator: 'ntt', butterflies: 3 }, 'butterflies: must be one of 1, 2, 4, 8, 16'],
  [{ generator: 'ntt', butterflies: 1, streamWidth: 4 }, 'streamWidth: a beat cannot be wider'],
  [{ generator: 'ntt', butterfly: 4 }, 'Unrecognized key: "butterfly"'],
  [{ generator: 'fft' }, 'generator: must be one of'],
  [{ generator: 'barrett', name: 'a_b; endmodule' }, 'name: must be letters and digits'],
  [{ generator: 'barrett', version: 2 }, 'a later version needs a later kemforge'],
])('the configuration %j is refused', (config, message) => {
  expect(() => generate(config as never)).toThrow(message);
});
