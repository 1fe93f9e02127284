import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';

test.each([
  [['gen', 'ntt-3'], 'there is no design "ntt-3": choose one of barrett'],
  [['gen', '--config', 'absent.json'], 'cannot read absent.json: no such file'],
  [['gen', '--config', 'bad.json'], 'bad.json: butterflies: must be one of'],
  [['gen', '--family', 'xilinx'], 'Allowed choices are generic, ice40, ecp5'],
  [['verify', '--vectors', 'bad.json'], 'bad.json'],
  [['verify', '--seed', '-1'], 'Give a whole number'],
  [['pnr', '--target', 'ecp5-12k'], 'there is no target "ecp5-12k": choose one of ice40-up5k'],
  [['pnr', '--verilog', 'a.v'], '--verilog needs --top'],
])('%j is bad usage, and writes nothing', async (args, message) => {
  const cwd = scratchFolder({ 'bad.json': '{"generator": "ntt", "butterflies": 5}' });
  const { exitCode, stdout, stderr } = await kemforge(args, { cwd });
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toContain(message);
  expect(readdirSync(cwd)).toEqual(['bad.json']);
});

test('a missing tool is named with its cure', async () => {
  const env = { PATH: scratchFolder(), KEMFORGE_BUILD: scratchFolder() };
  const verify = await kemforge(['verify'], { env });
  expect(verify).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"npm run kemforge -- setup icarus" installs it'),
  });
  const doctor = await kemforge(['doctor'], { env });
  expect(doctor.stdout).toContain('brew install icarus-verilog verilator');
  expect(doctor.stdout).toMatch(/yosys.*embedded/);
});

test("gen writes a configuration's core, replaces its own files, and keeps the user's", async () => {
  const cwd = scratchFolder({ 'my ntt.json': '\uFEFF{"generator": "ntt",\r\n"name": "my_ntt"}', 'README.md': 'mine' });
  const args = ['gen', '--config', 'my ntt.json', '--out'];
  for (const family of ['ice40', 'ecp5']) await kemforgeJson([...args, 'a b', '--family', family], { cwd });
  expect(readFileSync(join(cwd, 'a b/my_ntt_ram.v'), 'utf8')).toContain('DP16KD');
  expect(await kemforge([...args, '.'], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('would be lost'),
  });
  expect(readdirSync(cwd).toSorted()).toEqual(['README.md', 'a b', 'my ntt.json']);
});

test('a failing case exits with 1, and the command that it prints repeats it with waves', async () => {
  const zeros = Array.from({ length: 256 }, () => 0);
  const cases = [{ name: "it's wrong", op: 'ntt', a: zeros, expected: zeros.with(5, 1) }];
  const cwd = scratchFolder({ 'v.json': JSON.stringify({ cases }) });
  const args = ['verify', '--vectors', 'v.json', '--sim', 'icarus', "--case=v/it's wrong", '--json'];
  const failed = await kemforge(args, { cwd });
  expect(failed.exitCode).toBe(1);
  const { seed, failures } = JSON.parse(failed.stdout);
  expect(failures[0].repeat).toContain(
    `cli/main.ts verify ntt-4 --vectors v.json --seed ${seed} --sim icarus '--case=v/it'\\''s wrong' --waves`,
  );
  const { waves } = JSON.parse((await kemforge([...args, '--waves'], { cwd })).stdout);
  expect(readFileSync(join(waves, 'v_it_s_wrong-icarus.vcd'), 'utf8')).toContain('cmd_valid');
});
