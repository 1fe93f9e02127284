/** Relays in processes of their own, under load from this one over loopback TLS: npm run bench:relay */
import { randomBytes } from 'node:crypto';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { KEMS } from '../src/mlkem/index.ts';
import { Client, type ClientOptions, ECHO } from '../src/network/index.ts';
import { echoThrough } from '../src/network/probe.ts';
import { describeMachine } from '../study/machine.ts';
import { benchCommand, showFigures } from './publish.ts';
import { relayProcess } from './relay-process.ts';

const [WARM_UP, EXCHANGES] = [2000, 10_000];
const EXCHANGE_BAR = 2500;
const AT_ONCE = 1000;
/** Megabytes in all, and the streams that share them. The first row only warms up. */
const ECHOES = [
  [20, 1],
  [4, 1],
  [40, 1],
  [400, 1],
  [40, 1000],
] as const;
const PAGE = 'docs/network.md';
const { publish } = benchCommand('relay', PAGE).parse().opts<{ publish?: boolean }>();

const relays = await Promise.all([relayProcess(), relayProcess(), relayProcess()]);
const path = relays.map((relay) => relay.descriptor);
const times = <Result>(count: number, work: () => Promise<Result>): Promise<Result>[] =>
  Array.from({ length: count }, work);

/** Whole one-hop circuits, each checked by the client and then destroyed, per second of the relay's CPU time. */
async function exchangeRate(options: ClientOptions, inFlight: number): Promise<number> {
  const client = new Client(options);
  const run = async (left: number): Promise<number> => {
    const loop = async (): Promise<void> => {
      while (left-- > 0) (await client.build(path.slice(0, 1))).close();
    };
    await Promise.all(times(inFlight, loop));
    return (await relays[0].usage()).cpuSeconds;
  };
  const [before, after] = [await run(WARM_UP), await run(EXCHANGES)];
  await client.close();
  return Math.round(EXCHANGES / (after - before));
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function cpuSeconds(): Promise<number> {
  const { user, system } = process.cpuUsage();
  const usages = await Promise.all(relays.map((relay) => relay.usage()));
  return usages.reduce((sum, usage) => sum + usage.cpuSeconds, (user + system) / 1e6);
}

const client = new Client();
const circuit = await client.build(path);
const echoes = [];
for (const [megabytes, count] of ECHOES) {
  const data = randomBytes((megabytes * 1e6) / count);
  const streams = await Promise.all(times(count, () => circuit.connect(ECHO.host, ECHO.port)));
  const before = await cpuSeconds();
  const wall = await seconds(() => Promise.all(streams.map((stream) => echoThrough(stream, data))));
  const cpu = (await cpuSeconds()) - before;
  const peaks = await Promise.all(relays.map(async (relay) => (await relay.usage()).peakMiB));
  echoes.push([
    megabytes,
    count,
    ...[megabytes / wall, (1000 * cpu) / megabytes, Math.max(...peaks)].map((x) => x.toFixed(1)),
  ]);
}

let built = 0;
const burst = await seconds(() => Promise.allSettled(times(AT_ONCE, () => client.build(path).then(() => built++))));
await client.close();

const rates: Record<string, number> = { 'ntor v3': await exchangeRate({ policy: 'classical' }, 64) };
for (const kem of Object.values(KEMS)) rates[kem.name] = await exchangeRate({ kem }, 64);
rates['ML-KEM-768, one at a time'] = await exchangeRate({}, 1);
for (const relay of relays) relay.kill();

const fastEnough = rates['ML-KEM-768']! >= EXCHANGE_BAR;
const rateRows = Object.entries(rates).map(([name, rate]) => [
  name,
  rate.toLocaleString('en-US'),
  name === 'ML-KEM-768' ? `≥ ${EXCHANGE_BAR.toLocaleString('en-US')}: ${fastEnough ? 'met' : 'MISSED'}` : '',
]);
await showFigures(publish, PAGE, {
  relay: [
    markdownTable(['CREATE2, 64 in flight', "Exchanges per second of a relay's CPU time", 'Bar'], rateRows),
    `Of ${AT_ONCE} three-hop ML-KEM-768 circuits started at once, ${built} were built (bar: all), in ${burst.toFixed(1)} s.`,
    markdownTable(['MB', 'Streams', 'MB/s each way', 'CPU ms for each MB', "A relay's peak, MiB"], echoes.slice(1)),
    `One run, on ${describeMachine()}.`,
  ].join('\n\n'),
});
process.exitCode = built === AT_ONCE && fastEnough ? 0 : 1;
