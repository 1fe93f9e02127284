/** One circuit, built and tried with data: what `kemforge circuit` shows. */
import { randomBytes } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { CELL_LENGTH } from '../cells/cell.ts';
import { Failure } from '../errors.ts';
import type { HandshakeName } from '../handshake/index.ts';
import { formatPlace } from './address.ts';
import type { CellEvent } from './circuit.ts';
import { Client, type ClientOptions } from './client.ts';
import type { Descriptor } from './descriptor.ts';
import { ECHO } from './exit.ts';
import type { Secrecy } from './policy.ts';
import { type Relay, type RelayOptions, startRelay } from './relay.ts';
import { DEFAULT_LIMITS } from './settings.ts';

export interface ProbeOptions extends ClientOptions {
  /** Descriptors, or how many relays to start in this process. Default: 3. */
  readonly path?: readonly Descriptor[] | number;
  /** For the relays that are started here. */
  readonly relay?: RelayOptions;
  /** How much to send and get back. Default: 10,000. */
  readonly bytes?: number;
  /** A TCP echo server. Default: the echo inside the last hop. */
  readonly echo?: { readonly host: string; readonly port: number };
  readonly trace?: boolean;
}

/** Cells and bytes are those of the client's link, before TLS. */
export interface Cost {
  readonly cellsSent: number;
  readonly cellsReceived: number;
  readonly bytes: number;
  readonly milliseconds: number;
}

export interface ProbedHop extends Cost {
  readonly relay: string;
  readonly kem: HandshakeName;
  readonly padded: boolean;
  /** Of the link that leads to this hop. Null between relays in other processes, where it cannot be seen. */
  readonly tlsGroup: string | null;
}

export interface CircuitReport {
  readonly hops: readonly ProbedHop[];
  /** The whole build, with the opening of the client's link. */
  readonly buildMilliseconds: number;
  readonly data: Cost & { readonly echoed: number };
  readonly secrecy: Secrecy;
  /** Times count from the start of the build. */
  readonly trace?: readonly (CellEvent & { readonly milliseconds: number })[];
}

function cost(cellsSent: number, cellsReceived: number, milliseconds: number): Cost {
  return { cellsSent, cellsReceived, bytes: (cellsSent + cellsReceived) * CELL_LENGTH, milliseconds };
}

/** Sends `data` and checks that it comes back. Closes the stream. */
export async function echoThrough(stream: Duplex, data: Buffer, timeoutMs = DEFAULT_LIMITS.timeoutMs): Promise<void> {
  const silence = setTimeout(() => stream.destroy(new Failure('the echo stopped coming')), timeoutMs);
  let received = 0;
  try {
    stream.write(data);
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      silence.refresh();
      if (!chunk.equals(data.subarray(received, (received += chunk.length)))) throw new Failure('the echo differs');
      if (received === data.length) return;
    }
    throw new Failure(`the echo ended after ${received} of ${data.length} bytes`);
  } finally {
    clearTimeout(silence);
  }
}

/** `local` has the relays of the path, if they are in this process. */
async function probe(
  client: Client,
  path: readonly Descriptor[],
  local: readonly Relay[],
  options: ProbeOptions,
): Promise<CircuitReport> {
  const { bytes = 10_000, echo = ECHO } = options;
  const data = randomBytes(bytes);
  const trace: (CellEvent & { milliseconds: number })[] = [];
  const start = performance.now();
  const elapsed = (): number => performance.now() - start;
  let cells = { sent: 0, received: 0 };
  const circuit = await client.build(path, {
    onCell(event) {
      cells[event.direction]++;
      if (options.trace) trace.push({ milliseconds: elapsed(), ...event });
    },
  });
  const buildMilliseconds = elapsed();
  cells = { sent: 0, received: 0 };
  if (bytes > 0) await echoThrough(await circuit.connect(echo.host, echo.port), data, options.limits?.timeoutMs);
  return {
    hops: circuit.hops.map(({ relay, kem, padded, cellsSent, cellsReceived, milliseconds }, index) => ({
      relay: formatPlace(relay.address, relay.port),
      kem,
      padded,
      tlsGroup: (index === 0 ? circuit.tlsGroup : local[index - 1]?.tlsGroupTo(relay)) ?? null,
      ...cost(cellsSent, cellsReceived, milliseconds),
    })),
    buildMilliseconds,
    data: { echoed: bytes, ...cost(cells.sent, cells.received, elapsed() - buildMilliseconds) },
    secrecy: circuit.secrecy,
    trace: options.trace ? [...trace] : undefined,
  };
}

export async function runCircuit(options: ProbeOptions = {}): Promise<CircuitReport> {
  const { path = 3 } = options;
  const client = new Client(options);
  const relays: Relay[] = [];
  try {
    if (typeof path !== 'number') return await probe(client, path, [], options);
    while (relays.length < path) relays.push(await startRelay({ limits: options.limits, ...options.relay }));
    return await probe(
      client,
      relays.map((relay) => relay.descriptor),
      relays,
      options,
    );
  } finally {
    await client.close();
    await Promise.all(relays.map((relay) => relay.close()));
  }
}
