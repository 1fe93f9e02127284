/** A client that sends whatever cells it is told to. */
import { connect } from 'node:tls';
import { CellDecoder, Command, encodeCells } from '../../../src/cells/cell.ts';
import { decodeCreated2, encodeCreate2 } from '../../../src/cells/create.ts';
import { Defragmenter, fragment } from '../../../src/cells/fragments.ts';
import { hopLayers } from '../../../src/cells/onion.ts';
import { PACKED } from '../../../src/cells/packed-layout.ts';
import { nameOf, Reason } from '../../../src/cells/wire.ts';
import { startHandshake } from '../../../src/handshake/index.ts';
import { initiate } from '../../../src/network/link-handshake.ts';

export async function handshakeWith({ identity, onionKey }, options) {
  const relay = { identity: Buffer.from(identity, 'hex'), onionKey: Buffer.from(onionKey, 'hex') };
  const pending = await startHandshake(relay, { message: Uint8Array.of(1, 240, 0), ...options });
  return { pending, create2: encodeCreate2(pending) };
}

/** The socket is read only while someone waits for a cell. */
export async function rawLink(descriptor, credentials) {
  const socket = connect({ host: descriptor.address, port: descriptor.port, rejectUnauthorized: false }).setNoDelay();
  const cells = (async function* () {
    const decoder = new CellDecoder();
    for await (const chunk of socket) yield* decoder.push(chunk);
    throw new Error('the relay closed the link');
  })();
  const next = async () => (await cells.next()).value;
  const steps = initiate(socket, descriptor, credentials);
  for (let step = steps.next(); !step.done;) step = steps.next(await next());

  let lastId = 2 ** 31;
  const link = {
    socket,
    next,
    newId: () => ++lastId,
    send: (...list) => socket.write(encodeCells(list)),

    async nextMessage() {
      for (const receiver = new Defragmenter(); ;) {
        const message = receiver.push(await next());
        if (message) return message;
      }
    },

    /** Skips to the next DESTROY. */
    async destroyed() {
      for (;;) {
        const { circuitId, command, body } = await next();
        if (command === Command.DESTROY) return [circuitId, nameOf(Reason, body[0])];
      }
    },

    /** The cells of an honest hybrid CREATE2. */
    async request(id = link.newId()) {
      const { pending, create2 } = await handshakeWith(descriptor);
      return { id, pending, cells: fragment(id, Command.CREATE2, create2) };
    },

    /** A one-hop circuit in the packed layout. */
    async circuit() {
      const { id, pending, cells } = await link.request();
      link.send(...cells);
      const { keys } = await pending.finish(decodeCreated2((await link.nextMessage()).body));
      const { forward, backward } = hopLayers(PACKED, keys);
      const sendBody = (body, command = Command.RELAY) => {
        forward.seal(body);
        link.send({ circuitId: id, command, body: forward.crypt(body) });
      };
      const send = (command, streamId, data, cellCommand) =>
        PACKED.pack([{ command, streamId, data: Buffer.from(data) }]).forEach(({ body }) =>
          sendBody(body, cellCommand),
        );
      const receive = async () => PACKED.unpacker().push(backward.crypt((await next()).body), false);
      return { id, sendBody, send, receive };
    },
  };
  return link;
}
