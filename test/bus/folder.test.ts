import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { portsOf } from '../../hw-gen/hdl/module.ts';
import { type ConfigInput, generate } from '../../hw-gen/index.ts';
import { packagePath, writeFiles } from '../../tools/workspace.ts';
import { kemforgeJson, scratchFolder } from '../support/cli.ts';

const STRICT_C = '-std=c99 -pedantic -Wall -Wextra -Wconversion -Werror -ffreestanding -O2';

async function shell(cwd: string, script: string, env = {}) {
  return (await execa({ cwd, env, all: true })`sh -ec ${script}`).all;
}

/** The first block of code in that language under a heading. */
function codeIn(page: string, heading: string, language: string) {
  const section = readFileSync(packagePath(page), 'utf8').split(`\n## ${heading}\n`)[1]!.split('\n## ')[0]!;
  return section.split(`\`\`\`${language}\n`)[1]!.split('```')[0]!;
}

async function folderWith(design: string | ConfigInput) {
  const [core, cwd] = [generate(design), scratchFolder()];
  await writeFiles(cwd, core.files);
  return { ...core, cwd };
}

test("the README's integration example works in an empty folder", async () => {
  const cwd = scratchFolder();
  const script = codeIn('README.md', 'Use a core in your design', 'sh');
  expect(await shell(cwd, script, { KEMFORGE: packagePath() })).toMatch(/^PASS$/m);
  expect(readdirSync(cwd)).toEqual(['my-core']);
  expect(readdirSync(join(cwd, 'my-core'))).toContain('kf_mlkem_small.o');
});

test("the integration page's Verilog and C compile", async () => {
  const { cwd } = await folderWith('mlkem-small');
  writeFileSync(join(cwd, 'user.c'), codeIn('docs/integration.md', 'The C driver', 'c'));
  writeFileSync(join(cwd, 'soc.v'), codeIn('docs/integration.md', 'On a bus', 'verilog'));
  expect(
    await shell(cwd, `gcc ${STRICT_C} -Idriver -c user.c && verilator --lint-only -Wall -y bus soc.v`),
  ).not.toMatch(/warning/i);
});

test("the key slots' example compiles, and so does the driver with each kind of DMA, needing no library", async () => {
  const { cwd, top } = await folderWith('mlkem-vault');
  writeFileSync(join(cwd, 'user.c'), codeIn('docs/integration.md', 'Key slots', 'c'));
  await shell(cwd, `gcc ${STRICT_C} -Idriver -c user.c example/*.c && g++ -fsyntax-only -Wall -Werror driver/*.h`);
  const needs = (options: string) =>
    shell(cwd, `gcc ${STRICT_C} ${options} -fno-stack-protector -c driver/${top}.c && nm -uj ${top}.o`);
  expect(await needs('-Os')).toBe('');
  expect(await needs('-DKF_MLKEM_VAULT_DMA_COHERENT')).toBe('');
  expect((await needs('-O0 -DKF_MLKEM_VAULT_CUSTOM_DMA')).split('\n')).toEqual(
    ['address', 'flush', 'invalidate'].map((hook) => `${top}_dma_${hook}`),
  );
});

test('a Wishbone master that raises STB for one cycle is answered', async () => {
  const { cwd } = await folderWith('ntt-4');
  const bench = packagePath('test/bus/wishbone_short_strobe_tb.v');
  const log = await shell(cwd, 'iverilog -s wishbone_short_strobe_tb *.v bus/*.v "$BENCH" && vvp a.out', {
    BENCH: bench,
  });
  expect(log.match(/answered=.*/g)).toEqual(['answered=1 data=4b460201', 'answered=1', 'answered=1 data=00000005']);
});

test("Vivado's attributes name each port of an AXI interface or a stream, and the reset's polarity", () => {
  const { top, files, buses } = generate({ generator: 'mlkem', slices: 4, butterflies: 1, keySlots: 1, dma: true });
  const text = files[`bus/${top}_axil.v`]!;
  expect(text.match(/X_INTERFACE_INFO/g)).toHaveLength(portsOf(buses!.axil).length);
  for (const part of ['POLARITY ACTIVE_HIGH', 'BUSIF s_axil:m_axil:random:sideload', 'm_axil AWPROT', 'random TREADY'])
    expect(text).toContain(part);
});

test.each<string | ConfigInput>([
  'ntt-1',
  { generator: 'mlkem', butterflies: 2, sets: ['ML-KEM-512'], operations: ['keygen'], keySlots: 1, dma: true },
  { generator: 'ntt', butterflies: 8, streamWidth: 16, polynomials: 2 },
  { generator: 'mlkem', butterflies: 2, sets: ['ML-KEM-768'], operations: ['encaps'] },
])('%j: both tops are clean under -Wall, the AXI example passes, and the driver needs no library', async (design) => {
  const { cwd, top, files } = await folderWith(design);
  for (const bus of ['axil', 'wb']) await shell(cwd, `verilator --lint-only -Wall -y bus bus/${top}_${bus}.v`);
  expect(await shell(cwd, /^iverilog .*axil.*$/m.exec(files['README.md']!)![0])).toContain('PASS');
  expect(await shell(cwd, `gcc ${STRICT_C} -fno-stack-protector -c driver/${top}.c && nm -u ${top}.o`)).toBe('');
});

test.each(['barrett', 'keccak-small', 'ntt-2'])("%s's FuseSoC file lists exactly its sources", (design) => {
  const { top, files } = generate(design);
  const text = files[`${top}.core`]!;
  const listed = [...text.matchAll(/^ +- (.*)/gm)].map(([, path]) => path!);
  expect(new Set(listed)).toEqual(new Set(Object.keys(files).filter((path) => /\.([vch]|svd|py)$/.test(path))));
  for (const [, name] of text.matchAll(/toplevel: (.*)/g))
    expect(Object.values(files).join()).toContain(`module ${name}`);
});

test('with --prefix, two variants of one design run side by side, and their drivers link', async () => {
  const cwd = scratchFolder({
    'soc.v': `module soc;
      integer passed = 0;
      left_ntt4_axil_example left ();
      right_ntt4_axil_example right ();
      initial wait (passed == 2) $finish;
    endmodule`,
    'main.c': `#include "left/driver/left_ntt4.h"
      #include "right/driver/right_ntt4.h"
      int main(void) { return left_ntt4_probe(0x1000) || right_ntt4_probe(0x2000); }\n`,
  });
  for (const [prefix, family] of Object.entries({ left: 'ice40', right: 'ecp5' })) {
    await kemforgeJson(['gen', 'ntt-4', '--family', family, '--prefix', prefix, '--out', prefix], { cwd });
    await shell(cwd, `sed 's/$finish;/soc.passed = soc.passed + 1;/' ${prefix}/example/*axil*.v > ${prefix}.v`);
  }
  expect(await shell(cwd, 'iverilog -s soc *.v */*.v */bus/*.v && vvp a.out')).toMatch(/^PASS\nPASS/);
  await shell(cwd, `gcc ${STRICT_C} main.c */driver/*.c -o firmware`);
});

test.each(['', '9', 'a b', 'a__b', 'x;', 'a'.repeat(40)])('the prefix %j is refused', (prefix) => {
  expect(() => generate('barrett', { prefix })).toThrow('cannot be used');
});
