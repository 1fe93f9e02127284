/** One point of a sweep, with every handshake. */
import { appendFileSync } from 'node:fs';
import { type Causes, causesOf } from '../../src/evaluation/model/causes.ts';
import { type CostTable, type Forecast, forecast } from '../../src/evaluation/model/forecast.ts';
import type { Scenario } from '../../src/evaluation/model/scenario.ts';
import { csvCell } from '../text.ts';

export const BUILDS_HEADER = 'point,kem,ms\n';
const ROWS_PER_WRITE = 2000;

export interface Job {
  readonly point: number;
  readonly scenario: Scenario;
  readonly costs: CostTable;
  /** Where its rows of builds.csv go. */
  readonly file: string;
}

export interface Outcome extends Omit<Forecast, 'scenario'> {
  /** Absent for ntor v3 itself, and on a network that is overloaded. */
  readonly causes?: Causes;
}

export function runPoint({ point, scenario, costs, file }: Job): Outcome[] {
  appendFileSync(file, '');
  const writeRows = (kem: string, times: Float64Array): void => {
    const labels = `${point},${csvCell(kem)},`;
    for (let start = 0; start < times.length; start += ROWS_PER_WRITE) {
      let rows = '';
      for (const ms of times.subarray(start, start + ROWS_PER_WRITE)) rows += `${labels}${ms.toFixed(3)}\n`;
      appendFileSync(file, rows);
    }
  };
  return forecast(scenario, costs, writeRows).map(({ kem, cellBytes, capacity, builds }) => {
    const added = kem === 'none' ? undefined : builds && { ms: builds.addedMs, errorMs: builds.addedErrorMs };
    return { kem, cellBytes, capacity, builds, causes: added && causesOf(scenario, costs[kem]!, costs.none, added) };
  });
}
