/** What `npm run verify:arm64` found. It holds no times, since emulated ones say nothing about ARM processors. */
import { z } from 'zod';
import { formatVersion } from '../files.ts';
import { KEM_NAMES } from '../mlkem/params.ts';

const counts = { passed: z.int(), failed: z.int(), skipped: z.int() };
const arch = z.enum(['arm64', 'x64']);

export const arm64ResultSchema = z.object({
  version: formatVersion,
  /** The run ended with no failure or error. Tests that lacked their vectors count as `skipped`. */
  ok: z.boolean(),
  /** Of the arm64 Node, as it gave it. Absent if no handshake passed. */
  node: z.string().optional(),
  emulator: z.string(),
  ...counts,
  files: z.array(z.object({ file: z.string(), ...counts })),
  /** Handshakes between processes of the two architectures that ended with the same keys. */
  interop: z.array(z.object({ kem: z.enum(KEM_NAMES), client: arch, relay: arch, handshakes: z.int() })),
});

export type Arm64Result = z.output<typeof arm64ResultSchema>;
