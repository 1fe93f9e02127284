/** Runs inside an empty network namespace (see c-tor.slow.test.ts), and writes down what happened. */
import assert from 'node:assert';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { CellDecoder, Command } from '../../../src/cells/cell.ts';
import { nameOf } from '../../../src/cells/wire.ts';
import { Channel } from '../../../src/network/channel.ts';
import { Client, startRelay } from '../../../src/network/index.ts';
import { echoThrough } from '../../../src/network/probe.ts';
import { run } from '../../../tools/run.ts';

const [root, folder] = process.argv.slice(2);
const HOST = '127.0.0.1';
const FILE = randomBytes(5_000_000);

const triplet = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
const libraries = [`usr/lib/${triplet}`, `lib/${triplet}`].map((path) => join(root, path)).join(':');
const unpacked = (program, ...args) =>
  run(join(root, 'usr/bin/ld.so'), ['--library-path', libraries, join(root, program), ...args], {
    timeoutSeconds: 150,
  });

assert.deepEqual(networkInterfaces(), {}, 'tor runs only in a fresh network namespace');
await unpacked('usr/bin/ip', 'link', 'set', 'lo', 'up');

async function retrying(work) {
  for (let left = 300; ; left--) {
    try {
      return await work();
    } catch (error) {
      if (left === 0) throw error;
      await sleep(100);
    }
  }
}

async function startTor(port) {
  const data = join(folder, String(port));
  await mkdir(data, { mode: 0o700 });
  const file = async (name, text) => (await writeFile(join(data, name), text), join(data, name));
  const settings = {
    DataDirectory: data,
    ORPort: `${HOST}:${port}`,
    Address: HOST,
    SocksPort: 0,
    TestingTorNetwork: 1,
    // Nothing listens there: the line only displaces the public authorities.
    DirAuthority: `none orport=4999 no-v2 v3ident=${'1'.repeat(40)} ${HOST}:4998 ${'2'.repeat(40)}`,
    ServerDNSResolvConfFile: await file('resolv.conf', `nameserver ${HOST}\n`),
    ServerDNSDetectHijacking: 0,
    ExitRelay: 1,
    ExitPolicy: `accept ${HOST}:*,reject *:*`,
    RefuseUnknownExits: 0,
    AddressDisableIPv6: 1,
    AssumeReachable: 1,
    PublishServerDescriptor: 0,
    ProtocolWarnings: 1,
    __OwningControllerProcess: process.pid,
  };
  const empty = await file('torrc', '');
  const options = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  void unpacked('usr/bin/tor', '--defaults-torrc', empty, '-f', empty, ...options);

  const key = async (name, start) => (await readFile(join(data, 'keys', name))).toString('hex', start, start + 32);
  return retrying(async () => {
    const descriptor = {
      version: 1,
      address: HOST,
      port,
      identity: await key('ed25519_master_id_public_key', 32),
      rsaFingerprint: (await readFile(join(data, 'fingerprint'), 'utf8')).split(' ')[1],
      onionKey: await key('secret_onion_key_ntor', 64),
      handshakes: ['ntor3'],
      fragments: false,
    };
    await withCircuit('classical', [descriptor], () => {});
    return descriptor;
  });
}

async function withCircuit(policy, path, use) {
  const client = new Client({ policy });
  try {
    const circuit = await client.build(path);
    return { kems: circuit.hops.map(({ kem }) => kem), secrecy: circuit.secrecy, ...(await use(circuit)) };
  } finally {
    await client.close();
  }
}

async function serve(onConnection) {
  const server = createServer((socket) => onConnection(socket.on('error', () => {}))).listen(0, HOST);
  await once(server, 'listening');
  return server.address().port;
}

const [filePort, echoPort] = [await serve((socket) => socket.end(FILE)), await serve((socket) => socket.pipe(socket))];
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function transfer(circuit) {
  // For about a second after it starts, a tor exit refuses every stream.
  const download = await buffer(await retrying(() => circuit.connect(HOST, filePort)));
  await echoThrough(await circuit.connect(HOST, echoPort), FILE.subarray(0, 1_000_000));
  return { bytes: download.length, sha256: sha256(download) };
}

/** Lists every circuit cell that this process sends or receives from now on, whatever its circuit. */
function tapCells() {
  const seen = [];
  for (const [{ prototype }, method, direction] of [
    [Channel, 'take', 'sent'],
    [CellDecoder, 'push', 'received'],
  ] as const) {
    const original = prototype[method];
    prototype[method] = function (argument) {
      const cells = original.call(this, argument);
      seen.push(
        ...cells.filter((cell) => cell.circuitId).map((cell) => `${direction} ${nameOf(Command, cell.command)}`),
      );
      return cells;
    };
  }
  return seen;
}

const tor = await Promise.all([5001, 5002, 5003].map(startTor));
const relays = await Promise.all([1, 2].map(() => startRelay({ exitTo: [HOST] })));
const ours = relays.map((relay) => relay.descriptor);
const attempt = (policy, path) => withCircuit(policy, path, transfer).catch(({ name, message }) => ({ name, message }));

const results = {
  version: await unpacked('usr/bin/tor', '--version'),
  file: { bytes: FILE.length, sha256: sha256(FILE) },
  allTor: await attempt('classical', tor),
  torFirst: await attempt('some-hop', [tor[0], ...ours]),
  torLast: await attempt('some-hop', [...ours, tor[2]]),
  byDefault: await attempt(undefined, [tor[0], ...ours]),
};

await Promise.all(relays.map((relay) => relay.close()));
const cells = tapCells();
const lying = { ...tor[1], handshakes: ['ntor3', 'ntor3-mlkem768'], fragments: true };
const error = await new Client({ policy: 'some-hop' }).build([lying]).catch(({ message }) => message);
await sleep(1000);
await writeFile(join(folder, 'results.json'), JSON.stringify({ ...results, falseClaim: { error, cells } }));
process.exit();
