/** Either end of a handshake, as calls on hex strings. Run with --serve, it takes them from its parent. */
import { randomBytes } from 'node:crypto';
import { getEachMessage, sendMessage } from 'execa';
import { answerHandshake, startHandshake, x25519KeyPair } from '../../src/handshake/index.ts';
import { KEMS } from '../../src/mlkem/index.ts';

const toHex = (bytes) => Buffer.from(bytes).toString('hex');
const fromHex = (text) => Buffer.from(text, 'hex');

const relay = { identity: randomBytes(32), onionKey: x25519KeyPair() };
let pending;

export const peer = {
  describe: () => ({ arch: process.arch, identity: toHex(relay.identity), onionKey: toHex(relay.onionKey.publicKey) }),
  async start(name, { identity, onionKey }) {
    pending = await startHandshake({ identity: fromHex(identity), onionKey: fromHex(onionKey) }, { kem: KEMS[name] });
    return toHex(pending.request);
  },
  async answer(name, request) {
    const { reply, keys } = await answerHandshake(relay, fromHex(request), { kem: KEMS[name] });
    return { reply: toHex(reply), keys: toHex(keys) };
  },
  finish: async (reply) => toHex((await pending.finish(fromHex(reply))).keys),
};

if (process.argv.includes('--serve')) {
  for await (const [method, ...args] of getEachMessage()) await sendMessage(await peer[method](...args));
}
