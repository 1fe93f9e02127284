import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { KEM_NAMES } from '../../src/mlkem/index.ts';
import { peer } from './peer.ts';

const child = execa(inject('nativeNode'), ['--import', 'tsx', join(import.meta.dirname, 'peer.ts'), '--serve'], {
  ipc: true,
  serialization: 'json',
  stderr: 'inherit',
  reject: false,
});
afterAll(() => void child.kill());

const HANDSHAKES = 20;
const PEERS = {
  arm64: async (method, ...args) => peer[method](...args),
  x64: async (...call) => (await Promise.all([child.getOneMessage(), child.sendMessage(call)]))[0],
};

describe.each([
  ['arm64', 'x64'],
  ['x64', 'arm64'],
])('an %s client and an %s relay', (clientArch, relayArch) => {
  const [client, relay] = [PEERS[clientArch], PEERS[relayArch]];

  test.for(KEM_NAMES)('derive the same keys with %s', async (name, { task }) => {
    const descriptor = await relay('describe');
    expect([(await client('describe')).arch, descriptor.arch]).toEqual([clientArch, relayArch]);
    for (let i = 0; i < HANDSHAKES; i++) {
      const { reply, keys } = await relay('answer', name, await client('start', name, descriptor));
      expect(keys).toHaveLength(2 * 92);
      expect(await client('finish', reply)).toBe(keys);
    }
    task.meta.interop = { kem: name, client: clientArch, relay: relayArch, handshakes: HANDSHAKES };
    task.meta.node = process.versions.node;
  });
});
