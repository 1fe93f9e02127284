/** What a client holds for each handshake in flight. Node must run with --expose-gc. */
import { setTimeout as sleep } from 'node:timers/promises';
import { startHandshake, x25519KeyPair } from '../../src/handshake/index.ts';
import type { Kem } from '../../src/mlkem/index.ts';

const IN_FLIGHT = 5000;

async function settledBytes(): Promise<number> {
  // Buffers are freed some time after the collection that finds them dead.
  for (let pass = 0; pass < 2; pass++) await sleep(100, gc!());
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Counts V8's heap and arrays, and not the X25519 key inside OpenSSL. */
export async function bytesInFlight(kem: Kem | null): Promise<number> {
  const relay = { identity: new Uint8Array(32), onionKey: x25519KeyPair().publicKey };
  const before = await settledBytes();
  const pending = await Promise.all(Array.from({ length: IN_FLIGHT }, () => startHandshake(relay, { kem })));
  const after = await settledBytes();
  for (const handshake of pending) handshake.abandon();
  return (after - before) / IN_FLIGHT;
}
