/** Vega-Lite to SVG, with no browser and no canvas. */
import { View, parse } from 'vega';
import { type TopLevelSpec, compile } from 'vega-lite';

export type { TopLevelSpec as PlotSpec };

/** The spec must hold its own data. The background is white, so that the plot can be read on a dark page too. */
export async function plotSvg(spec: TopLevelSpec): Promise<string> {
  const view = new View(parse(compile({ background: 'white', ...spec }).spec), { renderer: 'none' });
  try {
    return `${await view.toSVG()}\n`;
  } finally {
    view.finalize();
  }
}
