import { type Command, Option } from 'commander';
import { UsageError } from '../../src/errors.ts';
import { commandLine } from '../../tools/invocation.ts';
import type { HandshakeName } from '../../src/handshake/index.ts';
import type { CircuitReport, Cost } from '../../src/network/probe.ts';
import { DEFAULT_LIMITS, MAX_HOPS, POLICIES, type Policy } from '../../src/network/settings.ts';
import { integer, kemOption } from '../arguments.ts';
import { type BackendOptions, addBackendOptions, sideOption, withBackend } from '../backend.ts';
import { withHardwareText } from '../board-text.ts';
import { printResult, table } from '../output.ts';
import { describeKem, padOption } from './handshake.ts';

interface Options extends BackendOptions {
  hops: number;
  path?: string[];
  kem: HandshakeName;
  policy?: Policy;
  pad?: boolean;
  bytes: number;
  echo?: string;
  timeout: number;
  trace?: boolean;
  json?: boolean;
}

function asText({ hops, data, buildMilliseconds, secrecy, trace = [] }: CircuitReport): string {
  const costs = (cost: Cost): (string | number)[] => [
    cost.cellsSent,
    cost.cellsReceived,
    cost.bytes,
    cost.milliseconds.toFixed(1),
  ];
  const rows = hops.map((hop, index) => [
    `hop ${index + 1}`,
    hop.relay,
    hop.tlsGroup ?? 'not seen',
    `${describeKem(hop.kem)}${hop.padded ? ', padded' : ''}`,
    ...costs(hop),
  ]);
  if (data.echoed > 0) rows.push(['data', '', '', `${data.echoed} bytes came back intact`, ...costs(data)]);
  const classical = hops.slice(0, -1).flatMap(({ kem }, index) => (kem === 'none' ? [`hop ${index + 1}`] : []));
  return [
    ...trace.map(
      ({ milliseconds, direction, command }) =>
        `${milliseconds.toFixed(3).padStart(10)} ms  ${direction.padEnd(8)}  ${command}`,
    ),
    table(['', 'Relay', "Its link's TLS", 'What', 'Cells out', 'Cells in', 'Bytes', 'ms'], rows),
    `Built in ${buildMilliseconds.toFixed(1)} ms, with the opening of links. Cells and bytes are those of the client's link.`,
    'Against someone who records the links now and has a quantum computer later:',
    `  content  ${secrecy.content ? 'stays secret: the last hop is hybrid' : 'is exposed: the last hop is classical'}`,
    `  path     ${secrecy.path ? 'stays secret: no EXTEND2 is encrypted to a classical hop' : `is exposed at ${classical.join(', ')} (classical)`}`,
  ].join('\n');
}

async function run(options: Options): Promise<void> {
  const { hops, path, kem, policy, pad, bytes, echo, timeout, trace, json } = options;
  const { parsePlace } = await import('../../src/network/address.ts');
  const { readDescriptor, runCircuit } = await import('../../src/network/index.ts');
  if (kem === 'none' && policy && policy !== 'classical') throw new UsageError(`--policy ${policy} needs a KEM`);
  const place = echo === undefined ? undefined : parsePlace(echo);
  if (echo !== undefined && !place) throw new UsageError(`--echo takes ADDRESS:PORT, not "${echo}"`);
  if (path && options.side === 'relay')
    throw new UsageError(
      `the relays of --path have their own back ends: start them with "${commandLine(['relay', '--backend'])}"`,
    );
  const descriptors = path && (await Promise.all(path.map(readDescriptor)));
  const report = await withBackend(
    options,
    ({ client, relay }) =>
      runCircuit({
        path: descriptors ?? hops,
        ...(kem === 'none' ? { policy: 'classical' } : { policy, kem: client[kem] }),
        relay: { kems: Object.values(relay), exitTo: echo && !path ? [echo] : [] },
        limits: { timeoutMs: timeout * 1000 },
        echo: place,
        pad,
        bytes,
        trace,
      }),
    path ? 'client' : 'relay',
  );
  printResult(report, json, withHardwareText(asText));
}

export function register(program: Command): void {
  const command = program
    .command('circuit')
    .description('build a circuit, send data through it, and show what each hop cost')
    .addOption(
      new Option('--hops <n>', 'how many local relays to start')
        .argParser(integer(1, MAX_HOPS))
        .default(3)
        .conflicts('path'),
    )
    .option('--path <files...>', 'use running relays instead: their descriptors, first hop first')
    .addOption(kemOption('--kem <name>', '"none" means --policy classical', ['none']).default('ML-KEM-768'))
    .addOption(new Option('--policy <name>', 'which hops must be hybrid (default: every-hop)').choices(POLICIES))
    .addOption(padOption())
    .option('--bytes <n>', 'how much data to send and get back', integer(0, 1e9), 10_000)
    .option('--echo <address:port>', 'a TCP echo server to exit to (default: the echo inside the last hop)')
    .option('--timeout <seconds>', 'for each step', integer(1, 86_400), DEFAULT_LIMITS.timeoutMs / 1000)
    .option('--trace', "list every cell on the client's link, with its time")
    .option('--json', 'print one JSON object');
  addBackendOptions(command).addOption(sideOption('relay, or client with --path')).action(run);
}
