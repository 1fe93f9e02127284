/** The account of a vector file: what ran, and why the rest did not. */
import type { Outcome } from '../runner.ts';
import type { Skipped } from './record.ts';

export interface NotRun {
  readonly reason: string;
  readonly cases: number;
  readonly firstLine?: number;
}

/** A file as it was read. */
export interface VectorFile {
  readonly file: string;
  /** The expectedResults.json of an ACVP prompt. */
  readonly answers?: string;
  readonly records: number;
  /** The names of those that can run. */
  readonly cases: readonly string[];
  readonly notRun: readonly NotRun[];
}

/** A case counts once, however many simulators ran it. */
export interface VectorReport extends Omit<VectorFile, 'cases'> {
  /** All that the file holds: passed, failed and not run. */
  readonly cases: number;
  readonly passed: number;
  readonly failed: number;
}

const MAX_REASONS_SHOWN = 10;

export const casesIn = (notRun: readonly NotRun[]): number => notRun.reduce((sum, { cases }) => sum + cases, 0);

export function byReason(skipped: readonly Skipped[]): NotRun[] {
  const found = new Map<string, NotRun>();
  for (const { reason, line } of skipped) {
    const { cases = 0, firstLine = line } = found.get(reason) ?? {};
    found.set(reason, { reason, cases: cases + 1, firstLine });
  }
  return [...found.values()];
}

export function reasonLines(notRun: readonly NotRun[]): string[] {
  const rest = casesIn(notRun.slice(MAX_REASONS_SHOWN));
  return [...notRun.slice(0, MAX_REASONS_SHOWN), ...(rest > 0 ? [{ reason: 'other reasons', cases: rest }] : [])].map(
    ({ reason, cases, firstLine }: NotRun) =>
      `${cases} not run: ${reason}${firstLine ? ` (${cases > 1 ? 'first on ' : ''}line ${firstLine})` : ''}`,
  );
}

export function vectorReports(files: readonly VectorFile[], outcomes: readonly Outcome[]): VectorReport[] {
  const ran = new Set(outcomes.map(({ name }) => name));
  const failures = new Set(outcomes.filter(({ failure }) => failure).map(({ name }) => name));
  return files.map(({ cases, notRun, ...file }) => {
    const [run, failed] = [ran, failures].map((names) => cases.filter((name) => names.has(name)).length) as [
      number,
      number,
    ];
    const left = run < cases.length ? [{ reason: '--case names another', cases: cases.length - run }] : [];
    return {
      ...file,
      cases: cases.length + casesIn(notRun),
      passed: run - failed,
      failed,
      notRun: [...notRun, ...left],
    };
  });
}
