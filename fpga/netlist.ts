/** Yosys's JSON netlist. */
import { readFile } from 'node:fs/promises';

/** A net's number, or a constant. */
export type Bit = number | '0' | '1' | 'x' | 'z';

export interface NetlistCell {
  readonly type: string;
  readonly attributes: object;
  /** Numbers are strings of binary digits. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly port_directions?: Readonly<Record<string, string>>;
  readonly connections: Readonly<Record<string, readonly Bit[]>>;
}

export interface NetlistModule {
  readonly ports: Readonly<
    Record<string, { readonly direction: 'input' | 'output' | 'inout'; readonly bits: readonly Bit[] }>
  >;
  readonly cells: Readonly<Record<string, NetlistCell>>;
  readonly netnames: Readonly<
    Record<string, { readonly bits: readonly Bit[]; readonly offset?: number; readonly attributes: object }>
  >;
}

export type Netlist = Readonly<Record<string, NetlistModule>>;

export async function readNetlist(path: string): Promise<Netlist> {
  return (JSON.parse(await readFile(path, 'utf8')) as { modules: Netlist }).modules;
}

/** The netlist as JSON, with some cells of `top` pinned to sites. */
export function withSites(netlist: Netlist, top: string, sites: Readonly<Record<string, string>>): string {
  const cells = { ...netlist[top]!.cells };
  for (const [name, BEL] of Object.entries(sites))
    cells[name] = { ...cells[name]!, attributes: { ...cells[name]!.attributes, BEL } };
  return JSON.stringify({ modules: { ...netlist, [top]: { ...netlist[top], cells } } });
}

export function isFlipFlop({ type }: NetlistCell): boolean {
  return type === 'TRELLIS_FF' || type.startsWith('SB_DFF');
}

export function cellBits({ connections, port_directions = {} }: NetlistCell, direction: 'input' | 'output'): Bit[] {
  return Object.entries(connections).flatMap(([pin, bits]) => (port_directions[pin] === direction ? bits : []));
}
