import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls, TLSSocket } from 'node:tls';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ProtocolError } from '../../../src/cells/wire.ts';
import { CertType, checkCerts, fingerprints, issueCredentials } from '../../../src/network/certificates.ts';
import { generateRelayKeys } from '../../../src/network/keys.ts';
import { LinkPool } from '../../../src/network/link-pool.ts';
import { bytes, errorsOf, mutated } from '../cells/arbitraries.ts';
import { rawLink } from './raw-link.ts';
import { newClient, newRelay, newServer } from './rig.ts';

const DAY_MS = 86_400_000;
const [own, other] = [issueCredentials(generateRelayKeys()), issueCredentials(generateRelayKeys())];

describe('CERTS', () => {
  it('fails when any one byte changes', () => {
    expect(checkCerts(own.responderCerts, CertType.TLS).identity).toEqual(own.identity);
    own.responderCerts.forEach((byte, i) => {
      const changed = Buffer.from(own.responderCerts).fill(byte ^ 0x10, i, i + 1);
      expect(() => checkCerts(changed, CertType.TLS), `byte ${i}`).toThrow(ProtocolError);
    });
  });

  it('gives a typed error for arbitrary bytes', () => {
    const bodies = fc.oneof(bytes(200), mutated(own.responderCerts));
    expect(errorsOf(bodies, (body) => checkCerts(body, CertType.TLS))).toEqual([ProtocolError]);
  });

  it('holds only for its time and role', () => {
    expect(() => checkCerts(own.responderCerts, CertType.TLS, Date.now() + 8 * DAY_MS)).toThrow(/has expired/);
    expect(() => checkCerts(own.responderCerts, CertType.TLS, Date.now() - 3 * DAY_MS)).toThrow(/not yet valid/);
    expect(() => checkCerts(own.initiatorCerts, CertType.TLS)).toThrow(/type 5 is missing/);
  });

  it('is renewed while a relay runs', async () => {
    const { descriptor } = await newRelay();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 30 * DAY_MS });
    onTestFinished(() => vi.useRealTimers());
    expect((await newClient().build([descriptor])).hops).toHaveLength(1);
  });
});

describe('the link handshake', () => {
  it("refuses a relay's real certificates inside someone else's TLS", async () => {
    const impostor = new LinkPool({}, { credentials: () => ({ ...own, tls: other.tls }) });
    const port = await newServer((socket) => void impostor.accept(socket).catch(() => {}));
    const opening = new LinkPool().open({ address: '127.0.0.1', port, ...fingerprints(own.identity) });
    await expect(opening).rejects.toThrow(/does not vouch for this TLS connection/);
  });

  it.each([
    ['a key that is not the certified one', () => ({ ...own, authenticationKey: other.authenticationKey })],
    [
      'another connection',
      () => (vi.spyOn(TLSSocket.prototype, 'exportKeyingMaterial').mockReturnValueOnce(randomBytes(32)), own),
    ],
  ])('refuses an AUTHENTICATE made with %s', async (_, credentials) => {
    const relay = await newRelay();
    const link = await rawLink(relay.descriptor, credentials());
    await expect(link.next()).rejects.toThrow(/closed the link|ECONNRESET/);
    expect(relay.log).toEqual(['a link was refused: AUTHENTICATE does not verify']);
  });

  it.each([
    ['00000700020003', /neither link version/],
    ['0000070003000400', /VERSIONS is truncated/],
    [`00000700020004${'800000010a'.padEnd(1028, '0')}`, /CREATE2 cell is out of place/],
    ['00000700020004', /timed out/],
  ])('closes on bad opening %#', async (text, fault) => {
    const relay = await newRelay({ limits: { timeoutMs: 500 } });
    const socket = connectTls({ host: '127.0.0.1', port: relay.descriptor.port, rejectUnauthorized: false });
    socket.write(Buffer.from(text, 'hex'));
    await once(socket.resume(), 'close');
    expect(relay.log).toEqual([expect.stringMatching(fault)]);
  });

  it.each(['', 'GET / HTTP/1.0\r\n\r\n'])('closes on %j in place of TLS', async (text) => {
    const relay = await newRelay({ limits: { timeoutMs: 200 } });
    const socket = connect(relay.descriptor.port, '127.0.0.1');
    socket.write(text);
    await once(socket.resume(), 'close');
    await expect.poll(() => relay.load().links).toBe(0);
  });
});
