/** The --backend options of handshake, circuit and relay. */
import { type Command, Option } from 'commander';
import type { HardwareBackend, Observers, TimedOperation } from '../flow/backends.ts';
import { DEFAULT_BAUD } from '../hw-gen/board/protocol.ts';
import { DEFAULT_KEM } from '../hw-gen/presets.ts';
import { UsageError } from '../src/errors.ts';
import type { HandshakeName } from '../src/handshake/index.ts';
import { integer } from './arguments.ts';
import { configOption } from './commands/options.ts';
import { progress } from './output.ts';

const SIDES = ['client', 'relay'] as const;
type Side = (typeof SIDES)[number];

export interface BackendOptions {
  readonly backend: 'software' | 'rtl' | 'serial';
  readonly kem?: HandshakeName;
  readonly side?: Side;
  readonly design?: string;
  readonly config?: string;
  readonly device?: string;
  readonly baud?: number;
  readonly deviceTimeout?: number;
}

export interface HardwareReport extends Pick<HardwareBackend, 'clock'> {
  readonly backend: 'rtl' | 'serial';
  /** The design, or the serial port. */
  readonly name: string;
  readonly side: Side;
  readonly operations: readonly TimedOperation[];
}

/** The back ends that each option belongs to. */
const OWNERS: Partial<Record<keyof BackendOptions, readonly BackendOptions['backend'][]>> = {
  side: ['rtl', 'serial'],
  design: ['rtl'],
  config: ['rtl'],
  device: ['serial'],
  baud: ['serial'],
  deviceTimeout: ['serial'],
};

export function addBackendOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--backend <name>', 'what runs ML-KEM: rtl is the core under Verilator, serial a board')
        .choices(['software', 'rtl', 'serial'])
        .default('software'),
    )
    .option('--design <name>', `the core for rtl (default: ${DEFAULT_KEM})`)
    .addOption(configOption())
    .option('--device <path>', "the board's serial port")
    .option('--baud <rate>', `the board's rate (default: ${DEFAULT_BAUD})`, integer(1200, 12_000_000))
    .option(
      '--device-timeout <seconds>',
      "for each of the board's replies (default: 2, and the time on the wire)",
      integer(1, 3600),
    );
}

export const sideOption = (otherwise: string): Option =>
  new Option('--side <side>', `which side uses the hardware (default: ${otherwise})`).choices(SIDES);

/** Undefined for software. */
export async function openChosenBackend(
  options: BackendOptions,
  observers: Observers,
): Promise<(HardwareBackend & { readonly name: string }) | undefined> {
  const { backend, config, device, baud, deviceTimeout } = options;
  for (const [key, owners] of Object.entries(OWNERS)) {
    const flag = key.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
    if (options[key as keyof BackendOptions] !== undefined && !owners.includes(backend))
      throw new UsageError(`--${flag} goes with --backend ${owners.join(' or ')}`);
  }
  if (backend === 'software') return undefined;
  if (options.kem === 'none') throw new UsageError(`plain ntor v3 has no ML-KEM for --backend ${backend} to run`);
  const { openRtl, openSerial } = await import('../flow/backends.ts');
  if (backend === 'rtl') {
    const { findDesign } = await import('../flow/design.ts');
    const { name, source } = await findDesign(options.design, config, DEFAULT_KEM);
    return { name, ...(await openRtl({ design: source, progress, ...observers })) };
  }
  if (device === undefined) throw new UsageError('--backend serial needs --device, such as /dev/ttyUSB1');
  const timeoutMs = deviceTimeout && 1000 * deviceTimeout;
  return { name: device, ...(await openSerial({ path: device, baud, timeoutMs, ...observers })) };
}

/** Runs `work` with the chosen back end on one side and software on the other, and adds what the hardware did. */
export async function withBackend<Report extends object>(
  options: BackendOptions,
  work: (kems: Record<Side, HardwareBackend['kems']>) => Promise<Report>,
  usualSide: Side = 'relay',
): Promise<Report & { hardware?: HardwareReport }> {
  const { KEMS } = await import('../src/mlkem/index.ts');
  const { backend, side = usualSide } = options;
  const operations: TimedOperation[] = [];
  const faults: Error[] = [];
  const hardware = await openChosenBackend(options, {
    onOperation: (operation) => operations.push(operation),
    onError: (error) => faults.push(error),
  });
  const software = { client: KEMS, relay: KEMS };
  if (!hardware || backend === 'software') return work(software);
  try {
    const report = await work({ ...software, [side]: hardware.kems });
    return { ...report, hardware: { backend, name: hardware.name, side, clock: hardware.clock, operations } };
  } catch (error) {
    // A relay whose hardware fails tells its client only that the circuit is gone.
    throw faults[0] ?? error;
  } finally {
    await hardware.close();
  }
}
