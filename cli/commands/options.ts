/** Options that several hardware commands share. */
import { Argument, Option } from 'commander';
import { DEFAULT_TARGET, TARGETS } from '../../fpga/targets.ts';
import { PRESETS } from '../../hw-gen/presets.ts';
import { FAMILIES } from '../../hw-gen/tech/technologies.ts';
import type { Destination } from '../../tools/output-folder.ts';
import { integer } from '../arguments.ts';
import { progress } from '../output.ts';

export const TARGET_NAMES: string = TARGETS.map(({ name }) => name).join(', ');

export const designArgument = (otherwise: string): Argument =>
  new Argument('[design]', `${Object.keys(PRESETS).join(', ')} (default: ${otherwise})`);
export const configOption = (): Option =>
  new Option('--config <file>', 'a JSON configuration of your own, instead of a design');
export const familyOption = (otherwise: string): Option =>
  new Option('--family <family>', `the parts to tune for (default: ${otherwise})`).choices(FAMILIES);
export const targetOption = (others: readonly string[] = []): Option =>
  new Option('--target <target>', [TARGET_NAMES, ...others].join(', ')).default(DEFAULT_TARGET);
export const busOption = (doc = 'include this bus front end'): Option =>
  new Option('--bus <bus>', doc).choices(['wishbone', 'axil']);
export const libertyOption = (doc: string): Option =>
  new Option('--liberty <file>', `${doc}; repeat it for a library in several files`).argParser(
    (path, earlier?: string[]) => [...(earlier ?? []), path],
  );
export const jsonOption = (): Option => new Option('--json', 'print one JSON object');
export const seedsOption = (count: number): Option =>
  new Option('--seeds <count>', 'route with seeds 1 to count').argParser(integer(1, 100)).default(count);
export const timeoutOption = (): Option =>
  new Option('--timeout <seconds>', 'the limit for each run of nextpnr').argParser(integer(1, 86_400)).default(1800);
export const forceOption = (): Option => new Option('--force', 'overwrite files that are yours, or that you changed');

/** In a folder that the user named, a file in the way stops the command. In one under build/, it is set aside. */
export function destinationOf({ out, force }: { out?: string; force?: boolean }, otherwise = ''): Destination {
  const unforced = out === undefined ? 'set aside' : undefined;
  return { folder: out ?? otherwise, onConflict: force ? 'overwrite' : unforced, warn: progress };
}
