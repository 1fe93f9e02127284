import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';

test('the iCEBreaker gets a bitstream that meets its clock', async () => {
  const out = scratchFolder();
  const { bitstream, fmaxMHz, clockMHz, load } = await kemforgeJson(['pnr', '--board', 'icebreaker', '--out', out]);
  expect(clockMHz).toBe(30);
  expect(fmaxMHz).toBeGreaterThanOrEqual(clockMHz);
  expect(load).toEqual(['openFPGALoader', '-b', 'ice40_generic', join(out, 'mlkem-small.bin')]);
  // The word that an iCE40 synchronises on.
  expect(readFileSync(bitstream).subarray(0, 64).toString('hex')).toContain('7eaa997e');
});

test("a user's board that misses its clock is a failure, and gets no bitstream", async () => {
  const board = { target: 'ice40-up5k', constraints: 'my pins.pcf', oscillatorMHz: 12, clockMHz: 48 };
  const pins = '\uFEFFset_io oscillator 20\r\nset_io uart_rx 2\r\nset_io uart_tx 3\r\n';
  const cwd = scratchFolder({ 'my board.json': JSON.stringify(board), 'my pins.pcf': pins });
  const { exitCode, stderr } = await kemforge(['pnr', '--board', 'my board.json', '--seeds', '1', '--out', 'out'], {
    cwd,
  });
  expect(stderr).toMatch(/reaches [\d.]+ MHz on my board, and misses its clock of 48 MHz/);
  expect(exitCode).toBe(1);
  expect(existsSync(join(cwd, 'out'))).toBe(false);
});
