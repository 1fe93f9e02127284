/** Yosys's JSON netlist. */
import { readFile } from 'node:fs/promises';

/** A net's number, or a constant. */
export type Bit = number | '0' | '1' | 'x' | 'z';

export interface NetlistCell {
  readonly type: string;
  readonly attributes: Attributes;
  /** Numbers are strings of binary digits. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly port_directions?: Readonly<Record<string, string>>;
  readonly connections: Readonly<Record<string, readonly Bit[]>>;
}

type Attributes = Readonly<Record<string, string>>;

export interface NetlistModule {
  readonly attributes: Attributes;
  readonly ports: Readonly<
    Record<string, { readonly direction: 'input' | 'output' | 'inout'; readonly bits: readonly Bit[] }>
  >;
  readonly cells: Readonly<Record<string, NetlistCell>>;
  readonly netnames: Readonly<
    Record<string, { readonly bits: readonly Bit[]; readonly offset?: number; readonly attributes: Attributes }>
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

/** Synthesis names what it makes after the cells around it. */
export const INVENTED: RegExp = /\$|_(LUT4|TRELLIS_|CCU2C|PFUMX|L6MUX21|SB_|MULT18X18D|DP16KD)/;

/** The design's own name for a bit: of its aliases the deepest in the hierarchy, which is where it is defined. */
export function ownName(module: NetlistModule, bit: Bit | undefined): string | undefined {
  const aliases = Object.entries(module.netnames).filter(
    ([name, { bits }]) => !INVENTED.test(name) && bits.includes(bit!),
  );
  const rank = ([name, { bits }]: (typeof aliases)[number]): number => bits.length * 100 - name.split('.').length;
  const [name, net] = aliases.toSorted((a, b) => rank(a) - rank(b))[0] ?? [];
  return net && net.bits.length > 1 ? `${name}[${net.bits.indexOf(bit!) + (net.offset ?? 0)}]` : name;
}
