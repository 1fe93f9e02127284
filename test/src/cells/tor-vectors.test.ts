import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { CLASSIC } from '../../../src/cells/classic-layout.ts';
import { decodeCreated2, encodeCreate2, encodeExtend2 } from '../../../src/cells/create.ts';
import { hopLayers, unwrap, wrap } from '../../../src/cells/onion.ts';
import { RelayCommand } from '../../../src/cells/relay-message.ts';
import { startHandshake } from '../../../src/handshake/index.ts';
import { CertType, checkCerts, fingerprints, sha256 } from '../../../src/network/certificates.ts';
import { needsVectors, vectorJson } from '../../support/vectors.ts';

const hex = (text) => Buffer.from(text, 'hex');
const text = (bytes) => Buffer.from(bytes).toString('hex');

function send(hops, index, body) {
  hops[index].forward.seal(body);
  return text(wrap(hops, index, body));
}

describe('vectors from C tor', () => {
  needsVectors();

  it('reproduces the relay-crypto vector', () => {
    const { hop_key_material, shake256_seed, cell_count, cells } = vectorJson('tor/tor1-relay-crypto.json');
    const hops = hop_key_material.map((keys) => hopLayers(CLASSIC, hex(keys)));
    const data = createHash('shake256', { outputLength: 498 * cell_count })
      .update(hex(shake256_seed))
      .digest();
    const messages = Array.from({ length: cell_count }, (_, i) => ({
      command: RelayCommand.DATA,
      streamId: 1,
      data: data.subarray(498 * i, 498 * (i + 1)),
    }));
    const wire = CLASSIC.pack(messages).map(({ body }) => send(hops, 2, body));
    expect(cells.map(({ index }) => wire[index])).toEqual(cells.map((cell) => cell.wire));
  });

  it("accepts the recorded link's certificates", () => {
    const { link, relays } = vectorJson('tor/c-tor-3hop-transcript.json');
    const { identity, subject } = checkCerts(hex(link.certs_body), CertType.TLS, link.captured_at_unix * 1000);
    expect(fingerprints(identity)).toEqual({
      identity: relays[0].ed25519_id,
      rsaFingerprint: relays[0].rsa_fingerprint,
    });
    expect(subject).toEqual(sha256(hex(link.tls_certificate_der)));
  });

  it('reproduces the recorded circuit', async () => {
    const { relays, events } = vectorJson('tor/c-tor-3hop-transcript.json');
    const [hops, sent, received] = [[], [], []];
    const replay = {
      async handshake({ hop, x, client_handshake, server_handshake, SM, keystream }) {
        const { ed25519_id: identity, rsa_fingerprint: rsaFingerprint, ntor_onion_key, port } = relays[hop - 1];
        const relay = { identity: hex(identity), onionKey: hex(ntor_onion_key) };
        const client = await startHandshake(relay, { kem: null, fixedSecrets: { x25519: hex(x) } });
        const extend2 = encodeExtend2({
          target: { address: '127.0.0.1', port, identity, rsaFingerprint },
          create2: encodeCreate2(client),
        });
        expect(sent.at(-1)?.data).toEqual(hop > 1 ? extend2 : undefined);
        const { keys, message } = await client.finish(
          hop > 1 ? decodeCreated2(received.at(-1).data) : hex(server_handshake),
        );
        expect([client.request, message, keys].map(text)).toEqual([client_handshake, SM, keystream.slice(0, 184)]);
        hops.push(hopLayers(CLASSIC, keys));
      },
      forward({ hop, plaintext_digest_zeroed, wire }) {
        sent.push(...CLASSIC.unpacker().push(hex(plaintext_digest_zeroed), false));
        expect(send(hops, hop - 1, hex(plaintext_digest_zeroed))).toBe(wire);
      },
      backward({ hop, wire, plaintext, full_digest }) {
        const { index, body, digest } = unwrap(hops, hex(wire));
        expect([index + 1, text(body), text(Buffer.from(digest, 'latin1'))]).toEqual([hop, plaintext, full_digest]);
        received.push(...CLASSIC.unpacker().push(body, false));
      },
    };
    for (const event of events) await replay[event.ev](event);
    const { EXTENDED2, CONNECTED, DATA, END } = RelayCommand;
    expect(received.map(({ command }) => command)).toEqual([EXTENDED2, EXTENDED2, CONNECTED, DATA, END]);
  });
});
