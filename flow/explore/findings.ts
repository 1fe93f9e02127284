/** What a sweep found: its figures, its Pareto fronts, the peers beside them, and the best core within the limits. */
import { join } from 'node:path';
import type { ConfigInput } from '../../hw-gen/config.ts';
import type { Bus } from '../design.ts';
import { type Measurement, summarisePeer } from '../measure.ts';
import { PEERS, PEER_CAVEAT, PEER_METHOD, type Peer } from '../peers.ts';
import { type Figures, type Goal, type Limits, best, brokenLimits, isWithin, paretoFront } from './pareto.ts';
import type { Axes, Space } from './space.ts';
import type { Point } from './sweep.ts';

export interface MeasuredPoint extends Figures, Pick<Measurement, 'capped' | 'cycles' | 'work' | 'tools'> {
  readonly id: string;
  readonly label: string;
  readonly config: ConfigInput;
  readonly onFront: boolean;
  readonly withinLimits: boolean;
}

export interface TargetFindings {
  readonly target: string;
  /** From small to large. */
  readonly points: readonly MeasuredPoint[];
  readonly failures: readonly { id?: string; label: string; status: string; reason: string }[];
  /** The points that synthesis showed to break a limit, which were not routed. */
  readonly dropped: readonly { id: string; label: string; reason: string }[];
  readonly peers: readonly (Figures & Pick<Peer, 'name' | 'source'>)[];
  /** Absent if no point is within the limits. `file` holds its configuration. */
  readonly answer?: { readonly id: string; readonly label: string; readonly file: string };
}

export interface Question {
  readonly limits: Limits;
  readonly goal: Goal;
  /** The front end that every point includes. */
  readonly bus?: Bus;
  /** The folder for the answers and the plot. */
  readonly out: string;
}

export interface Findings extends Omit<Question, 'out'> {
  readonly version: 1;
  readonly generator: string;
  readonly axes: Axes;
  /** The cores give a result every cycle, so their time is the clock's period. */
  readonly pipelined: boolean;
  readonly targets: readonly TargetFindings[];
  readonly peerNote: string;
  readonly plot: string;
}

export const PLOT_FILE = 'pareto.svg';
export const answerFile = (target: string): string => `best-${target}.json`;

function figuresOf(measurement: Omit<Measurement, 'tools'>, pipelined: boolean): Figures {
  const { luts, ffs, dsps, brams, area, fmaxMHz } = measurement;
  return { luts, ffs, dsps, brams, area, fmaxMHz, microseconds: pipelined ? 1 / fmaxMHz : measurement.microseconds! };
}

function findingsOn(target: string, generator: string, all: readonly Point[], question: Question): TargetFindings {
  const { limits, goal, out } = question;
  const measured = all.flatMap(({ label, config, job, result }) => {
    if (result?.status !== 'measured') return [];
    const { capped, cycles, work, tools } = result.measurement;
    return {
      id: job!.id,
      label,
      config,
      ...figuresOf(result.measurement, result.pipelined),
      capped,
      cycles,
      work,
      tools,
    };
  });
  const front = new Set(paretoFront(measured));
  const winner = best(measured, limits, goal);
  return {
    target,
    points: measured
      .map((point) => ({ ...point, onFront: front.has(point), withinLimits: isWithin(limits, point) }))
      .toSorted((a, b) => a.area - b.area),
    failures: all.flatMap(({ label, job, result }) => {
      if (result?.status === 'measured' || result?.status === 'dropped') return [];
      const { status, reason } = result ?? {
        status: 'unfinished',
        reason: 'its process ended early; the next run tries it again',
      };
      return { id: job?.id, label, status, reason };
    }),
    dropped: all.flatMap(({ label, job, result }) =>
      result?.status === 'dropped'
        ? { id: job!.id, label, reason: brokenLimits(limits, result.atBest).join(', ') }
        : [],
    ),
    // The peers were measured bare.
    peers: PEERS.filter((peer) => !question.bus && peer.generator === generator && peer.target === target).map(
      (peer) => ({
        name: peer.name,
        source: peer.source,
        ...figuresOf(summarisePeer(peer), !peer.cycles),
      }),
    ),
    answer: winner && { id: winner.id, label: winner.label, file: join(out, answerFile(target)) },
  };
}

export function findingsOf({ generator, axes }: Space, points: readonly Point[], question: Question): Findings {
  const on = (name: string): Point[] => points.filter(({ target }) => target === name);
  const targets = new Set(points.map(({ target }) => target));
  return {
    version: 1,
    generator,
    axes,
    limits: question.limits,
    goal: question.goal,
    bus: question.bus,
    pipelined: points.some(({ result }) => result?.status === 'measured' && result.pipelined),
    targets: [...targets].map((target) => findingsOn(target, generator, on(target), question)),
    peerNote: `${PEER_CAVEAT} ${PEER_METHOD}`,
    plot: join(question.out, PLOT_FILE),
  };
}
