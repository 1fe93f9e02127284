import { expect, it, onTestFinished } from 'vitest';
import { Command, encodeCells } from '../../../src/cells/cell.ts';
import { DEFAULT_LIMITS, ECHO } from '../../../src/network/index.ts';
import { echoThrough } from '../../../src/network/probe.ts';
import { rawLink } from './raw-link.ts';
import { relayProcess } from '../../../bench/relay-process.ts';
import { IDLE, newClient, newPath } from './rig.ts';

/** As docs/network.md states it. */
const MEMORY_LIMIT_MIB = 256;
const HANDSHAKES = 100_000;
const BATCH = 100;

it.each([
  [1, 'reads'],
  [100, 'reads'],
  [1, 'never reads'],
  [100, 'never reads'],
])('a relay outlasts 100,000 half-sent handshakes on %i links from a peer that %s', async (count, habit) => {
  const [relay, { path }] = await Promise.all([relayProcess(), newPath({}, {})]);
  onTestFinished(relay.kill);
  const before = await relay.usage();
  const links = await Promise.all(Array.from({ length: count }, () => rawLink(relay.descriptor)));
  onTestFinished(() => links.forEach((link) => link.socket.destroy()));
  const drain = async (link) => {
    for (;;) await link.next();
  };
  if (habit === 'reads') for (const link of links) drain(link).catch(() => {});

  const client = newClient();
  const honestCircuit = async () => {
    const circuit = await client.build([relay.descriptor, ...path]);
    await echoThrough(await circuit.connect(ECHO.host, ECHO.port), Buffer.alloc(10_000));
    circuit.close();
  };
  // Each claims the largest length, and sends two of its five cells.
  const body = Buffer.from('ff0307fc', 'hex');
  const halfSent = (circuitId) =>
    [Command.CREATE2, Command.CONTINUATION].map((command) => ({ circuitId, command, body }));
  const meanwhile = [];
  for (let batch = 0; batch < HANDSHAKES / BATCH; batch++) {
    const { socket, newId } = links[batch % count];
    const bytes = encodeCells(Array.from({ length: BATCH }, newId).flatMap(halfSent));
    await new Promise((resolve, reject) => socket.write(bytes, (error) => (error ? reject(error) : resolve())));
    if (batch % 200 === 100) meanwhile.push(honestCircuit());
  }
  await Promise.all([...meanwhile, honestCircuit()]);
  const { reassemblies } = await relay.usage();
  expect(reassemblies).toBeGreaterThan(0);
  expect(reassemblies).toBeLessThanOrEqual(DEFAULT_LIMITS.reassemblies);

  await expect.poll(relay.usage, { timeout: 60_000, interval: 500 }).toMatchObject({ reassemblies: 0, circuits: 0 });
  links.forEach((link) => link.socket.destroy());
  await expect.poll(relay.usage, { timeout: 10_000 }).toMatchObject(IDLE);
  const { peakMiB } = await relay.usage();
  console.log(`peak memory: ${before.peakMiB.toFixed(0)} MiB before, ${peakMiB.toFixed(0)} MiB after`);
  expect(peakMiB).toBeLessThan(MEMORY_LIMIT_MIB);
});
