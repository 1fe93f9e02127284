/** ML-KEM in hardware, behind the Kem interface: the core under Verilator, or a board on a serial port. */
import { BoardLink } from '../fpga/link.ts';
import { ROUTED_CLOCKS } from '../fpga/routed-clocks.ts';
import { type SerialOptions, serialWire } from '../fpga/serial.ts';
import { findTarget } from '../fpga/targets.ts';
import type { ConfigInput } from '../hw-gen/config.ts';
import { generate } from '../hw-gen/generate.ts';
import { type Device, requireKem } from '../hw-gen/mlkem/device.ts';
import type { KemCommand, KemOperation } from '../hw-gen/mlkem/interface.ts';
import { DEFAULT_KEM } from '../hw-gen/presets.ts';
import { rtlDevice } from '../sim/rtl-device.ts';
import type { Kem } from '../src/mlkem/kem.ts';
import { KEM_NAMES, type KemName } from '../src/mlkem/params.ts';
import type { Progress } from '../tools/jobs.ts';
import { coreFor } from './design.ts';
import { deviceKem } from './hardware-kem.ts';
import { KeySlots } from './key-slots.ts';

export interface TimedOperation {
  readonly set: KemName;
  readonly operation: KemOperation;
  /** The key slot that it used, if any. */
  readonly slot?: number;
  /** From the core's first input word to its last output word. */
  readonly cycles: number;
  /** At the back end's clock, if it has one. */
  readonly microseconds?: number;
}

export interface Observers {
  readonly onOperation?: (operation: TimedOperation) => void;
  /** For faults of the simulator, the port or the board. The operation rejects as well. */
  readonly onError?: (error: Error) => void;
}

export interface HardwareBackend {
  readonly kems: Readonly<Record<KemName, Kem>>;
  /** A board's own clock, or a named design's published one after routing on `target`. */
  readonly clock?: { readonly mhz: number; readonly target?: string };
  /** Erases the keys that are still in slots. */
  readonly close: () => Promise<void>;
}

/** The commands that are worth reporting, and the operation that each one is. */
const OPERATIONS: Partial<Record<KemCommand, KemOperation>> = {
  keygen: 'keygen',
  encaps: 'encaps',
  decaps: 'decaps',
  slot_load: 'keygen',
  slot_decaps: 'decaps',
};

function observed(device: Device, mhz: number | undefined, { onOperation, onError }: Observers): Device {
  return async (request) => {
    const answer = await device(request).catch((error: Error) => {
      onError?.(error);
      throw error;
    });
    const { command, set, slot } = request;
    const { status, cycles } = answer;
    const operation = OPERATIONS[command];
    if (status === 'ok' && operation)
      onOperation?.({
        set,
        operation,
        ...(slot !== undefined && { slot }),
        cycles,
        microseconds: mhz && Number((cycles / mhz).toFixed(1)),
      });
    return answer;
  };
}

function backendOn(device: Device, keySlots: number): Omit<HardwareBackend, 'clock'> {
  const slots = new KeySlots(device, keySlots);
  const kemFor = (set: KemName): Kem => ({
    ...deviceKem(device, set),
    ...(keySlots > 0 && { keygenSingleUse: (seed) => slots.keygen(set, seed) }),
  });
  const kems = Object.fromEntries(KEM_NAMES.map((set) => [set, kemFor(set)])) as Record<KemName, Kem>;
  return { kems, close: () => slots.close() };
}

export interface RtlOptions extends Observers {
  /** A design's name, or a configuration. Default: mlkem-small. */
  readonly design?: string | ConfigInput;
  /** The part to tune the core for. Default: the one on which the design's figures are published. */
  readonly target?: string;
  readonly progress?: Progress;
}

/** Compiles the core once, and keeps the result. */
export async function openRtl(options: RtlOptions = {}): Promise<HardwareBackend> {
  const { design = DEFAULT_KEM, progress = () => {} } = options;
  const routed = ROUTED_CLOCKS.find((row) => row.design === design && row.target === (options.target ?? row.target));
  const target = options.target ?? routed?.target;
  // Cycles and clock must be those of one configuration.
  const core = target ? coreFor({ name: 'the core', source: design, args: [] }, findTarget(target)) : generate(design);
  const clock = routed && { mhz: routed.mhz, target: routed.target };
  const device = observed(await rtlDevice(core, progress), clock?.mhz, options);
  return { ...backendOn(device, requireKem(core).keySlots), clock };
}

/** Rejects unless a board answers. If the port goes away later, each operation tries to open it again. */
export async function openSerial(options: SerialOptions & Observers): Promise<HardwareBackend> {
  const link = new BoardLink(serialWire(options));
  const { mhz, keySlots } = await link.greet().catch(async (error: unknown) => {
    await link.close();
    throw error;
  });
  const { kems, close } = backendOn(observed(link.device, mhz, options), keySlots);
  return { kems, clock: { mhz }, close: () => close().then(() => link.close()) };
}
