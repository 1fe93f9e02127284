/** Synthesis can drop logic and still exit 0. These checks refuse such a netlist before it is measured. */
import { Failure } from '../src/errors.ts';
import { type NetlistCell, type NetlistModule, cellBits, isFlipFlop } from './netlist.ts';

const FATAL_WARNINGS = [
  {
    pattern: /^Warning: Driver-driver conflict.*/m,
    cure: 'Yosys does this on iCE40 when two registers follow a multiplier: put (* keep *) on the first.',
  },
  { pattern: /^Warning: multiple conflicting drivers.*/m, cure: 'Give that signal one driver.' },
  { pattern: /^Warning: Wire .* is used but has no driver.*/m, cure: 'Drive that signal.' },
];

function isLogic(cell: NetlistCell): boolean {
  return isFlipFlop(cell) || /^(SB_)?LUT4$|^SB_CARRY$|^CCU2C$/.test(cell.type);
}

export function refuseLostLogic(top: string, core: NetlistModule, log: string): void {
  const refuse = (evidence: string): never => {
    throw new Failure(`synthesis lost logic in ${top}, so there is nothing honest to report. ${evidence}`);
  };
  for (const { pattern, cure } of FATAL_WARNINGS) {
    const warning = pattern.exec(log)?.[0];
    if (warning) refuse(`Yosys says:\n  ${warning}\n${cure}`);
  }

  const ports = Object.entries(core.ports);
  const driven = new Set([
    '0',
    '1',
    ...ports.flatMap(([, port]) => (port.direction === 'input' ? port.bits : [])),
    ...Object.values(core.cells).flatMap((cell) => cellBits(cell, 'output')),
  ]);
  const outputs = ports.filter(([, port]) => port.direction === 'output');
  for (const [name, port] of outputs) {
    if (!port.bits.every((bit) => driven.has(bit))) refuse(`Nothing drives all of its output "${name}".`);
  }
  if (outputs.every(([, port]) => port.bits.every((bit) => typeof bit === 'string')))
    refuse('Every output is a constant.');
  for (const [name, cell] of Object.entries(core.cells)) {
    const floating = cellBits(cell, 'input').some((bit) => typeof bit === 'number' && !driven.has(bit));
    if (isLogic(cell) && floating) refuse(`Nothing drives an input of the cell ${name}.`);
  }
}

/** nextpnr takes every port of an iCE40 DSP for a register, so a path through one that has none would go untimed. */
export function refuseUntimedDsps(top: string, core: NetlistModule): void {
  for (const [name, { type, parameters }] of Object.entries(core.cells)) {
    if (type !== 'SB_MAC16') continue;
    const setting = (key: string): number => Number.parseInt(parameters[key] ?? '0', 2);
    const resultIsRegistered = (half: 'TOP' | 'BOT'): boolean =>
      [false, true, setting(`${half}_8x8_MULT_REG`) === 1, setting('PIPELINE_16x16_MULT_REG2') === 1][
        setting(`${half}OUTPUT_SELECT`)
      ]!;
    if (setting('NEG_TRIGGER')) {
      throw new Failure(
        `the DSP block ${name} of ${top} runs on the clock's falling edge, which nextpnr takes for the rising one. ` +
          'Use the rising edge, or measure with --no-dsp.',
      );
    }
    if (setting('A_REG') && setting('B_REG') && resultIsRegistered('TOP') && resultIsRegistered('BOT')) continue;
    throw new Failure(
      `the DSP block ${name} of ${top} does not hold its operands and its result in its own registers, so nextpnr cannot time it. ` +
        'Instantiate SB_MAC16 with those registers on, or measure with --no-dsp.',
    );
  }
}
