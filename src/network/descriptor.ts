/** What a client knows of a relay. Nothing signs it: it is as trustworthy as the way it came. */
import { z } from 'zod';
import { formatVersion, readJson, writeAtomically } from '../files.ts';
import type { HandshakeName } from '../handshake/index.ts';
import { foldName } from '../mlkem/names.ts';

export interface Descriptor {
  readonly version: 1;
  readonly address: string;
  readonly port: number;
  /** Ed25519, in hex like the next two. */
  readonly identity: string;
  readonly rsaFingerprint: string;
  /** X25519 */
  readonly onionKey: string;
  /** Such as "ntor3" and "ntor3-mlkem768". Unknown names are ignored. */
  readonly handshakes: readonly string[];
  /** Whether it speaks both kinds of fragmentation: on links, and inside circuits. */
  readonly fragments: boolean;
  /** Whether it pads its reply when asked to. */
  readonly padding?: boolean;
}

export const HANDSHAKE_LABELS: Readonly<Record<HandshakeName, string>> = {
  none: 'ntor3',
  'ML-KEM-512': 'ntor3-mlkem512',
  'ML-KEM-768': 'ntor3-mlkem768',
  'ML-KEM-1024': 'ntor3-mlkem1024',
};

/** A label in another spelling, such as "ntor3-ML-KEM-768", must not pass for an unknown one: that would downgrade a hop. */
function canonicalLabel(text: string): string {
  return Object.values(HANDSHAKE_LABELS).find((label) => foldName(label) === foldName(text)) ?? text;
}

export function hexBytes(length: number): z.ZodString {
  const digits = 2 * length;
  return z
    .string()
    .trim()
    .toLowerCase()
    .regex(new RegExp(`^[0-9a-f]{${digits}}$`), `must be ${digits} hex digits`);
}

export const descriptorSchema: z.ZodType<Descriptor> = z.object({
  version: formatVersion,
  address: z.union([z.ipv4(), z.ipv6()], 'must be an IP address'),
  port: z.int().min(1).max(0xffff),
  identity: hexBytes(32),
  rsaFingerprint: hexBytes(20),
  onionKey: hexBytes(32),
  handshakes: z.array(z.string().transform(canonicalLabel)),
  fragments: z.boolean(),
  padding: z.boolean().optional(),
});

export function readDescriptor(path: string): Promise<Descriptor> {
  return readJson(path, descriptorSchema);
}

export function writeDescriptor(path: string, descriptor: Descriptor): Promise<void> {
  return writeAtomically(path, `${JSON.stringify(descriptor, null, 2)}\n`);
}
