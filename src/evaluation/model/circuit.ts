/** Circuit builds on open links, simulated packet by packet from measured costs and the codec's cell counts. */
import type { Costs } from './costs.ts';
import { Server, World } from './events.ts';
import { RelayNetwork } from './network.ts';
import { type Hop, pathsOf } from './paths.ts';
import type { Scenario } from './scenario.ts';
import { TcpEnd } from './tcp.ts';
import { type Tally, Wire } from './wire.ts';

/** Where paths are drawn at random, each of the concurrent builders takes a path this many times. */
const BUILDS_PER_PATH = 10;

export interface Simulation {
  /** In the order in which they ended. */
  readonly milliseconds: Float64Array;
  readonly tally: Tally;
}

/** A client or a relay. It handles all that came at one moment in one turn, and only then sends what it made of it. */
class Process {
  readonly #world: World;
  readonly #core: Server;
  readonly #overheadMs: number;
  #waiting: (() => void)[] = [];
  #waitingUs = 0;

  constructor(world: World, core: Server, overheadMs: number) {
    this.#world = world;
    this.#core = core;
    this.#overheadMs = overheadMs;
  }

  work(microseconds: number, then: () => void): void {
    this.#waitingUs += microseconds;
    if (this.#waiting.push(then) === 1) this.#world.at(this.#world.now, () => this.#takeTurn());
  }

  #takeTurn(): void {
    const turn = this.#waiting;
    const done = this.#core.serve(this.#waitingUs / 1000) + this.#world.exponential(this.#overheadMs);
    this.#waiting = [];
    this.#waitingUs = 0;
    this.#world.at(done, () => {
      for (const then of turn) then();
    });
  }
}

/** Process 0 is the client, and link n joins process n to process n + 1. */
class Path {
  readonly #costs: Costs;
  readonly #links: { readonly near: TcpEnd; readonly far: TcpEnd }[];
  readonly #processes: Process[];

  constructor(world: World, hops: readonly Hop[], { overheadMs }: Scenario, costs: Costs, tally: Tally) {
    this.#costs = costs;
    this.#links = hops.map((hop) => TcpEnd.pair(new Wire(world, hop, tally), new Wire(world, hop, tally)));
    this.#processes = [0, ...hops.map(({ cpuLoad }) => cpuLoad)].map(
      (load) => new Process(world, new Server(world, load, costs.answerUs / 1000), overheadMs),
    );
  }

  /** Adds `hop` and all after it to a circuit. */
  build(done: () => void, hop = 1): void {
    if (hop > this.#links.length) return done();
    this.#exchange(0, hop, () => this.#processes[0]!.work(this.#costs.clientUs, () => this.build(done, hop + 1)));
  }

  /** Takes a request from process `from` to the new hop, and brings the reply back there. */
  #exchange(from: number, hop: number, done: () => void): void {
    const { cells, answerUs, passUs } = this.#costs;
    const { near, far } = this.#links[from]!;
    const next = this.#processes[from + 1]!;
    if (from + 1 === hop) {
      return near.send(cells.create2, () => next.work(answerUs, () => far.send(cells.created2, done)));
    }
    near.send(cells.extend2, () =>
      next.work(passUs, () =>
        this.#exchange(from + 1, hop, () => next.work(passUs, () => far.send(cells.extended2, done))),
      ),
    );
  }
}

/** The same scenario and costs always give the same result. Gives nothing if the demand overloads the network. */
export function simulate(scenario: Scenario, costs: Costs): Simulation | undefined {
  const { builds, concurrent } = scenario;
  const world = new World(scenario.seed);
  const network = scenario.network && new RelayNetwork(scenario, costs);
  if (network?.overloaded) return undefined;
  const nextPath = pathsOf(scenario, network);
  const perPath = network || scenario.linkRows ? BUILDS_PER_PATH * concurrent : builds;
  const milliseconds = new Float64Array(builds);
  const tally = { bytes: 0, retransmissions: 0, headOfLineMs: 0 };
  let [started, ended] = [0, 0];

  const buildUntil = (last: number, path: Path): void => {
    if (started === last) return;
    started++;
    const start = world.now;
    path.build(() => {
      milliseconds[ended++] = world.now - start;
      buildUntil(last, path);
    });
  };
  while (started < builds) {
    const [last, path] = [Math.min(started + perPath, builds), new Path(world, nextPath(), scenario, costs, tally)];
    for (let i = 0; i < concurrent; i++) buildUntil(last, path);
    world.run();
  }
  return { milliseconds, tally };
}
