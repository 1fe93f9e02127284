/** Simulated time, in milliseconds, and the queues that things wait in. */
import { randomLcg } from 'd3-random';
import TinyQueue from 'tinyqueue';

interface Event {
  readonly time: number;
  /** Events of the same moment keep their order. */
  readonly serial: number;
  readonly action: () => void;
}

export class World {
  now = 0;
  /** Uniform in [0, 1). */
  readonly random: () => number;
  readonly #events = new TinyQueue<Event>([], (a, b) => a.time - b.time || a.serial - b.serial);
  #serial = 0;

  constructor(seed: number) {
    this.random = randomLcg(seed);
  }

  exponential(mean: number): number {
    return -mean * Math.log1p(-this.random());
  }

  at(time: number, action: () => void): void {
    this.#events.push({ time: Math.max(time, this.now), serial: this.#serial++, action });
  }

  /** Runs until nothing is left to happen. */
  run(): void {
    for (let event; (event = this.#events.pop());) {
      this.now = event.time;
      event.action();
    }
  }
}

/** A link or a processor: first come, first served, and shared with other jobs of one size that come at random. */
export class Server {
  readonly #world: World;
  readonly #load: number;
  readonly #otherJobMs: number;
  /** After this long, the queue has forgotten its past. */
  readonly #memoryMs: number;
  #freeAt = -Infinity;
  #lastVisit = -Infinity;

  constructor(world: World, load: number, otherJobMs: number) {
    this.#world = world;
    this.#load = load;
    this.#otherJobMs = otherJobMs;
    this.#memoryMs = (4 * otherJobMs) / (1 - load) ** 2;
  }

  /** Queues a job, and returns when it will be done. */
  serve(milliseconds: number): number {
    const { now } = this.#world;
    if (this.#load > 0) this.#admitOthers(now);
    this.#lastVisit = now;
    return (this.#freeAt = Math.max(this.#freeAt, now) + milliseconds);
  }

  #admitOthers(now: number): void {
    const world = this.#world;
    if (now - this.#freeAt > this.#memoryMs) {
      // Pollaczek and Khinchine: the backlog of an M/D/1 queue is a geometric sum of uniform parts of a job.
      for (this.#freeAt = now; world.random() < this.#load;) this.#freeAt += world.random() * this.#otherJobMs;
      return;
    }
    const gap = this.#otherJobMs / this.#load;
    for (let time = this.#lastVisit; (time += world.exponential(gap)) < now;) {
      this.#freeAt = Math.max(this.#freeAt, time) + this.#otherJobMs;
    }
  }
}
