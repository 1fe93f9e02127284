/**
 * The memory of handshakes in flight. The real client or relay runs in a process of its own (memory-subject.ts).
 * This process is its peer on loopback, and holds back the last cell of every message.
 */
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { extname, join } from 'node:path';
import { execaNode } from 'execa';
import { BODY_LENGTH, Command } from '../cells/cell.ts';
import { encodeCreate2, encodeCreated2 } from '../cells/create.ts';
import { Failure } from '../errors.ts';
import { HANDSHAKE_TYPES, x25519KeyPair } from '../handshake/index.ts';
import { fingerprints, issueCredentials } from '../network/certificates.ts';
import { type Descriptor, HANDSHAKE_LABELS } from '../network/descriptor.ts';
import { runHandshake } from '../network/exchange.ts';
import { generateRelayKeys } from '../network/keys.ts';
import { LinkPool } from '../network/link-pool.ts';
import type { Limits } from '../network/settings.ts';
import type { Role } from './stages.ts';

const TIMEOUT_MS = 600_000;
/** Handshakes start in batches, so that queues of cells do not count as their memory. */
const BATCH = 250;
/** The first ones open the link and compile the code, and are part of the baseline. */
const WARM_UP = 1000;
const SUBJECT = join(import.meta.dirname, `memory-subject${extname(import.meta.filename)}`);

/** Bytes for each handshake. `outsideHeap` is what Node accounts for; `resident` also has OpenSSL's keys and slack. */
export interface Footprint {
  readonly role: Role;
  readonly kem: 'none' | 'ML-KEM-768';
  readonly count: number;
  readonly heap: number;
  readonly outsideHeap: number;
  readonly resident: number;
}

export type Order =
  | { readonly be: 'relay'; readonly limits: Partial<Limits> }
  | { readonly be: 'client'; readonly limits: Partial<Limits>; readonly relay: Descriptor; readonly hybrid: boolean }
  | { readonly reach: number }
  | 'measure';

const allButLastCell = (message: Buffer): Buffer => message.subarray(0, -(message.length % BODY_LENGTH));
const DEAF = { onMessage(): void {}, onClose(): void {} };

async function measureOne(role: Role, kem: Footprint['kem'], counts: readonly number[]): Promise<Footprint[]> {
  const room = 2 * (WARM_UP + Math.max(...counts));
  const patience = { timeoutMs: TIMEOUT_MS, reassemblyMs: TIMEOUT_MS };
  const limits = { ...patience, reassemblies: room, reassembliesPerLink: room, circuits: room };
  const { bytes } = await runHandshake();
  const request = allButLastCell(encodeCreate2({ type: HANDSHAKE_TYPES[kem], request: Buffer.alloc(bytes.request) }));
  const reply = allButLastCell(encodeCreated2(Buffer.alloc(bytes.reply)));

  const credentials = issueCredentials(generateRelayKeys());
  const pool = new LinkPool(limits, {
    credentials: () => credentials,
    onCreate(channel) {
      if (kem !== 'none') channel.listener = { ...DEAF, onMessage: () => channel.send(Command.CREATED2, reply) };
    },
  });
  const server = createServer((connection) => void pool.accept(connection).catch(() => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const subject = execaNode(SUBJECT, {
    ipc: true,
    nodeOptions: [...process.execArgv, '--expose-gc'],
    timeout: TIMEOUT_MS,
    reject: false,
  });
  const ask = async <Answer>(order: Order): Promise<Answer> => {
    const [answer] = await Promise.all([subject.getOneMessage(), subject.sendMessage(order)]);
    return answer as Answer;
  };

  try {
    const standIn: Descriptor = {
      version: 1,
      address: '127.0.0.1',
      port: (server.address() as AddressInfo).port,
      ...fingerprints(credentials.identity),
      onionKey: Buffer.from(x25519KeyPair().publicKey).toString('hex'),
      handshakes: Object.values(HANDSHAKE_LABELS),
      fragments: true,
    };
    const link = role === 'relay' ? await pool.open(await ask({ be: role, limits })) : undefined;
    if (!link) await ask({ be: 'client', limits, relay: standIn, hybrid: kem !== 'none' });

    let started = 0;
    const usageAt = async (count: number): Promise<NodeJS.MemoryUsage> => {
      while (started < WARM_UP + count) {
        const reach = Math.min(started + BATCH, WARM_UP + count);
        for (; started < reach; started++) link?.openChannel(DEAF).send(Command.CREATE2, request);
        await ask({ reach });
      }
      return ask('measure');
    };
    const before = await usageAt(0);
    const footprints = [];
    for (const count of counts) {
      const after = await usageAt(count);
      const each = (field: keyof NodeJS.MemoryUsage): number => Math.round((after[field] - before[field]) / count);
      footprints.push({
        role,
        kem,
        count,
        heap: each('heapUsed'),
        outsideHeap: each('external'),
        resident: each('rss'),
      });
    }
    return footprints;
  } catch (cause) {
    subject.kill();
    throw new Failure(`cannot measure the ${role}'s memory: ${(await subject).stderr || (cause as Error).message}`);
  } finally {
    subject.kill();
    server.close();
    await pool.close((link) => link.close(new Failure('the measurement is over')));
  }
}

/** `counts` ascend. A relay answers a classical request at once, from its one cell, and so has none in flight. */
export async function measureMemory(counts: readonly number[]): Promise<Footprint[]> {
  const cases = [
    ['client', 'none'],
    ['client', 'ML-KEM-768'],
    ['relay', 'ML-KEM-768'],
  ] as const;
  return (await Promise.all(cases.map(([role, kem]) => measureOne(role, kem, counts)))).flat();
}
