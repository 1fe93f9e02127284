import { once } from 'node:events';
import type { Command } from 'commander';
import type { RelayFolder } from '../../src/network/relay-folder.ts';
import { integer } from '../arguments.ts';
import { type BackendOptions, addBackendOptions, openChosenBackend } from '../backend.ts';
import { printResult, progress } from '../output.ts';

interface Options extends BackendOptions {
  dir: string;
  host: string;
  port?: number;
  advertise?: string;
  extendTo?: string[];
  exitTo?: string[];
  classical?: boolean;
  verbose?: boolean;
  json?: boolean;
}

async function serve({ keys, publish }: RelayFolder, options: Options): Promise<void> {
  const { host, port, advertise, extendTo, exitTo, classical, verbose, json } = options;
  const { formatPlace } = await import('../../src/network/address.ts');
  const { startRelay } = await import('../../src/network/index.ts');
  const { limitHeapGrowth } = await import('../../src/network/heap.ts');
  limitHeapGrowth();
  const hardware = await openChosenBackend(
    { ...options, kem: classical ? 'none' : undefined },
    { onError: ({ message }) => progress(message) },
  );
  const relay = await startRelay({
    host,
    port,
    advertise,
    extendTo,
    exitTo,
    keys,
    fragments: !classical,
    kems: hardware && Object.values(hardware.kems),
    log: verbose ? progress : undefined,
  });
  try {
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    const { descriptor } = relay;
    const file = await publish(descriptor);
    const place = formatPlace(options.host, descriptor.port);
    printResult({ file, descriptor }, json, () => `Listening on ${place} until Ctrl-C. The descriptor is ${file}`);
    await stopped;
  } finally {
    await relay.close();
    await hardware?.close();
  }
}

async function run(options: Options): Promise<void> {
  const { withRelayFolder } = await import('../../src/network/relay-folder.ts');
  await withRelayFolder(options.dir, (folder) => serve(folder, options));
}

export function register(program: Command): void {
  const command = program
    .command('relay')
    .description('run one relay and write its descriptor')
    .option('--dir <folder>', 'where keys.json is kept and descriptor.json is written', 'kemforge-relay')
    .option('--host <address>', 'the IP address to listen on', '127.0.0.1')
    .option('--port <n>', 'the port to listen on (default: any free one)', integer(0, 65_535))
    .option('--advertise <address>', 'the IP address for the descriptor (default: --host)')
    .option(
      '--extend-to <rules...>',
      'where circuits may go, each ADDRESS[/BITS][:PORT] (default: loopback, if it listens there)',
    )
    .option('--exit-to <rules...>', 'where streams may go, in the same form (default: nowhere)')
    .option('--classical', "be like today's relays: no hybrid handshake and no fragments")
    .option('--verbose', 'say why each circuit ends')
    .option('--json', 'print one JSON object, once it listens');
  addBackendOptions(command).action(run);
}
