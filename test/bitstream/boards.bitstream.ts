import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openSerial } from '../../flow/backends.ts';
import { circuitOf } from '../../flow/design.ts';
import { findTarget } from '../../fpga/targets.ts';
import { simulationFiles, synthesise } from '../../fpga/synthesis.ts';
import { simulatedBoard } from '../../sim/board.ts';
import { unpackDebian } from '../../tools/debian.ts';
import { run } from '../../tools/run.ts';
import { packagePath } from '../../tools/workspace.ts';
import { answersOf, cableTo, topFor } from '../support/board.ts';
import { kemforgeJson, scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

test('the ULX3S gets a bitstream for its part that meets its clock', async () => {
  const { bitstream, routed, fmaxMHz, clockMHz, load } = await kemforgeJson(['pnr', '--board', 'ulx3s']);
  expect(clockMHz).toBe(75);
  expect(fmaxMHz).toBeGreaterThanOrEqual(clockMHz);
  expect(load).toEqual(['openFPGALoader', '-b', 'ulx3s', bitstream]);
  expect(readFileSync(bitstream, 'latin1')).toContain('Part: LFE5U-45F-6CABGA381');
  expect(readFileSync(routed, 'utf8')).toContain('MODE EHXPLLL');
  // uart_rx, and both places of the ESP32's GPIO0.
  expect(readFileSync(routed, 'utf8').match(/PULLMODE UP/g)).toHaveLength(3);
});

test("the iCEBreaker's .asc, turned back into Verilog, does ML-KEM-512 at its UART pins", async () => {
  const { routed, fmaxMHz, clockMHz, baud } = await kemforgeJson(['pnr', '--board', 'icebreaker']);
  expect(fmaxMHz).toBeGreaterThanOrEqual(clockMHz);

  // These pins are typed in apart from constraints/, so that a mistake there shows.
  const cwd = scratchFolder({ 'pins.pcf': 'set_io oscillator 35\nset_io uart_rx 6\nset_io uart_tx 9\n' });
  const icestorm = await unpackDebian({ name: 'icestorm', suite: 'trixie', packages: ['fpga-icestorm'] });
  const script = [packagePath('test/bitstream/unbuild.py'), join(icestorm, 'usr/share/fpga-icestorm/python')];
  await run('python3', [...script, '-s', '-d', 'sg48', '-p', 'pins.pcf', routed], { cwd, timeoutSeconds: 1800 });
  const chip = readFileSync(join(cwd, 'chip.v'), 'utf8');

  // The simulated PLL does not multiply, so its settings are checked here.
  const setting = (name: string) => Number.parseInt(new RegExp(`\\.${name}\\(\\d'b(\\d+)\\)`).exec(chip)![1], 2);
  expect((12 * (setting('DIVF') + 1)) / (setting('DIVR') + 1) / 2 ** setting('DIVQ')).toBe(clockMHz);

  // Synthesis is cached. It is asked only for Yosys's models of the RAMs and the DSP block.
  const options = { dsp: true, bare: true, progress: quiet };
  const synthesis = await synthesise(circuitOf(await topFor('icebreaker')), findTarget('ice40-up5k'), options);
  const cells = (await simulationFiles(synthesis))['cells.v'].replace(/^module SB_PLL40_PAD\b.*?^endmodule/ms, '');
  const top = { top: 'chip', verilog: { 'chip.v': chip, 'cells.v': cells }, mhz: clockMHz, baud };
  const { path } = await cableTo((await simulatedBoard(top, { netlist: true, progress: quiet }))());

  const backend = await openSerial({ path, timeoutMs: 300_000 });
  onTestFinished(() => backend.close());
  expect(backend.clock).toEqual({ mhz: clockMHz });
  expect(await answersOf('ML-KEM-512', backend.kems['ML-KEM-512'])).toEqual(await answersOf('ML-KEM-512'));
});
