/** A circuit as one relay sees it: the channel towards the client and, once extended, the one beyond. */
import { Command } from '../cells/cell.ts';
import { CLASSIC } from '../cells/classic-layout.ts';
import { decodeCreate2, decodeExtend2, encodeCreated2, type LinkTarget } from '../cells/create.ts';
import { type HopLayers, hopLayers } from '../cells/onion.ts';
import { PACKED, PACKED_EXTENSION } from '../cells/packed-layout.ts';
import { EndReason, type ReceivedMessage, RelayCommand } from '../cells/relay-message.ts';
import { nameOf, ProtocolError, Reason } from '../cells/wire.ts';
import { answerHandshake, decodeExtensions, type X25519KeyPair } from '../handshake/index.ts';
import { handshakeName } from '../handshake/kem.ts';
import type { Kem } from '../mlkem/index.ts';
import { type AddressPolicy, formatPlace } from './address.ts';
import type { Channel, ChannelListener } from './channel.ts';
import { Endpoint } from './endpoint.ts';
import type { Exit } from './exit.ts';
import type { LinkPool } from './link-pool.ts';
import { extensionList, PADDING_EXTENSION } from './padding.ts';

const MAX_EARLY_CELLS = 8;

/** What all the circuits of a relay share. */
export interface RelayContext {
  readonly identity: Uint8Array;
  readonly rsaFingerprint: string;
  readonly onionKey: X25519KeyPair;
  /** By HTYPE. */
  readonly kems: ReadonlyMap<number, Kem | null>;
  readonly fragments: boolean;
  readonly mayExtend: AddressPolicy;
  readonly exit: Exit;
  readonly pool: LinkPool;
  onClose(circuit: RelayCircuit, error: Error): void;
}

export class RelayCircuit implements ChannelListener {
  readonly #relay: RelayContext;
  readonly #previous: Channel;
  #next: Channel | undefined;
  #state: 'new' | 'answering' | 'last-hop' | 'extending' | 'extended' = 'new';
  #hop: { readonly layers: HopLayers; readonly endpoint: Endpoint } | undefined;
  #earlyCells = 0;
  #deadline: NodeJS.Timeout | undefined;

  constructor(relay: RelayContext, previous: Channel) {
    this.#relay = relay;
    this.#previous = previous;
  }

  onMessage(command: number, body: Buffer): void {
    if (command === Command.CREATE2 && this.#state === 'new') return this.#begin('answering', this.#answer(body));
    const early = command === Command.RELAY_EARLY;
    if (!this.#hop || (command !== Command.RELAY && !early)) throw unexpected(command);
    if (early && ++this.#earlyCells > MAX_EARLY_CELLS) throw new ProtocolError('there are too many RELAY_EARLY cells');

    const { forward } = this.#hop.layers;
    const peeled = forward.crypt(body);
    const last = this.#state !== 'extended';
    const digest = forward.recognize(peeled, last);
    if (digest) this.#hop.endpoint.receive(peeled, digest, early);
    else if (last) throw new ProtocolError('the last hop does not recognise a relay cell');
    else this.#next!.send(command, peeled);
  }

  onDrain(): void {
    this.#hop?.endpoint.pump();
  }

  onClose(error: Error): void {
    clearTimeout(this.#deadline);
    this.#hop?.endpoint.close();
    this.#next?.destroy(Reason.DESTROYED);
    this.#relay.onClose(this, error);
  }

  /** Enters a state that has to be left in time. */
  #begin(state: 'answering' | 'extending', work: Promise<void>): void {
    const previous = this.#previous;
    const expire = (): void => previous.fail(new ProtocolError(`${state} took too long`, Reason.TIMEOUT));
    this.#state = state;
    this.#deadline = setTimeout(expire, this.#relay.pool.limits.timeoutMs);
    work.catch((error: Error) => previous.fail(error));
  }

  #settle(state: 'last-hop' | 'extended'): void {
    this.#state = state;
    clearTimeout(this.#deadline);
  }

  async #answer(create2: Buffer): Promise<void> {
    const { type, request } = decodeCreate2(create2);
    const kem = this.#relay.kems.get(type);
    if (kem === undefined) throw new ProtocolError(`handshake type ${type} is not offered here`);
    let packed = false;
    const respond = (message: Uint8Array): Uint8Array => {
      const asked = decodeExtensions(message);
      const granted = [PACKED_EXTENSION, PADDING_EXTENSION].filter((type) => asked.has(type) && this.#relay.fragments);
      packed = granted.includes(PACKED_EXTENSION);
      return extensionList(granted, handshakeName(kem), 'reply');
    };
    const { reply, keys } = await answerHandshake(this.#relay, request, { kem, respond });

    const layers = hopLayers(packed ? PACKED : CLASSIC, keys);
    const endpoint: Endpoint = new Endpoint({
      channel: this.#previous,
      layout: layers.layout,
      outbound: layers.backward,
      transmit: (body) => this.#sendBackward(body),
      onMessage: (message) => this.#onRelayMessage(endpoint, message),
    });
    this.#hop = { layers, endpoint };
    this.#settle('last-hop');
    this.#previous.send(Command.CREATED2, encodeCreated2(reply));
  }

  #sendBackward(body: Buffer): void {
    this.#previous.send(Command.RELAY, this.#hop!.layers.backward.crypt(body));
  }

  #onRelayMessage(endpoint: Endpoint, message: ReceivedMessage): void {
    const { command, streamId, data, early } = message;
    if (command === RelayCommand.BEGIN) this.#relay.exit.begin(endpoint, message);
    else if (command === RelayCommand.BEGIN_DIR) {
      endpoint.send(RelayCommand.END, streamId, Buffer.of(EndReason.NOTDIRECTORY));
    } else if (command === RelayCommand.EXTEND2) {
      if (!early || streamId !== 0) throw new ProtocolError('EXTEND2 needs a RELAY_EARLY cell and stream id 0');
      if (this.#state !== 'last-hop') throw new ProtocolError('the circuit has a next hop already');
      const { target, create2 } = decodeExtend2(data);
      this.#begin('extending', this.#extend(target, create2));
    }
  }

  async #extend(target: LinkTarget, create2: Buffer): Promise<void> {
    const previous = this.#previous;
    if (target.rsaFingerprint === this.#relay.rsaFingerprint || target.rsaFingerprint === previous.link.peer) {
      throw new ProtocolError('the next hop is this relay or the previous one');
    }
    if (!this.#relay.mayExtend(target.address, target.port)) {
      const place = formatPlace(target.address, target.port);
      throw new ProtocolError(`extending to ${place} is not allowed`, Reason.CONNECTFAILED);
    }
    const link = await this.#relay.pool.open(target);
    if (!previous.open) return;
    this.#next = link.openChannel({
      onMessage: (command, body) => this.#fromNext(command, body),
      onClose: (error) => previous.fail(error),
    });
    this.#next.send(Command.CREATE2, create2);
  }

  #fromNext(command: number, body: Buffer): void {
    if (command === Command.RELAY && this.#state === 'extended') return this.#sendBackward(body);
    if (command !== Command.CREATED2 || this.#state !== 'extending') throw unexpected(command);
    this.#settle('extended');
    this.#hop!.endpoint.send(RelayCommand.EXTENDED2, 0, body);
    // No cell of the new hop may overtake this one.
    this.#hop!.endpoint.flush();
  }
}

function unexpected(command: number): ProtocolError {
  return new ProtocolError(`a ${nameOf(Command, command)} cell is out of place`);
}
