import { expect, test } from 'vitest';
import { plotSvg } from '../../tools/plot.ts';

test('a plot is SVG with a mark for each row, in which text stays text', async () => {
  const svg = await plotSvg({
    data: { values: [{ name: '<script>' }, { name: 'b' }] },
    mark: 'text',
    encoding: { text: { field: 'name' } },
  });
  expect(svg).toMatch(/^<svg .*>&lt;script&gt;<\/text>.*>b<\/text>.*<\/svg>\n$/);
});
