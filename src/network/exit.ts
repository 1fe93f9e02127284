/** A relay's end of streams: TCP connections where its rules allow them, and an echo that needs none. */
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { addressBytes } from '../cells/create.ts';
import { EndReason, RelayCommand, type RelayMessage } from '../cells/relay-message.ts';
import { ProtocolError, uint } from '../cells/wire.ts';
import { type AddressPolicy, addressPolicy, parsePlace } from './address.ts';
import type { Endpoint } from './endpoint.ts';
import type { Limits } from './settings.ts';
import { Stream } from './stream.ts';

/** A stream to this place comes back from the last hop itself. The name is reserved, so it hides no real host. */
export const ECHO = { host: 'echo.invalid', port: 7 } as const;

const TTL_SECONDS = 300;
const END_REASONS: Readonly<Record<string, number>> = {
  ENOTFOUND: EndReason.RESOLVEFAILED,
  EAI_AGAIN: EndReason.RESOLVEFAILED,
  ECONNREFUSED: EndReason.CONNECTREFUSED,
  ECONNRESET: EndReason.CONNRESET,
  EHOSTUNREACH: EndReason.NOROUTE,
  ENETUNREACH: EndReason.NOROUTE,
  ETIMEDOUT: EndReason.TIMEOUT,
};

function encodeConnected(address: string): Buffer {
  const bytes = addressBytes(address);
  return Buffer.concat([Buffer.from(bytes.length === 4 ? [] : [0, 0, 0, 0, 6]), bytes, uint(4, TTL_SECONDS)]);
}

export class Exit {
  /** A stream counts until its buffers are gone, which can be later than its circuit. */
  readonly streams = new Set<Stream>();
  readonly #allows: AddressPolicy | undefined;
  readonly #limits: Limits;

  constructor(rules: readonly string[], limits: Limits) {
    this.#allows = rules.length > 0 ? addressPolicy(rules) : undefined;
    this.#limits = limits;
  }

  begin(endpoint: Endpoint, { streamId, data }: RelayMessage): void {
    if (streamId === 0 || endpoint.streams.has(streamId)) throw new ProtocolError('BEGIN has no fresh stream id');
    const refuse = (reason: number): void => endpoint.send(RelayCommand.END, streamId, Buffer.of(reason));
    const place = parsePlace(data.toString('latin1', 0, data.indexOf(0)));
    if (!place) return refuse(EndReason.TORPROTOCOL);
    const isEcho = place.host === ECHO.host && place.port === ECHO.port;
    // A relay that is no exit does not even look names up.
    if (!isEcho && !this.#allows) return refuse(EndReason.EXITPOLICY);
    if (this.streams.size >= this.#limits.streams) return refuse(EndReason.RESOURCELIMIT);

    const stream = new Stream(endpoint, streamId, true);
    this.streams.add(stream);
    stream.once('close', () => this.streams.delete(stream));
    const connected = (data?: Buffer): void => endpoint.send(RelayCommand.CONNECTED, streamId, data);
    if (isEcho) {
      connected();
      stream.pipe(stream);
    } else void this.#connect(stream, place.host, place.port, connected);
  }

  async #connect(stream: Stream, host: string, port: number, connected: (data: Buffer) => void): Promise<void> {
    const socket = new Socket({ allowHalfOpen: true }).setNoDelay();
    const abort = (reason: number): void => {
      stream.sendEnd(reason);
      stream.destroy();
      socket.destroy();
    };
    const fail = ({ code = '' }: NodeJS.ErrnoException): void => abort(END_REASONS[code] ?? EndReason.MISC);
    const deadline = (): NodeJS.Timeout => setTimeout(abort, this.#limits.timeoutMs, EndReason.TIMEOUT).unref();
    const connecting = deadline();
    socket.on('error', fail).once('close', () => clearTimeout(connecting));
    // After END, the destination has a limited time to take the client's last bytes.
    stream.once('detach', () => {
      const flushing = deadline();
      socket.once('close', () => clearTimeout(flushing));
    });
    stream.once('close', () => (stream.readableEnded ? socket.destroySoon() : socket.destroy()));

    try {
      // The address that passed the rules is the one that is dialled: there is no second look-up.
      const allowed = (await lookup(host, { all: true })).find(({ address }) => this.#allows!(address, port));
      if (!allowed || stream.destroyed) return abort(EndReason.EXITPOLICY);
      await once(socket.connect(port, allowed.address), 'connect');
      clearTimeout(connecting);
      connected(encodeConnected(allowed.address));
      socket.pipe(stream).pipe(socket);
    } catch (error) {
      fail(error as Error);
    }
  }
}
