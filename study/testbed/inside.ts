/** The first process of the testbed's namespaces. It runs all trials side by side, each on a chain of its own. */
import { createSocket } from 'node:dgram';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomExponential } from 'd3-random';
import { FRAME } from '../../src/evaluation/model/wire.ts';
import { run } from '../../tools/run.ts';
import { Chain } from './chain.ts';
import type { Observation, Trial } from './plan.ts';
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

/** Sends full packets at Poisson times. Returns what stops it. */
function compete(target: string, megabits: number): () => void {
  const [socket, packet] = [createSocket('udp4'), Buffer.alloc(FRAME - UDP_HEADERS)];
  const gap = randomExponential((megabits * 125) / FRAME);
  let due = performance.now();
  let timer: NodeJS.Timeout;
  const send = (): void => {
    for (; due <= performance.now(); due += gap()) socket.send(packet, DISCARD_PORT, target);
    timer = setTimeout(send, due - performance.now());
  };
  send();
  return () => clearTimeout(timer);
}

/** Starts a trial's relays. Returns what then builds its circuits. */
async function prepare(trial: Trial, index: number): Promise<() => Promise<Observation>> {
  const { load, bandwidthMbps } = trial.scenario;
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
    const stops = load > 0 ? chain.addresses.map((address) => compete(address, load * bandwidthMbps)) : [];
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
  const ready = await Promise.all((JSON.parse(plan) as Trial[]).map(prepare));
  const observations = await Promise.all(ready.map((measure) => measure()));
  await writeFile(join(folder, 'observations.json'), JSON.stringify(observations));
  process.exit();
} catch (error) {
  fail(error as Error);
}
