import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { causesOf } from '../../../src/evaluation/model/causes.ts';
import { simulate } from '../../../src/evaluation/model/circuit.ts';
import { Cubic } from '../../../src/evaluation/model/congestion.ts';
import { Server, World } from '../../../src/evaluation/model/events.ts';
import { forecast } from '../../../src/evaluation/model/forecast.ts';
import { scenarioSchema } from '../../../src/evaluation/model/scenario.ts';
import { TcpEnd } from '../../../src/evaluation/model/tcp.ts';
import { Wire } from '../../../src/evaluation/model/wire.ts';
import { ksDistance, medianInterval } from '../../../src/evaluation/statistics.ts';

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
    const { near } = TcpEnd.pair(new Wire(world, settings, tally), new Wire(world, settings, tally));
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
    lossBurstMs: fc.constantFrom(0, 30),
    congestionControl: fc.constantFrom('reno', 'cubic'),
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

it("a median's interval holds it 95 times in 100, or more", () => {
  expect(medianInterval([6, 1, 5, 2, 4, 3])).toEqual({ median: 3.5, low: 1, high: 6 });
  expect(medianInterval(Array.from({ length: 25 }, (_, i) => i + 1))).toEqual({ median: 13, low: 8, high: 18 });
  expect(medianInterval([7])).toEqual({ median: 7, low: 7, high: 7 });
  expect(medianInterval(Array.from({ length: 10_000 }, (_, i) => i + 1))).toMatchObject({ low: 4902, high: 5099 });
});

it.each([
  [{ load: 0.8, loss: 0.05 }, 292997.0325425416],
  [{ loss: 0.02, concurrent: 16, overheadMs: 1, burstBytes: 1514 }, 504298.71458304673],
  [{ load: 0.5, loss: 0.01, seed: 9, network: {} }, 195190.2850791014],
  [{ hops: 5, rttMs: 2, loss: 0.3 }, 8450022.870611694],
])('a scenario of release 0.1.0 gives the same times: %j', (settings, total) => {
  const { milliseconds } = simulate(scenario({ builds: 500, ...settings }), costs(3, 100));
  expect(milliseconds.reduce((a, b) => a + b)).toBeCloseTo(total, 5);
});

it.each([
  [30, -1],
  [50, 1],
])('at %i ms, loss gives the added time the sign %i', (rttMs, sign) => {
  const settings = scenario({ rttMs, bandwidthMbps: 1000, loss: 0.01, builds: 4000 });
  const { addedMs, addedErrorMs } = forecast(settings, { none: costs(1), hybrid: costs(3) })[1].builds;
  expect(sign * addedMs).toBeGreaterThan(3 * addedErrorMs);
});

describe('links', () => {
  const fast = { bandwidthMbps: 1e6, rttMs: 10 };

  it('can each differ', () => {
    const { milliseconds } = simulate(scenario({ ...fast, links: [{ rttMs: 100 }, {}, { rttMs: 1 }] }), costs(1));
    expect(milliseconds[0]).toBeCloseTo(3 * 100 + 2 * 10 + 1, 2);
  });

  it('can be drawn from rows, the same for every handshake', () => {
    const drawn = {
      ...scenario({ hops: 2, links: [{ rttMs: 100 }] }),
      linkRows: [1, 7].map((rttMs) => ({ ...fast, rttMs })),
    };
    const [classical, hybrid] = [1, 3].map((cells) =>
      Array.from(simulate(drawn, costs(cells)).milliseconds, Math.round),
    );
    expect(new Set(classical)).toEqual(new Set([201, 207]));
    expect(hybrid).toEqual(classical);
  });

  it('lose their share of packets in outages, each at least as long as asked', () => {
    const world = new World(1);
    const settings = { rttMs: 0, bandwidthMbps: 1e9, load: 0, loss: 0.1, lossBurstMs: 20, burstBytes: 0 };
    const wire = new Wire(world, settings, { bytes: 0 });
    const fates = Array.from({ length: 200_000 }, () => 'x');
    const sendFrom = (ms) => {
      wire.send(0, () => (fates[ms] = '.'));
      if (ms + 1 < fates.length) world.at(ms + 1, () => sendFrom(ms + 1));
    };
    sendFrom(0);
    world.run();
    const outages = fates.join('').match(/(?<=\.)x+(?=\.)/g);
    expect(outages.join('').length / fates.length).toBeCloseTo(0.1, 2);
    expect(Math.min(...outages.map(({ length }) => length))).toBe(20);
  });
});

it('CUBIC backs off by 0.3, and is back at its old window after the time that its formula gives', () => {
  const window = Object.assign(new Cubic(400), { size: 100 });
  window.onLoss();
  expect(window.size).toBe(70);
  const sizes = [];
  for (let now = 0; now < 9000; now += 400 / window.size) {
    window.avoidCongestion(now);
    sizes[Math.floor(now / 1000)] = Math.floor(window.size);
  }
  // The cube root of 30 / 0.4 is 4.2 s. Reno would gain only 22 segments in all 9 s.
  expect(sizes[0]).toBeGreaterThan(80);
  expect([sizes[3], sizes[4]].map((size) => Math.abs(size - 100) <= 1)).toEqual([true, true]);
  expect(sizes[8]).toBeGreaterThan(130);
});

it.each([
  ['computation', { bandwidthMbps: 1e6 }],
  ['bandwidth', { bandwidthMbps: 2 }],
  ['loss', { bandwidthMbps: 1000, loss: 0.05, builds: 2000 }],
])('finds where %s dominates', (dominant, settings) => {
  const [given, table] = [scenario(settings), { none: costs(1, 100), hybrid: costs(3, 200) }];
  const { addedMs, addedErrorMs } = forecast(given, table)[1].builds;
  const causes = causesOf(given, table.hybrid, table.none, { ms: addedMs, errorMs: addedErrorMs });
  expect(causes.dominant).toBe(dominant);
  expect(causes.computationMs).toBeCloseTo(6 * 0.1 + 6 * 0.01, 3);
  expect(causes.lossMs === 0).toBe(!settings.loss);
});
