import { afterEach, expect, test, vi } from 'vitest';
import { measure } from '../../../src/evaluation/bench.ts';
import { kemExperiment } from '../../../src/evaluation/kem-experiment.ts';
import { judge } from '../../../src/evaluation/goals.ts';
import { Experiment, interleave } from '../../../src/evaluation/interleave.ts';
import { testLeakage } from '../../../src/evaluation/leakage.ts';
import { spread, welch } from '../../../src/evaluation/statistics.ts';
import { ml_kem512 } from '../../../src/mlkem/index.ts';

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

/** A clock that only the test moves, so that nothing here depends on real time. */
function fakeClock() {
  let milliseconds = 0;
  vi.stubGlobal('performance', { now: () => milliseconds });
  vi.spyOn(process, 'cpuUsage').mockImplementation(() => ({ user: 750 * milliseconds, system: 250 * milliseconds }));
  return (microseconds) => void (milliseconds += microseconds / 1000);
}

test('quartiles and Welch’s t match values worked out on paper', () => {
  expect(spread([10, 1, 4, 2])).toEqual({ min: 1, p25: 1.75, median: 3, p75: 5.5 });
  // Means 2 and 6, variances 1 and 4, three samples each.
  expect(welch([1, 2, 3], [4, 6, 8])).toEqual({ difference: -4, t: -4 / Math.sqrt(5 / 3) });
});

test('experiments take turns, and only their timed steps count', async () => {
  const spend = fakeClock();
  const turns = [];
  const experiments = [5, 7].map(
    (cost) =>
      new Experiment(async (time, batch) => {
        turns.push(cost);
        spend(1000);
        await time('plain', batch, () => spend(cost));
        await time('awaited', batch, () => Promise.resolve().then(() => spend(1)));
      }),
  );
  await interleave(experiments, 3);
  for (let i = 0; i < turns.length; i += 2) expect(turns[i] + turns[i + 1]).toBe(12);
  const { plain, awaited, total } = experiments[1].times();
  expect([plain, awaited, total].map(({ median }) => median.toFixed(3))).toEqual(['7.000', '1.000', '8.000']);
});

test('a back end that gives wrong secrets is not timed', async () => {
  const broken = kemExperiment({ ...ml_kem512, decapsulate: () => new Uint8Array(32) });
  await expect(broken.run(true)).rejects.toThrow('different secrets');
});

test('a run has the rows that were asked for, and the goals that they can judge', async () => {
  const result = await measure({ rounds: 1, kems: ['ML-KEM-768'], backends: ['simd'] });
  expect(result.kems.map(({ kem, backend }) => [kem, backend])).toEqual([['ML-KEM-768', 'simd']]);
  expect(result.handshakes.map(({ kem }) => kem)).toEqual(['none', 'ML-KEM-768']);
  expect(judge(result).map(({ limit }) => limit)).toEqual([1, 2.5, 22]);
  await expect(measure({ rounds: 1, backends: ['fastest'] })).rejects.toThrow('"fastest" is no back end');
});

test('the variants of a back end run, and libsodium runs for its one set', async () => {
  const backends = ['simd-held', 'simd-prepare', 'simd-seeded', 'libsodium'];
  const { kems } = await measure({ rounds: 1, kems: ['ML-KEM-512', 'ML-KEM-768'], backends });
  expect(kems.map(({ backend }) => backend)).toEqual([...backends.slice(0, -1), ...backends]);
  await expect(measure({ rounds: 1, kems: ['ML-KEM-512'], backends })).rejects.toThrow('ML-KEM-768 only');
});

test('goals are judged on the medians', () => {
  const row = (backend, step) => {
    const [one, total] = [{ median: step }, { median: 3 * step }];
    return { kem: 'ML-KEM-768', backend, keygen: one, encapsulate: one, decapsulate: one, total };
  };
  const goals = judge({
    x25519: { median: 10 },
    kems: [
      row('simd', 10),
      row('noble', 44),
      row('openssl', 20),
      row('simd-held', 5),
      row('openssl-held', 12),
      row('simd-seeded', 8),
      row('libsodium', 36),
    ],
    handshakes: [
      { kem: 'none', total: { median: 100 } },
      { kem: 'ML-KEM-768', total: { median: 125 } },
    ],
  });
  expect(goals.map(({ value, met }) => [value, met])).toEqual([
    [2.4, false],
    [4.5, true],
    [2, true],
    [4.4, false],
    [0.5, true],
    [1, false],
    [2.5, true],
    [25, false],
  ]);
});

test('the leakage test blames the input that the time depends on', () => {
  const spend = fakeClock();
  const keys = ml_kem512.keygen(new Uint8Array(64));
  const valid = ml_kem512.encapsulate(keys.publicKey, new Uint8Array(32));
  let calls = 0;
  const leaky = {
    ...ml_kem512,
    encapsulate: () => valid,
    decapsulate(cipherText) {
      spend(20 + (calls++ % 7) + (Buffer.compare(cipherText, valid.cipherText) === 0 ? 3 : 0));
      return valid.sharedSecret;
    },
  };
  const [ciphertext, secretKey] = testLeakage(leaky, 2000);
  expect(ciphertext).toMatchObject({ test: 'ciphertext', leaks: true });
  expect(Math.abs(secretKey.t)).toBeLessThan(Math.abs(ciphertext.t) / 3);
});
