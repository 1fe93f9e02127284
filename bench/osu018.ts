import { join } from 'node:path';
import { unpackDebian } from '../tools/debian.ts';

/** The path of the cell library in which gate equivalents are published. It is unpacked from Debian 12 on first use. */
export async function osu018Library(): Promise<string> {
  const root = await unpackDebian({ name: 'osu018', suite: 'bookworm', packages: ['qflow-tech-osu018'] });
  return join(root, 'usr/share/qflow/tech/osu018/osu018_stdcells.lib');
}
