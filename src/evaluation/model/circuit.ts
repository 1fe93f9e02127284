/** Circuit builds on open links, simulated packet by packet from measured costs and the codec's cell counts. */
import { Server, World } from './events.ts';
import { type Hop, RelayNetwork } from './network.ts';
import type { Scenario } from './scenario.ts';
import { TcpEnd } from './tcp.ts';
import { type Tally, Wire } from './wire.ts';
import type { Costs } from './costs.ts';

/** In a network of many relays, this many builds take each path. */
const BUILDS_PER_PATH = 10;

export interface Simulation {
  /** In the order in which they ended. */
  readonly milliseconds: number[];
  readonly tally: Tally;
}

/** A process handles all that came at one moment in one turn, and only then sends what it made of it. */
function eventLoop(world: World, core: Server, overheadMs: number): (microseconds: number, then: () => void) => void {
  let jobs: { microseconds: number; next: () => void }[] = [];
  const takeTurn = (): void => {
    const turn = jobs;
    jobs = [];
    const done = core.serve(turn.reduce((sum, job) => sum + job.microseconds, 0) / 1000);
    world.at(done + world.exponential(overheadMs), () => turn.forEach((job) => job.next()));
  };
  return (microseconds, next) => {
    if (jobs.push({ microseconds, next }) === 1) world.at(world.now, takeTurn);
  };
}

function buildOver(
  world: World,
  path: readonly Hop[],
  scenario: Scenario,
  costs: Costs,
  into: Simulation,
  builds: number,
): void {
  const { cells, clientUs, answerUs, passUs } = costs;
  const links = path.map((hop) => {
    const wire = (): Wire => new Wire(world, { ...scenario, ...hop }, into.tally);
    return TcpEnd.pair(wire(), wire());
  });
  // Node 0 is the client, and link n joins node n to node n + 1.
  const nodes = [0, ...path.map(({ cpuLoad }) => cpuLoad)].map((load) =>
    eventLoop(world, new Server(world, load, answerUs / 1000), scenario.overheadMs),
  );
  const work = (node: number, microseconds: number, then: () => void): void => nodes[node]!(microseconds, then);

  /** Takes a request from `node` to the new hop, and brings the reply back there. */
  const exchange = (node: number, hop: number, done: () => void): void => {
    const [near, far] = links[node]!;
    if (node + 1 === hop) {
      return near.send(cells.create2, () => work(hop, answerUs, () => far.send(cells.created2, done)));
    }
    const passBack = (): void => work(node + 1, passUs, () => far.send(cells.extended2, done));
    near.send(cells.extend2, () => work(node + 1, passUs, () => exchange(node + 1, hop, passBack)));
  };
  const build = (): void => {
    if (builds-- <= 0) return;
    const start = world.now;
    const extend = (hop: number): void => {
      if (hop <= path.length) return exchange(0, hop, () => work(0, clientUs, () => extend(hop + 1)));
      into.milliseconds.push(world.now - start);
      build();
    };
    extend(1);
  };
  for (let i = 0; i < scenario.concurrent; i++) build();
  world.run();
}

/** The same scenario and costs always give the same result. Gives nothing if the demand overloads the network. */
export function simulate(scenario: Scenario, costs: Costs): Simulation | undefined {
  const world = new World(scenario.seed);
  const result: Simulation = { milliseconds: [], tally: { bytes: 0, retransmissions: 0, headOfLineMs: 0 } };
  const network = scenario.network && new RelayNetwork(scenario, costs);
  if (network?.overloaded) return undefined;
  const plain: Hop[] = Array.from({ length: scenario.hops }, () => ({ ...scenario, cpuLoad: 0 }));
  const perPath = network ? BUILDS_PER_PATH * scenario.concurrent : scenario.builds;
  for (let left = scenario.builds; left > 0; left -= perPath) {
    buildOver(world, network?.drawPath() ?? plain, scenario, costs, result, Math.min(left, perPath));
  }
  return result;
}
