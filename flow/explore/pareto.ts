/** Choosing among measured cores. */

export interface Figures {
  readonly luts: number;
  readonly ffs: number;
  readonly dsps: number;
  readonly brams: number;
  readonly area: number;
  readonly fmaxMHz: number;
  /** For one operation. A pipeline gives a result every cycle, so for it this is the clock's period. */
  readonly microseconds: number;
}

export interface Limits {
  readonly maxLuts?: number;
  readonly maxFfs?: number;
  readonly maxDsps?: number;
  readonly maxBrams?: number;
  readonly minMhz?: number;
}

const COSTS = {
  time: ({ microseconds }: Figures) => microseconds,
  area: ({ area }: Figures) => area,
  'area-time': ({ area, microseconds }: Figures) => area * microseconds,
};
export type Goal = keyof typeof COSTS;

/** The cores that no other matches in both area and time while beating it in one, from small to fast. */
export function paretoFront<Core extends Figures>(cores: readonly Core[]): Core[] {
  const front: Core[] = [];
  for (const core of cores.toSorted((a, b) => a.area - b.area || a.microseconds - b.microseconds)) {
    const last = front.at(-1);
    const ties = core.area === last?.area && core.microseconds === last.microseconds;
    if (!last || ties || core.microseconds < last.microseconds) front.push(core);
  }
  return front;
}

/** A core's figures, or the best that they could be. With no clock, none is ruled out. */
export type Demands = Pick<Figures, 'luts' | 'ffs' | 'dsps' | 'brams'> & { readonly fmaxMHz?: number };

/** Each limit that is broken, in words. */
export function brokenLimits(limits: Limits, { luts, ffs, dsps, brams, fmaxMHz = Infinity }: Demands): string[] {
  const { maxLuts, maxFfs, maxDsps, maxBrams, minMhz = 0 } = limits;
  const counts = [
    [luts, maxLuts, 'LUTs'],
    [ffs, maxFfs, 'flip-flops'],
    [dsps, maxDsps, 'DSP blocks'],
    [brams, maxBrams, 'block RAMs'],
  ] as const;
  return [
    ...counts.flatMap(([count, max = Infinity, name]) => (count > max ? `at least ${count} ${name}` : [])),
    ...(fmaxMHz < minMhz ? [`at most ${fmaxMHz} MHz`] : []),
  ];
}

export function isWithin(limits: Limits, core: Demands): boolean {
  return brokenLimits(limits, core).length === 0;
}

/** Looks at every core, since a limit on one resource can rule out the whole front. */
export function best<Core extends Figures>(cores: readonly Core[], limits: Limits, goal: Goal): Core | undefined {
  return cores
    .filter((core) => isWithin(limits, core))
    .toSorted((a, b) => COSTS[goal](a) - COSTS[goal](b) || a.area - b.area || a.microseconds - b.microseconds)[0];
}
