import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runSoc } from '../../flow/soc.ts';
import { generate } from '../../hw-gen/index.ts';
import { ORACLES } from '../../sim/kem-program.ts';
import { randomBytes, seededRandom } from '../../sim/random.ts';
import { shippedFiles } from '../../sim/soc/firmware.ts';
import { buildSystem } from '../../sim/soc/system.ts';
import { Failure } from '../../src/errors.ts';
import { requireSocTool } from '../../tools/soc-tools.ts';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';
import { mainOf, needsSocTools } from './rig.ts';

needsSocTools();

const BUSES = ['wishbone', 'axil'] as const;

test.each(BUSES)('mlkem-vault on %s gives the cycles of its three operations', async (bus) => {
  const result = await kemforgeJson(['soc', 'mlkem-vault', '--bus', bus]);
  expect(result).toMatchObject({
    design: 'mlkem-vault',
    bus,
    set: 'ML-KEM-768',
    checkedAgainst: '@noble/post-quantum',
  });
  const { keygen, encaps, decaps } = result.cycles;
  expect(result.totalCycles).toBe(keygen + encaps + decaps);
  // The RAM takes 2 cycles for each word of ek and c.
  expect(encaps).toBeGreaterThan((2 * (1184 + 1088)) / 4);
});

test.each([
  ['mlkem-small', 'wishbone'],
  ['mlkem-vault', 'wishbone'],
  ['mlkem-vault', 'axil'],
] as const)("%s on %s: the driver's example sleeps, and one interrupt ends each command", async (design, bus) => {
  const [core, noble] = [generate(design), ORACLES['ML-KEM-768']];
  const input = randomBytes(seededRandom(1, design), 96);
  const files = {
    ...(await shippedFiles('test/soc', ['interrupts.c'])),
    'example.c': core.files[`example/${core.top}_interrupts.c`],
  };
  const { sent } = await (await buildSystem(core, bus, quiet)).run({ files }, { input });
  const { sharedSecret } = noble.encapsulate(noble.keygen(input.slice(0, 64)).publicKey, input.slice(64));
  expect(sent).toEqual([sharedSecret, sharedSecret, Uint8Array.of(3)]);
});

test('the options change what is timed', async () => {
  const core = generate('mlkem-vault');
  const total = async (options) => (await runSoc(core, options, quiet)).totalCycles;
  const usual = await total({});
  expect(await total({ set: 'ML-KEM-512' })).toBeLessThan(usual);
  for (const options of [{ set: 'ML-KEM-1024' }, { optimize: '0' }, { unaligned: true }, { calls: 'plain' }])
    expect(await total(options)).toBeGreaterThan(usual);
});

test('a configuration with one operation and one set is timed for those', async () => {
  const config = { generator: 'mlkem', slices: 4, butterflies: 1, sets: ['ML-KEM-512'], operations: ['decaps'] };
  const cwd = scratchFolder({ 'my core.json': JSON.stringify(config) });
  const result = await kemforgeJson(['soc', '--config', 'my core.json', '-Os'], { cwd });
  expect(result).toMatchObject({ design: 'my core', set: 'ML-KEM-512', optimize: 's' });
  expect(Object.keys(result.cycles)).toEqual(['decaps']);
});

test.each(['ntt-1', 'ntt-8', 'ntt-16'])('%s multiplies through its driver', async (design) => {
  const { cycles } = await runSoc(generate(design), { unaligned: design === 'ntt-8' }, quiet);
  expect(Object.keys(cycles)).toEqual(['load', 'compute', 'unload']);
});

test('a wrong answer is a failure', async () => {
  const core = generate('mlkem-fast');
  const path = `driver/${core.top}.c`;
  const spoiled = `#define ${core.top}_decaps honest_decaps
${core.files[path]}
#undef ${core.top}_decaps
int ${core.top}_decaps(uintptr_t base, unsigned set, const uint8_t *dk, const uint8_t *c, uint8_t K[32]) {
  int result = honest_decaps(base, set, dk, c, K);
  K[31] ^= 0x80;
  return result;
}
`;
  await expect(runSoc({ ...core, files: { ...core.files, [path]: spoiled } }, {}, quiet)).rejects.toEqual(
    new Failure("the driver's K from Decaps differs from that of @noble/post-quantum"),
  );
});

describe.each(BUSES)('on %s', (bus) => {
  test.each([
    ['__asm__ volatile("ebreak")', 'the CPU trapped in main'],
    ['sleep_until_interrupt()', 'the firmware hung: after 20000 cycles it is in main'],
    ['*(volatile int *)0x10000 = 1', 'the CPU made an access to 0x10000, where there is nothing'],
    ['*(volatile int *)CORE = 1', "the core refused the CPU's access to 0x40000000"],
    ['check(DRIVER(compute)(CORE, 99, 0, 0, 0))', 'the firmware ended with KF_NTT1_BAD_ARGUMENT'],
  ])('%s is a failure', async (body, message) => {
    const system = await buildSystem(generate('ntt-1'), bus, quiet);
    await expect(system.run(mainOf(body), { maxCycles: 20_000 })).rejects.toEqual(new Failure(message));
  });
});

test("the user's own CPU is taken, also with CRLF line ends, and its trap is exit status 1", async () => {
  const text = readFileSync((await requireSocTool('picorv32')).path, 'utf8');
  const broken = text.replace('trap <= 0;', 'trap <= 1;').replaceAll('\n', '\r\n');
  const cwd = scratchFolder({ 'my cpu.v': `\uFEFF${broken}` });
  expect(await kemforge(['soc', 'ntt-1'], { cwd, env: { KEMFORGE_PICORV32: 'my cpu.v' } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('the CPU trapped'),
  });
});
