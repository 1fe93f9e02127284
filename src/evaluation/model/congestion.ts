/** TCP's congestion window, in segments, under the two algorithms that the model has. Times are in milliseconds. */
export const CONGESTION_CONTROLS = ['reno', 'cubic'] as const;
export type CongestionControl = (typeof CONGESTION_CONTROLS)[number];

const INITIAL_WINDOW = 10;
const MIN_THRESHOLD = 2;

export class Reno {
  size = INITIAL_WINDOW;
  /** Below it, the window is in slow start. */
  threshold = Infinity;

  /** A segment arrived while the window was full, and past slow start. */
  avoidCongestion(_now: number): void {
    this.size += 1 / Math.floor(this.size);
  }

  onLoss(): void {
    this.size = this.threshold = Math.max(Math.floor(this.size / 2), MIN_THRESHOLD);
  }

  onTimeout(): void {
    this.size = 1;
  }

  /** Sending starts again, with nothing in flight. */
  onResume(_idleMs: number, _now: number): void {}
}

/** Linux's values of the two constants of CUBIC. */
const BETA = 717 / 1024;
const C = 410 / 1024;
/** The segments that Reno would gain in a round trip, if it backed off by BETA and were to be as fast as now. */
const RENO_GAIN = (3 * (1 - BETA)) / (1 + BETA);

/** As in Linux's tcp_cubic.c, without HyStart, which acts only on a window of 16 or more in slow start. */
export class Cubic extends Reno {
  readonly #minRttMs: number;
  #sizeAtLoss = 0;
  /** The time since the last loss. The curve is flat at `plateau`, `plateauMs` after `start`. */
  #epoch: { start: number; plateau: number; plateauMs: number; renoSize: number } | undefined;

  constructor(minRttMs: number) {
    super();
    this.#minRttMs = minRttMs;
  }

  override avoidCongestion(now: number): void {
    const size = Math.floor(this.size);
    const plateau = Math.max(this.#sizeAtLoss, size);
    this.#epoch ??= { start: now, plateau, plateauMs: 1000 * Math.cbrt((plateau - size) / C), renoSize: size };
    const epoch = this.#epoch;
    epoch.renoSize += RENO_GAIN / size;
    const seconds = (now + this.#minRttMs - epoch.start - epoch.plateauMs) / 1000;
    const target = Math.max(epoch.plateau + Math.trunc(C * seconds ** 3), Math.floor(epoch.renoSize));
    const slowest = this.#sizeAtLoss === 0 ? 20 : 100 * size;
    const arrivalsPerSegment = target > size ? Math.min(Math.floor(size / (target - size)), slowest) : slowest;
    this.size += 1 / Math.max(arrivalsPerSegment, 2);
  }

  override onLoss(): void {
    const size = Math.floor(this.size);
    // Fast convergence: a flow that loses earlier than last time aims lower still.
    this.#sizeAtLoss = size < this.#sizeAtLoss ? Math.floor((size * (1 + BETA)) / 2) : size;
    this.#epoch = undefined;
    this.size = this.threshold = Math.max(Math.floor(size * BETA), MIN_THRESHOLD);
  }

  override onTimeout(): void {
    super.onTimeout();
    this.#sizeAtLoss = 0;
    this.#epoch = undefined;
  }

  /** Idle time does not move the window along the curve. */
  override onResume(idleMs: number, now: number): void {
    if (this.#epoch) this.#epoch.start = Math.min(this.#epoch.start + idleMs, now);
  }
}
