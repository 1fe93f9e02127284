import { once } from 'node:events';
import { type AddressInfo, createServer, isIP } from 'node:net';
import { ProtocolError, Reason } from '../cells/wire.ts';
import { UsageError } from '../errors.ts';
import { fileError } from '../files.ts';
import { HANDSHAKE_TYPES } from '../handshake/index.ts';
import { handshakeName } from '../handshake/kem.ts';
import { type Kem, KEMS } from '../mlkem/index.ts';
import { addressPolicy, formatPlace, LOOPBACK } from './address.ts';
import { fingerprints, issueCredentials } from './certificates.ts';
import { type Descriptor, HANDSHAKE_LABELS } from './descriptor.ts';
import { Exit } from './exit.ts';
import { generateRelayKeys, type RelayKeys } from './keys.ts';
import { LinkPool } from './link-pool.ts';
import { RelayCircuit, type RelayContext } from './relay-circuit.ts';
import type { Limits } from './settings.ts';

export interface RelayOptions {
  /** Default: fresh keys that are never stored. */
  readonly keys?: RelayKeys;
  /** The IP address to listen on. Default: 127.0.0.1. */
  readonly host?: string;
  /** Default: any free port. */
  readonly port?: number;
  /** The address for the descriptor. Default: `host`. */
  readonly advertise?: string;
  /** A back end for each hybrid handshake on offer. Default: all three, in software. ntor v3 is always on offer. */
  readonly kems?: readonly Kem[];
  /** `false` gives a relay like today's: ntor v3 and the classic layout only. */
  readonly fragments?: boolean;
  /** Where circuits may be extended to, each as ADDRESS[/BITS][:PORT]. Default: loopback, if it listens there. */
  readonly extendTo?: readonly string[];
  /** Where streams may go, in the same form. Default: nowhere. */
  readonly exitTo?: readonly string[];
  readonly limits?: Partial<Limits>;
  /** Hears why a link was refused or a circuit ended. */
  readonly log?: (message: string) => void;
}

export interface RelayLoad {
  readonly links: number;
  readonly circuits: number;
  readonly streams: number;
  readonly reassemblies: number;
  readonly queuedCells: number;
}

export interface Relay {
  readonly descriptor: Descriptor;
  /** What it holds now of each limited resource. */
  load(): RelayLoad;
  /** The TLS group of a link that this relay has opened to another. */
  tlsGroupTo(relay: Descriptor): string | undefined;
  /** Drops every connection at once. */
  close(): Promise<void>;
}

export async function startRelay(options: RelayOptions = {}): Promise<Relay> {
  const { keys = generateRelayKeys(), host = '127.0.0.1', advertise = host, fragments = true, log } = options;
  if (!isIP(host)) throw new UsageError(`a relay listens on an IP address, which "${host}" is not`);
  if (!isIP(advertise) || addressPolicy(['0.0.0.0', '::'])(advertise, 1)) {
    throw new UsageError(`clients cannot connect to "${advertise}": give an IP address to advertise`);
  }
  // Strangers must not reach this machine's loopback through a relay that faces them.
  const extendTo = options.extendTo ?? (addressPolicy(LOOPBACK)(host, 1) ? LOOPBACK : []);
  const kems = [null, ...(fragments ? (options.kems ?? Object.values(KEMS)) : [])];

  let credentials = issueCredentials(keys);
  const names = fingerprints(credentials.identity);
  const circuits = new Set<RelayCircuit>();
  const pool = new LinkPool(options.limits, {
    credentials: () => (Date.now() < credentials.renewAt ? credentials : (credentials = issueCredentials(keys))),
    onCreate(channel) {
      if (circuits.size >= pool.limits.circuits) return channel.destroy(Reason.RESOURCELIMIT);
      circuits.add((channel.listener = new RelayCircuit(context, channel)));
    },
  });
  const context: RelayContext = {
    identity: credentials.identity.ed25519,
    rsaFingerprint: names.rsaFingerprint,
    onionKey: keys.onionKey,
    kems: new Map(kems.map((kem) => [HANDSHAKE_TYPES[handshakeName(kem)], kem])),
    fragments,
    mayExtend: addressPolicy(extendTo),
    exit: new Exit(options.exitTo ?? [], pool.limits),
    pool,
    onClose(circuit, error) {
      circuits.delete(circuit);
      log?.(`a circuit ended: ${error.message}`);
    },
  };

  const server = createServer((connection) => {
    if (pool.links.size >= pool.limits.links) connection.destroy();
    else pool.accept(connection).catch((error: Error) => log?.(`a link was refused: ${error.message}`));
  });
  const listening = once(server.listen(options.port ?? 0, host), 'listening');
  await listening.catch(fileError('listen on', formatPlace(host, options.port ?? 0)));
  server.on('error', (error) => log?.(`a connection was lost: ${error.message}`));

  return {
    descriptor: {
      version: 1,
      address: advertise,
      port: (server.address() as AddressInfo).port,
      ...names,
      onionKey: Buffer.from(keys.onionKey.publicKey).toString('hex'),
      handshakes: kems.map((kem) => HANDSHAKE_LABELS[handshakeName(kem)]),
      fragments,
      padding: fragments,
    },
    tlsGroupTo: ({ rsaFingerprint }) =>
      [...pool.links].find((link) => link.peer === rsaFingerprint && link.tlsGroup)?.tlsGroup,
    load: () => ({
      links: pool.links.size,
      circuits: circuits.size,
      streams: context.exit.streams.size,
      reassemblies: pool.unfinished.size,
      queuedCells: pool.queuedCells,
    }),
    async close() {
      server.close();
      for (const stream of context.exit.streams) stream.destroy();
      await pool.close((link) => link.close(new ProtocolError('the relay is closing')));
    },
  };
}
