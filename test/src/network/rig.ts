/** Relays, clients and servers on loopback that close when their test ends. */
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { Client, startRelay } from '../../../src/network/index.ts';

export const IDLE = { circuits: 0, streams: 0, reassemblies: 0, queuedCells: 0 };

function closing(thing) {
  onTestFinished(() => thing.close());
  return thing;
}

export const newClient = (options) => closing(new Client(options));

export async function newRelay(options) {
  const log = [];
  return Object.assign(closing(await startRelay({ log: (line) => log.push(line), ...options })), { log });
}

/** One relay for each set of options. */
export async function newPath(...options) {
  const relays = await Promise.all(options.map(newRelay));
  return { relays, path: relays.map((relay) => relay.descriptor) };
}

/** Returns the port. */
export async function newServer(onConnection, server = createServer()) {
  const sockets = [];
  server.on('connection', (socket) => {
    sockets.push(socket.on('error', () => {}));
    onConnection(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => [server.close(), ...sockets.map((socket) => socket.destroy())]);
  return server.address().port;
}
