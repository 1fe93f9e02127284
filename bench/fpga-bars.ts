/** The designs whose figures are published, and what each must reach. */
import type { Bus } from '../flow/design.ts';
import type { Measurement } from '../flow/measure.ts';

export type Figure = 'luts' | 'dsps' | 'fmaxMHz' | 'microseconds' | 'areaTime' | 'cycles';

export interface Published {
  readonly design: string;
  readonly target: string;
  /** The front end that it is measured with. */
  readonly bus?: Bus;
  readonly atMost?: Partial<Record<Figure, number>>;
  readonly atLeast?: Partial<Record<Figure, number>>;
}

export const PUBLISHED: readonly Published[] = [
  { design: 'barrett', target: 'ecp5-25k', atMost: { luts: 140, dsps: 1 }, atLeast: { fmaxMHz: 180 } },
  { design: 'butterfly', target: 'ecp5-25k' },
  { design: 'ntt-1', target: 'ecp5-25k' },
  { design: 'ntt-2', target: 'ecp5-25k' },
  { design: 'ntt-4', target: 'ecp5-25k', atMost: { areaTime: 25_000 } },
  { design: 'ntt-8', target: 'ecp5-25k' },
  { design: 'ntt-16', target: 'ecp5-25k', atMost: { microseconds: 1.65 } },
  { design: 'ntt-1', target: 'ice40-up5k' },
  { design: 'ntt-4', target: 'ice40-up5k', atMost: { microseconds: 20, luts: 3200 } },
  { design: 'ntt-8', target: 'ice40-up5k', atMost: { microseconds: 14 } },
  { design: 'keccak-small', target: 'ice40-up5k' },
  { design: 'keccak-fast', target: 'ecp5-45k' },
  {
    design: 'mlkem-small',
    target: 'ice40-up5k',
    atMost: { cycles: 400_000, microseconds: 3800, luts: 4200 },
    atLeast: { fmaxMHz: 30 },
  },
  { design: 'mlkem-fast', target: 'ecp5-45k', atMost: { cycles: 8900, luts: 18_500 }, atLeast: { fmaxMHz: 75 } },
  { design: 'mlkem-vault', target: 'ecp5-45k', bus: 'wishbone', atMost: { luts: 16_500 }, atLeast: { fmaxMHz: 85 } },
];

export function judge({ atMost = {}, atLeast = {} }: Published, result: Measurement): { met: boolean; text: string }[] {
  const figures = { ...result, cycles: result.work?.cycles };
  const against = (bars: Published['atMost'] & object, words: string, sign: number): { met: boolean; text: string }[] =>
    Object.entries(bars).map(([name, bar]) => {
      const value = figures[name as Figure] ?? NaN;
      return { met: sign * (bar - value) >= 0, text: `${name} is ${value}, and must be ${words} ${bar}` };
    });
  return [...against(atMost, 'at most', 1), ...against(atLeast, 'at least', -1)];
}
