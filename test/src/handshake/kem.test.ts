import { ml_kem768_x25519 } from '@noble/post-quantum/hybrid.js';
import * as noble from '@noble/post-quantum/ml-kem.js';
import { expect, it } from 'vitest';
import { UsageError } from '../../../src/errors.ts';
import { answerHandshake, startHandshake, x25519KeyPair } from '../../../src/handshake/index.ts';
import { KEM_NAMES, KEMS, ml_kem768 } from '../../../src/mlkem/index.ts';
import { runHandshake } from '../../../src/network/exchange.ts';
import { Client, startRelay } from '../../../src/network/index.ts';
import { NOBLE } from '../../support/kem-noble.ts';
import { exchange, inputsFrom, toHex } from './make-vectors.ts';

const relay = { identity: new Uint8Array(32), onionKey: x25519KeyPair() };
const published = { ...relay, onionKey: relay.onionKey.publicKey };

it.each(KEM_NAMES)("recognises noble's %s, which has no name", async (name) => {
  const [kem, inputs] = [NOBLE[name], inputsFrom(name)];
  expect(toHex(await exchange(kem, inputs))).toEqual(toHex(await exchange(KEMS[name], inputs)));
  expect(await runHandshake({ kem })).toEqual(await runHandshake({ kem: KEMS[name] }));
});

it("builds a hybrid circuit on noble's KEM, whose relay still offers ntor v3", async () => {
  const server = await startRelay({ kems: [noble.ml_kem768] });
  const clients = [new Client({ kem: noble.ml_kem768 }), new Client({ policy: 'classical' })];
  try {
    expect(server.descriptor.handshakes).toEqual(['ntor3', 'ntor3-mlkem768']);
    const circuits = await Promise.all(clients.map((client) => client.build([server.descriptor])));
    expect(circuits.map(({ hops }) => hops[0].kem)).toEqual(['ML-KEM-768', 'none']);
  } finally {
    await Promise.all([...clients, server].map((each) => each.close()));
  }
});

it.each([
  ['X-Wing', ml_kem768_x25519],
  ['no name and no info', { ...ml_kem768, name: undefined, info: undefined }],
  ['the name "none"', { ...ml_kem768, name: 'none' }],
  ['the name of Kyber', { ...ml_kem768, name: 'Kyber768' }],
  ["another set's name", { ...ml_kem768, name: 'ML-KEM-1024' }],
  ['no lengths', { ...ml_kem768, lengths: undefined }],
  ['a promise', Promise.resolve(ml_kem768)],
  ['a string', 'ML-KEM-768'],
  ['false', false],
])('refuses %s wherever a KEM is taken', async (_, kem) => {
  const { request } = await startHandshake(published);
  await expect(startHandshake(published, { kem })).rejects.toThrow(UsageError);
  await expect(answerHandshake(relay, request, { kem })).rejects.toThrow(UsageError);
  await expect(runHandshake({ kem })).rejects.toThrow(UsageError);
  await expect(startRelay({ kems: [kem] })).rejects.toThrow(UsageError);
  await expect(new Client({ kem }).build([])).rejects.toThrow(/the kem/);
});

it.each([
  ['public key', { keygen: () => KEMS['ML-KEM-512'].keygen() }],
  ['ciphertext', { encapsulate: (key) => ({ ...ml_kem768.encapsulate(key), cipherText: undefined }) }],
  ['shared secret', { encapsulate: (key) => ({ ...ml_kem768.encapsulate(key), sharedSecret: new Uint8Array(0) }) }],
  ['shared secret', { decapsulate: () => new Uint8Array(0) }],
])('refuses a %s of the wrong length from a back end (%#)', async (what, methods) => {
  const kem = { ...ml_kem768, ...methods };
  await expect(exchange(kem, inputsFrom(what))).rejects.toThrow(`the kem gave a ${what} that is not`);
});
