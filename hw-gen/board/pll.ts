/** Chooses a PLL's dividers. */
import { UsageError } from '../../src/errors.ts';
import type { Cell } from '../hdl/module.ts';
import type { Dividers, Pll, PllNets, Technology } from '../tech/technology.ts';

export interface ClockSettings {
  readonly technology: Technology;
  readonly oscillatorMHz: number;
  /** The PLL comes as near to this as it can from below. */
  readonly clockMHz: number;
  /** Whether the oscillator is on the PLL's own pad, which then serves nothing else. */
  readonly pllPad: boolean;
}

const within = (value: number, [min, max]: readonly [number, number]): boolean => min <= value && value <= max;

function candidates(model: Pll, oscillatorMHz: number): (Dividers & { vco: number; mhz: number })[] {
  return model.inputDividers
    .filter((input) => within(oscillatorMHz / input, model.detectorMHz))
    .flatMap((input) =>
      model.feedbackDividers.flatMap((feedback) =>
        model.outputDividers.flatMap((output) => {
          const detectorMHz = oscillatorMHz / input;
          const vco = detectorMHz * feedback * (model.feedsBackOutput ? output : 1);
          const mhz = Number((vco / output).toFixed(6));
          const fits = within(vco, model.vcoMHz) && within(mhz, model.outputMHz);
          return fits ? { input, feedback, output, detectorMHz, vco, mhz } : [];
        }),
      ),
    );
}

export function pll(settings: ClockSettings): { readonly mhz: number; readonly cell: (nets: PllNets) => Cell } {
  const { technology, oscillatorMHz, clockMHz, pllPad } = settings;
  const { pll: model, family } = technology;
  if (!model) throw new UsageError(`the ${family} family has no PLL`);
  if (!within(oscillatorMHz, model.detectorMHz))
    throw new UsageError(`the ${family} PLL takes ${model.detectorMHz.join(' to ')} MHz, not ${oscillatorMHz} MHz`);
  const offCentre = (vco: number): number => Math.abs(2 * vco - model.vcoMHz[0] - model.vcoMHz[1]);
  const [best] = candidates(model, oscillatorMHz)
    .filter(({ mhz }) => mhz <= clockMHz)
    .toSorted((a, b) => b.mhz - a.mhz || a.input - b.input || offCentre(a.vco) - offCentre(b.vco));
  if (best) return { mhz: best.mhz, cell: (nets) => model.cell(best, nets, pllPad) };
  throw new UsageError(
    `the ${family} PLL cannot make ${clockMHz} MHz or less from ${oscillatorMHz} MHz: raise the clock`,
  );
}
