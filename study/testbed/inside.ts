/** The first process of the testbed's namespaces. Each trial has a chain of its own. */
import { createSocket } from 'node:dgram';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomExponential } from 'd3-random';
import pLimit from 'p-limit';
import { FRAME, type LinkSettings, outageGapMs } from '../../src/evaluation/model/wire.ts';
import { run } from '../../tools/run.ts';
import { Chain, OUTAGE_PORT } from './chain.ts';
import { byCondition, CONDITIONS_AT_ONCE, type Observation, type Run, type Trial } from './plan.ts';
import { watchScheduling } from './scheduling.ts';
import { scriptArguments } from './script.ts';

const PORT = '9001';
const DISCARD_PORT = 9;
/** Ethernet, IPv4 and UDP. */
const UDP_HEADERS = 42;
const [root, folder, plan] = process.argv.slice(2) as [string, string, string];

function fail(error: Error): never {
  console.error(`error: ${error.message.replaceAll(/\s*\n\s*/g, ' ')}`);
  process.exit(1);
}

/** Sends UDP packets at Poisson times. Returns what stops it. */
function sendAtRandom(target: string, port: number, bytes: number, meanGapMs: number): () => void {
  const [socket, packet] = [createSocket('udp4'), Buffer.alloc(bytes)];
  const gap = randomExponential(1 / meanGapMs);
  let due = performance.now();
  let timer: NodeJS.Timeout;
  const send = (): void => {
    for (; due <= performance.now(); due += gap()) socket.send(packet, port, target);
    timer = setTimeout(send, due - performance.now());
  };
  send();
  return () => clearTimeout(timer);
}

/** Starts the competing traffic and the outages of one direction of a link. */
function disturb(address: string, link: LinkSettings): (() => void)[] {
  const { load, bandwidthMbps, lossBurstMs } = link;
  const competingGapMs = FRAME / (load * bandwidthMbps * 125);
  return [
    ...(load > 0 ? [sendAtRandom(address, DISCARD_PORT, FRAME - UDP_HEADERS, competingGapMs)] : []),
    ...(lossBurstMs > 0 ? [sendAtRandom(address, OUTAGE_PORT, 0, outageGapMs(link))] : []),
  ];
}

/** Starts a trial's relays. Returns what then builds its circuits. */
async function prepare(trial: Trial, index: number): Promise<() => Promise<Observation>> {
  const chain = new Chain(root, index, trial.scenario);
  const node = (host: number, module: string, ...args: string[]): Promise<string> =>
    chain.run(host, [process.execPath, ...scriptArguments(module), ...args]);
  await chain.create();

  const descriptors = chain.hosts.slice(1).map((host) => {
    const [dir, next] = [join(folder, `t${index}h${host}`), chain.address(host + 1, 2)];
    const place = ['--host', chain.address(host, 2), '--port', PORT];
    node(host, 'cli/main', 'relay', '--dir', dir, ...place, '--extend-to', next).catch(fail);
    return join(dir, 'descriptor.json');
  });
  while (!descriptors.every((file) => existsSync(file))) await sleep(100);

  return async () => {
    const stops = chain.ends.flatMap(({ address, settings }) => disturb(address, settings));
    const milliseconds = JSON.parse(await node(0, 'study/testbed/client', JSON.stringify(trial), ...descriptors));
    for (const stop of stops) stop();
    return { ...trial, milliseconds, packets: await chain.packets() };
  };
}

try {
  if (process.pid !== 1 || Object.keys(networkInterfaces()).length > 0) {
    throw new Error('the testbed runs only in fresh namespaces');
  }
  // A private /run, for the names of the namespaces and the hubs' sockets.
  await run('mount', ['-t', 'tmpfs', 'tmpfs', '/run'], { timeoutSeconds: 60 });
  const trials: Trial[] = JSON.parse(plan);
  const ready = await pLimit(1).map(trials, prepare);
  const scheduling = watchScheduling();
  const observations: Observation[] = [];
  const measure = async (index: number): Promise<void> => void (observations[index] = await ready[index]!());
  // Both handshakes of a condition run at the same time, so that whatever else the machine does meets both.
  await pLimit(CONDITIONS_AT_ONCE).map(byCondition(trials), (pair) =>
    Promise.all(pair.map((trial) => measure(trials.indexOf(trial)))),
  );
  const result: Run = { observations, scheduling: await scheduling() };
  await writeFile(join(folder, 'run.json'), JSON.stringify(result));
  process.exit();
} catch (error) {
  fail(error as Error);
}
