/** How the study writes names and figures. */
import { csvFormat, csvFormatValue } from 'd3-dsv';
import { figure } from '../src/evaluation/claims.ts';
import type { Percentiles } from '../src/evaluation/model/forecast.ts';
import type { Estimate } from '../src/evaluation/statistics.ts';

export const handshakeName = (kem: string): string => (kem === 'none' ? 'ntor v3' : kem);

/** A mean and its standard error, to the error's first two digits but no finer than a hundredth. */
export function withError({ ms, errorMs }: Estimate): string {
  const decimals = errorMs >= 10 ? 0 : errorMs >= 1 ? 1 : 2;
  const [mean, error] = [ms, errorMs].map((value) => value.toFixed(decimals));
  return Number(error) > 0 ? `${mean} ± ${error}` : mean!;
}

/** A CPU time and half the width of its 95% interval. */
export function withMargin(value: number, margin: number): string {
  const decimals = value < 100 ? 1 : 0;
  const half = margin.toFixed(decimals);
  return `${value.toFixed(decimals)}${margin > 0 ? ` ± ${half}` : ''}`;
}

export const percentileText = ({ medianMs, p90Ms, p99Ms }: Percentiles): string =>
  [medianMs, p90Ms, p99Ms].map(figure).join(' / ');

/** For the report's page and for the docs alike. */
export type Table = [head: string[], rows: string[][]];

/** A spreadsheet would run text that starts like a formula. */
const inert = (text: string): string => text.replace(/^[=+\-@\t\r]/, "'$&");

export const csvCell = (text: string): string => csvFormatValue(inert(text));

export function csv(rows: readonly object[]): string {
  const inertRow = (row: object): object =>
    Object.fromEntries(
      Object.entries(row).map(([name, value]) => [name, typeof value === 'string' ? inert(value) : value]),
    );
  return `${csvFormat(rows.map(inertRow))}\n`;
}
