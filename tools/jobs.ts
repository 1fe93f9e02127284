import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';

/** Says what is happening, for people who are waiting. */
export type Progress = (message: string) => void;

export const CORES: number = availableParallelism();

/** Runs work that keeps one core busy, at most one job to a core. */
export const onFreeCore: LimitFunction = pLimit(CORES);

/** Calls `report` once a minute until `work` has ended. */
export function eachMinuteOf<Result>(work: Promise<Result>, report: (minutes: number) => void): Promise<Result> {
  let minutes = 0;
  const timer = setInterval(() => report(++minutes), 60_000);
  return work.finally(() => clearInterval(timer));
}
