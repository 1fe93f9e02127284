import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { simulate } from '../../../src/evaluation/model/circuit.ts';
import { Server, World } from '../../../src/evaluation/model/events.ts';
import { forecast } from '../../../src/evaluation/model/forecast.ts';
import { readAssumptions, scenarioSchema } from '../../../src/evaluation/model/scenario.ts';
import { TcpEnd } from '../../../src/evaluation/model/tcp.ts';
import { Wire } from '../../../src/evaluation/model/wire.ts';
import { ksDistance } from '../../../src/evaluation/statistics.ts';
import { scratchFolder } from '../../support/cli.ts';

const costs = (n, us = 0) => ({
  cells: { create2: n, created2: n, extend2: n, extended2: n },
  clientUs: us,
  answerUs: us,
  passUs: us / 10,
});
const scenario = (settings) => scenarioSchema.parse({ name: 'test', builds: 100, ...settings });

describe('without loss or load', () => {
  it('a build takes its round trips and its computation', () => {
    const { milliseconds } = simulate(scenario({ rttMs: 10, bandwidthMbps: 1e6 }), costs(3, 1000));
    expect(milliseconds).toHaveLength(100);
    for (const time of milliseconds) expect(time).toBeCloseTo(6 * 10 + 3 + 3 + 6 * 0.1, 2);
  });

  it('and the time that its packets take to send', () => {
    // Three cells in one TLS record are two segments, and the reply waits behind one acknowledgement.
    const [, second] = simulate(scenario({ hops: 1, rttMs: 10, bandwidthMbps: 8 }), costs(3)).milliseconds;
    expect(second).toBeCloseTo(10 + (2 * (3 * 514 + 22 + 2 * 66 + 66)) / 1000, 5);
  });
});

it.each([0.5, 1000])('a queue waits as M/D/1 does, when visited every %d jobs', (gap) => {
  const world = new World(1);
  const server = new Server(world, 0.7, 1);
  const visits = gap < 1 ? 400_000 : 20_000;
  let waited = 0;
  for (let i = 0; i < visits; i++) waited += server.serve(0) - ((world.now += gap) - gap);
  expect(waited / visits / (0.7 / (2 * 0.3))).toBeCloseTo(1, 1);
});

describe('a lost segment', () => {
  /** Sends messages of the given cells 1 ms apart over a link of 100 ms, and loses one packet. */
  function arrivals(messages, lost) {
    const world = new World(1);
    const tally = { bytes: 0, retransmissions: 0, headOfLineMs: 0 };
    const settings = { rttMs: 100, bandwidthMbps: 1e9, load: 0, loss: 0.5, burstBytes: 0 };
    let packets = 0;
    world.random = () => (packets++ === lost ? 0 : 0.9);
    const [near] = TcpEnd.pair(new Wire(world, settings, tally), new Wire(world, settings, tally));
    const times = [];
    messages.forEach((cells, i) => world.at(i, () => near.send(cells, () => times.push(Math.round(world.now)))));
    world.run();
    return { times, resent: tally.retransmissions, blocked: Math.round(tally.headOfLineMs) };
  }
  const [ONE_WAY, TICK] = [50, 4];

  it('waits for the timer if it is the last', () => {
    expect(arrivals([1], 0)).toEqual({ times: [100 + 200 + TICK + ONE_WAY], resent: 1, blocked: 0 });
  });

  it('goes again after 1.25 round trips if another follows', () => {
    expect(arrivals([3], 0)).toEqual({ times: [125 + TICK + ONE_WAY], resent: 1, blocked: 0 });
  });

  it('holds up the message behind it', () => {
    expect(arrivals([1, 1], 0)).toEqual({ times: [179, 179], resent: 1, blocked: 179 - 51 });
  });
});

it('every build ends, no sooner than its round trips, in any scenario', () => {
  const settings = fc.record({
    hops: fc.integer({ min: 1, max: 8 }),
    rttMs: fc.constantFrom(0, 1, 80, 3000),
    bandwidthMbps: fc.constantFrom(0.01, 5, 1e6),
    load: fc.constantFrom(0, 0.6),
    loss: fc.constantFrom(0, 0.02, 0.3),
    concurrent: fc.constantFrom(1, 3, 64),
    seed: fc.nat(),
  });
  const holds = (given, cells) => {
    const { milliseconds } = simulate(scenario(given), costs(cells, 100));
    expect(milliseconds).toHaveLength(100);
    expect(Math.min(...milliseconds)).toBeGreaterThan((given.rttMs * given.hops * (given.hops + 1)) / 2);
  };
  fc.assert(fc.property(settings, fc.integer({ min: 1, max: 4 }), holds), { seed: 1, numRuns: 100 });
});

it('the seed alone decides the result', () => {
  const run = (seed) => simulate(scenario({ loss: 0.05, load: 0.5, network: {}, seed }), costs(3, 100));
  expect(run(7)).toEqual(run(7));
  expect(run(7)).not.toEqual(run(8));
});

it('a network of 10,000 relays has the capacity of its links, and can be overloaded', () => {
  const network = { bandwidthSpread: 0, circuitsPerSecond: 1e6 };
  const [classical, hybrid] = forecast(scenario({ bandwidthMbps: 8, network }), {
    none: costs(1, 100),
    'ML-KEM-768': costs(3, 100),
  });
  // Relays receive 9 of a circuit's 12 messages.
  expect(classical.capacity.byBandwidth).toBeCloseTo(1e10 / (9 * 602), 0);
  expect(classical.capacity.byCpu).toBeCloseTo(1e10 / 360, 0);
  expect([classical.cellBytes, hybrid.cellBytes]).toEqual([6168, 18_504]);
  expect(classical.builds.medianMs).toBeGreaterThan(150);
  expect(hybrid.builds).toBeUndefined();
});

it('the Kolmogorov-Smirnov distance counts ties once', () => {
  expect(ksDistance([1, 1, 2], [2, 1, 1])).toBe(0);
  expect(ksDistance([1, 2, 3, 4], [3, 4, 5, 6])).toBe(0.5);
  expect(ksDistance([10], [1, 9])).toBe(1);
});

it.each([
  [{ rttMs: -1 }, 'scenarios[0].rttMs: Too small'],
  [{ loss: 1.5 }, 'scenarios[0].loss: must be a fraction'],
  [{ name: 'a\u001b[2J' }, 'scenarios[0].name: must be one line'],
  [{ bandwith: 5 }, 'scenarios[0]: Unrecognized key: "bandwith"'],
  [{ network: { relay: 5 } }, 'scenarios[0].network: Unrecognized key: "relay"'],
])('a scenario with %j names the field', async (fault, message) => {
  const folder = scratchFolder({ 's.json': JSON.stringify({ version: 1, scenarios: [{ name: 'mine', ...fault }] }) });
  await expect(readAssumptions(join(folder, 's.json'))).rejects.toThrow(message);
});
