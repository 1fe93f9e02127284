import { execa } from 'execa';
import { expect, test } from 'vitest';
import { type ConfigInput, generate } from '../../hw-gen/index.ts';
import { scratchFolder } from '../support/cli.ts';

const STRICT_C = '-std=c99 -pedantic -Wall -Wextra -Wconversion -Werror -ffreestanding -O2'.split(' ');

/** Turns what an XML parser finds in an SVD file into C that compiles only if the driver's header agrees. */
const SVD_TO_C = `
import sys, xml.etree.ElementTree as tree
peripheral = tree.parse(sys.argv[1]).find("peripherals/peripheral")
prefix = peripheral.findtext("name")
def same(macro, value): print(f'_Static_assert({prefix}_{macro} == {value}, "");')
for register in peripheral.iter("register"):
    name = register.findtext("name")
    same(name, register.findtext("addressOffset"))
    if register.find("readAction") is not None: print(f"/* a read changes {name} */")
    for field in register.iter("field"):
        label, offset, width = (field.findtext(tag) for tag in ("name", "bitOffset", "bitWidth"))
        if width == "1": same(f"{name}_{label}", f"1u << {offset}")
        else: same(f"{name}_{label}({prefix}_{name}_{label}_OF(~0u))", (2 ** int(width) - 1) << int(offset))
        for code in field.iter("enumeratedValue"): same(f"{label}_{code.findtext('name')}", code.findtext("value"))
`;

test.each<string | ConfigInput>(['mlkem-vault', { generator: 'ntt', butterflies: 1 }])(
  '%j: the SVD file agrees with the C header',
  async (design) => {
    const { top, files, buses } = generate(design);
    const cwd = scratchFolder(files);
    const { stdout } = await execa('python3', ['-c', SVD_TO_C, `${top}.svd`], { cwd });
    await execa('gcc', ['-fsyntax-only', '-include', `driver/${top}.h`, '-xc', '-'], { cwd, input: stdout });
    for (const name of Object.keys(buses.peripheral.map)) expect(stdout).toContain(`_${name} ==`);
    expect(stdout.match(/a read changes \w+/g)).toEqual(['a read changes DATA_OUT']);
  },
);

test('crypto_kem has the functions and sets of its core, and asks for the address', async () => {
  const config = { generator: 'mlkem', butterflies: 2, sets: ['ML-KEM-1024'], operations: ['decaps'] } as const;
  const cwd = scratchFolder(generate(config).files);
  const compile = (...flags: string[]) => execa('gcc', [...STRICT_C, ...flags, '-c', 'crypto_kem/kem.c'], { cwd });
  await expect(compile()).rejects.toThrow('define KF_MLKEM_BASE');
  await expect(compile('-DKF_MLKEM_BASE=0', '-DKF_MLKEM_PARAMETER_SET=768')).rejects.toThrow('must be one of 1024');
  await compile('-DKF_MLKEM_BASE=0');
  const { stdout } = await execa('nm', ['--defined-only', '--extern-only', 'kem.o'], { cwd });
  expect(stdout).toMatch(/^\w+ T crypto_kem_dec$/);
});

test("crypto_kem compiles without a warning, also with NIST's randombytes", async () => {
  const header = 'int randombytes(unsigned char *x, unsigned long long xlen);\n';
  const cwd = scratchFolder({ ...generate('mlkem-small').files, 'rng.h': header });
  for (const flags of [[], ['-I.', '-DKF_MLKEM_SMALL_RANDOMBYTES_HEADER="rng.h"']]) {
    const args = [...STRICT_C, '-DKF_MLKEM_SMALL_BASE=0', ...flags, '-c', 'crypto_kem/kem.c'];
    expect((await execa('gcc', args, { cwd })).stderr).toBe('');
  }
});
