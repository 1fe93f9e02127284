import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import {
  answerHandshake,
  decodeExtensions,
  encodeExtensions,
  HANDSHAKE_TYPES,
  HandshakeError,
  startHandshake,
  x25519KeyPair,
} from '../../../src/handshake/index.ts';
import { agree, importPublicKey } from '../../../src/handshake/x25519.ts';
import { KEMS, ml_kem768 } from '../../../src/mlkem/index.ts';
import { hex, needsVectors, vectorJson } from '../../support/vectors.ts';
import { independentHandshake } from './independent.ts';
import { exchange, inputsFrom, makeVectors, toHex } from './make-vectors.ts';

vi.mock('../../../src/handshake/x25519.ts', { spy: true });

const NAMES = Object.keys(HANDSHAKE_TYPES);
const relay = { identity: new Uint8Array(32).fill(7), onionKey: x25519KeyPair() };
const published = { identity: relay.identity, onionKey: relay.onionKey.publicKey };
const flipped = (bytes, index, mask = 1) => Uint8Array.from(bytes, (byte, i) => (i === index ? byte ^ mask : byte));
const kemWith = (methods) => ({ ...ml_kem768, ...methods });

function independentExchange(name, inputs) {
  const { request, reply, keys } = independentHandshake(name, inputs);
  return toHex({ request, reply, keys, relayKeys: keys, CM: inputs.CM, SM: inputs.SM });
}

describe('published vector', () => {
  needsVectors();
  it('reproduces proposal 332', async () => {
    const { inputs, outputs } = vectorJson('tor/ntor-v3.json');
    const bytes = Object.fromEntries(Object.entries(inputs).map(([name, text]) => [name, hex(text)]));
    expect(toHex(await exchange(null, bytes, { verification: bytes.VER, keyLength: 256 }))).toEqual({
      request: outputs.client_handshake,
      reply: outputs.server_handshake,
      keys: outputs.KEYSTREAM,
      relayKeys: outputs.KEYSTREAM,
      CM: inputs.CM,
      SM: inputs.SM,
    });
  });
});

it('keeps the vector file up to date', async () => {
  const text = `${JSON.stringify(await makeVectors(), null, 2)}\n`;
  await expect(text).toMatchFileSnapshot('../../../docs/handshake-vectors.json');
});

describe.each(NAMES)('with %s', (name) => {
  const kem = KEMS[name] ?? null;

  it('agrees with the independent implementation on the vector', async () => {
    expect(toHex(await exchange(kem, inputsFrom(name)))).toEqual(independentExchange(name, inputsFrom(name)));
  });

  it('fails when any one byte of the request changes', async () => {
    const { request } = await startHandshake(published, { kem });
    await answerHandshake(relay, request, { kem });
    for (let i = 0; i < request.length; i++) {
      // At the last byte of a public key the mask is the bit that X25519 ignores.
      const changed = flipped(request, i, 1 << (i % 8));
      await expect(answerHandshake(relay, changed, { kem })).rejects.toThrow(HandshakeError);
    }
  });

  it('fails when any one byte of the reply changes', async () => {
    const { x, dz } = inputsFrom(name);
    const start = () => startHandshake(published, { kem, fixedSecrets: { x25519: x, kem: dz } });
    const { reply } = await answerHandshake(relay, (await start()).request, { kem });
    await (await start()).finish(reply);
    for (let i = 0; i < reply.length; i++) {
      await expect((await start()).finish(flipped(reply, i, 1 << (i % 8)))).rejects.toThrow(HandshakeError);
    }
  });

  it('gives a typed error for arbitrary bytes', () =>
    fc.assert(
      fc.asyncProperty(fc.uint8Array({ maxLength: 2000, size: 'max' }), async (bytes) => {
        const addressed = Buffer.concat([published.identity, published.onionKey, bytes]);
        await expect(answerHandshake(relay, bytes, { kem })).rejects.toThrow(HandshakeError);
        await expect(answerHandshake(relay, addressed, { kem })).rejects.toThrow(HandshakeError);
        await expect((await startHandshake(published, { kem })).finish(bytes)).rejects.toThrow(HandshakeError);
      }),
      { seed: 1, numRuns: 50 },
    ));
});

describe('the combiner', () => {
  const inputs = inputsFrom('combiner');

  // Public values come before the last 35 bytes. If they alone are unchanged, the secret changed every key.
  const fields = ({ request, reply, keys }) => ({
    request: request.subarray(0, -35),
    reply: reply.subarray(0, -35),
    Df: keys.subarray(0, 20),
    Db: keys.subarray(20, 40),
    Kf: keys.subarray(40, 56),
    Kb: keys.subarray(56, 72),
    KH: keys.subarray(72),
  });
  async function unchangedIn(result) {
    const [before, after] = [fields(await exchange(ml_kem768, inputs)), fields(result)];
    return Object.keys(before).filter((name) => Buffer.compare(before[name], after[name]) === 0);
  }

  it('changes every key with the ML-KEM secret alone', async () => {
    const kem = kemWith({
      encapsulate(key, m) {
        const { cipherText, sharedSecret } = ml_kem768.encapsulate(key, m);
        return { cipherText, sharedSecret: flipped(sharedSecret, 31) };
      },
      decapsulate: (cipherText, key) => flipped(ml_kem768.decapsulate(cipherText, key), 31),
    });
    expect(await unchangedIn(await exchange(kem, inputs))).toEqual(['request', 'reply']);
  });

  it.each(['Bx', 'Yx'])('changes every key with %s alone', async (which) => {
    const secrets = independentHandshake('ML-KEM-768', inputs);
    for (const call of ['Bx', 'Bx', 'Yx', 'Yx']) {
      vi.mocked(agree).mockReturnValueOnce(flipped(secrets[call], 31, call === which ? 1 : 0));
    }
    expect(await unchangedIn(await exchange(ml_kem768, inputs))).toEqual(['request', 'reply']);
  });

  const leadingZero = {
    Bx: ({ b, x }) => agree(x25519KeyPair(b).privateKey, importPublicKey(x25519KeyPair(x).publicKey)),
    Yx: ({ y, x }) => leadingZero.Bx({ b: y, x }),
    SS: ({ dz, m }) => ml_kem768.encapsulate(ml_kem768.keygen(dz).publicKey, m).sharedSecret,
  };
  it.each(Object.keys(leadingZero))('keeps a leading zero byte of %s', async (which) => {
    let seed = 0;
    while (leadingZero[which](inputsFrom(seed))[0] !== 0) seed++;
    expect(independentHandshake('ML-KEM-768', inputsFrom(seed))[which][0]).toBe(0);
    expect(toHex(await exchange(ml_kem768, inputsFrom(seed)))).toEqual(
      independentExchange('ML-KEM-768', inputsFrom(seed)),
    );
  });
});

describe('bad keys', () => {
  const requestWithCoefficient = async (value) => {
    const keys = ml_kem768.keygen();
    keys.publicKey.set([value & 0xff, (keys.publicKey[1] & 0xf0) | (value >> 8)]);
    return (await startHandshake(published, { kem: kemWith({ keygen: () => keys }) })).request;
  };

  it('accepts a coefficient of 3328 and refuses 3329, under a valid MAC', async () => {
    await answerHandshake(relay, await requestWithCoefficient(3328));
    await expect(answerHandshake(relay, await requestWithCoefficient(3329))).rejects.toThrow(/cannot encapsulate/);
  });

  it('does not encapsulate before the MAC holds', async () => {
    const encapsulate = vi.fn<() => void>();
    const request = flipped((await startHandshake(published)).request, 200);
    await expect(answerHandshake(relay, request, { kem: kemWith({ encapsulate }) })).rejects.toThrow(/authenticate/);
    expect(encapsulate).not.toHaveBeenCalled();
  });

  const ORDER_8 = 'e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800';
  it.each(['00'.repeat(32), '01'.padEnd(64, '0'), ORDER_8])('refuses the point %s as B, X and Y', async (text) => {
    const point = hex(text);
    await expect(startHandshake({ ...published, onionKey: point })).rejects.toThrow(/all zeros/);
    const client = await startHandshake(published);
    const { reply } = await answerHandshake(relay, client.request);
    client.request.set(point, 64);
    reply.set(point);
    await expect(answerHandshake(relay, client.request)).rejects.toThrow(/all zeros/);
    await expect(client.finish(reply)).rejects.toThrow(/all zeros/);
  });
});

describe('single use', () => {
  it.each(['finish', 'fail', 'abandon'])('wipes the secrets of an asynchronous back end on %s', async (ending) => {
    const secrets = [];
    const kept = (result, secret) => (secrets.push(secret ? result[secret] : result), result);
    const kem = kemWith({
      keygen: async () => kept(ml_kem768.keygen(), 'secretKey'),
      encapsulate: async (key) => kept(ml_kem768.encapsulate(key), 'sharedSecret'),
      decapsulate: async (cipherText, key) => kept(ml_kem768.decapsulate(cipherText, key)),
    });
    vi.mocked(agree).mockClear();
    const client = await startHandshake(published, { kem });
    const { reply } = await answerHandshake(relay, client.request, { kem });
    if (ending === 'abandon') client.abandon();
    else await client.finish(flipped(reply, 100, ending === 'fail' ? 1 : 0)).catch(() => {});

    secrets.push(...vi.mocked(agree).mock.results.map(({ value }) => value));
    expect(secrets).toHaveLength(ending === 'abandon' ? 5 : 7);
    expect(secrets.filter((secret) => secret.some(Boolean))).toEqual([]);
    await expect(client.finish(reply)).rejects.toThrow(/single use/);
  });

  it('keeps the keys of handshakes in flight apart, when a finished one is abandoned too', async () => {
    const first = await startHandshake(published);
    await first.finish((await answerHandshake(relay, first.request)).reply);
    first.abandon();
    const clients = await Promise.all([1, 2, 3].map(() => startHandshake(published)));
    first.abandon();
    for (const client of clients.toReversed()) {
      const { reply, keys } = await answerHandshake(relay, client.request);
      expect((await client.finish(reply)).keys).toEqual(keys);
    }
  });

  it('is hybrid by default, and fresh every time', async () => {
    const [a, b] = [await startHandshake(published), await startHandshake(published)];
    expect([a.type, a.request.length]).toEqual([0xff03, 1313]);
    expect(a.request.subarray(64, 96)).not.toEqual(b.request.subarray(64, 96));
    expect(a.request.subarray(96, 128)).not.toEqual(b.request.subarray(96, 128));
  });
});

describe('extensions', () => {
  const malformed = ['', '01', '01f0', '01f001', '02f000'];

  it.each(malformed)('fail the handshake as CM "%s", before the relay responds or encapsulates', async (text) => {
    const [encapsulate, respond] = [vi.fn<() => void>(), vi.fn<() => void>()];
    const { request } = await startHandshake(published, { message: hex(text) });
    for (const options of [{}, { respond }, { verification: Buffer.from('circuit extend') }]) {
      const answer = answerHandshake(relay, request, { kem: kemWith({ encapsulate }), ...options });
      await expect(answer).rejects.toThrow(/the extension list/);
    }
    expect([encapsulate.mock.calls, respond.mock.calls]).toEqual([[], []]);
  });

  it.each(malformed)('fail the handshake as SM "%s"', async (text) => {
    const client = await startHandshake(published);
    const { reply } = await answerHandshake(relay, client.request, { respond: () => hex(text) });
    await expect(client.finish(reply)).rejects.toThrow(/the extension list/);
  });

  it('come back the same', () => {
    const lists = fc.array(fc.tuple(fc.nat(255), fc.uint8Array({ maxLength: 255 }))).map((list) => new Map(list));
    fc.assert(
      fc.property(lists, (list) => {
        expect(decodeExtensions(encodeExtensions(list))).toEqual(list);
      }),
      { seed: 1 },
    );
  });

  it('refuse every truncation', () => {
    const whole = hex('020100f0026162');
    expect([...decodeExtensions(whole).keys()]).toEqual([1, 240]);
    for (let length = 0; length < whole.length; length++) {
      expect(() => decodeExtensions(whole.subarray(0, length))).toThrow(HandshakeError);
    }
  });
});
