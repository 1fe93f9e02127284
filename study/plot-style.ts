/** Okabe and Ito's, which colour-blind readers can tell apart. */
export const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00'];

export const CONFIG = {
  axis: { labelFontSize: 11, titleFontWeight: 'normal', labelLimit: 230, gridColor: '#eee' },
  legend: { orient: 'bottom', title: null, labelFontSize: 11 },
  title: { anchor: 'start' },
} as const;

interface Colour {
  readonly field: string;
  readonly type: 'nominal';
  readonly scale: { domain: string[]; range: string[] };
}

export function colour(field: string, domain: readonly string[], range = COLOURS): Colour {
  return { field, type: 'nominal', scale: { domain: [...domain], range } };
}

/** One row of a plot for each `label`, in the order of the data. */
export const ROWS = { field: 'label', type: 'nominal', sort: null, title: null } as const;
