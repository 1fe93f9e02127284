/**
 * Left alone, the placer packs a round of Keccak so tightly that its wires do not fit, and routing never ends.
 * So each bit z of the registers that the Verilog marks as sliced is pinned within a square of tiles of its own,
 * one tile for each lane. The logic between them follows. The few registers that every square reads are pinned in
 * the middle, or they would drift to their own logic at one edge.
 */
import { times } from '../src/times.ts';
import { CENTRAL_ATTRIBUTE, SLICED_ATTRIBUTE } from '../hw-gen/hdl/module.ts';
import { type Bit, type NetlistCell, type NetlistModule, cellBits, isFlipFlop } from './netlist.ts';

/** Lanes along each side of a square, and tiles from one square to the next where the part has room. */
const [SIDE, COLUMN_PITCH, ROW_PITCH] = [5, 8, 7];
const FIRST_COLUMN = 2;

interface Flop {
  /** Which bit of its register it is. */
  readonly slice: number;
  /** The value of the register's attribute. */
  readonly lane: number;
  readonly cell: string;
  /** The LUT that drives it, which nextpnr keeps beside it. */
  readonly lut: string | undefined;
  /** The slices that its next value depends on, once for each path. */
  readonly sources: readonly number[];
}

function markedFlops({ netnames, cells }: NetlistModule, attribute: string): Flop[] {
  const marked = Object.entries(netnames).filter(([, { attributes }]) => attribute in attributes);
  const sliceOf = new Map(marked.flatMap(([, { bits }]) => bits.map((bit, z) => [bit, z] as const)));
  const drivers = new Map(
    Object.entries(cells).flatMap(([name, cell]) => cellBits(cell, 'output').map((bit) => [bit, name] as const)),
  );
  const driverOf = (bit: Bit): NetlistCell | undefined => cells[drivers.get(bit) ?? ''];
  const sourcesOf = (bit: Bit): number[] =>
    /LUT4|MUX/.test(driverOf(bit)?.type ?? '')
      ? cellBits(driverOf(bit)!, 'input').flatMap(sourcesOf)
      : [sliceOf.get(bit) ?? []].flat();
  return marked.flatMap(([, { bits, attributes }]) =>
    bits.flatMap((bit, slice) => {
      const cell = driverOf(bit);
      const input = cell && isFlipFlop(cell) ? cell.connections['DI']![0]! : undefined;
      // The outputs of wide multiplexers and carry chains have places of their own in a tile, so the placer keeps those.
      if (input === undefined || /MUX|CCU/.test(driverOf(input)?.type ?? '')) return [];
      const lut = driverOf(input)?.type === 'LUT4' ? drivers.get(input) : undefined;
      return {
        slice,
        lane: Number.parseInt(attributes[attribute]!, 2),
        cell: drivers.get(bit)!,
        lut,
        sources: sourcesOf(input),
      };
    }),
  );
}

/** Each slice's square, row by row. Two slices trade places for as long as that shortens the wires. */
function arrange(links: readonly number[][], squares: number): number[] {
  const places = links.map((_, z) => z);
  const distance = (a: number, b: number): number =>
    Math.abs((a % squares) - (b % squares)) + Math.abs(Math.floor(a / squares) - Math.floor(b / squares));
  const length = (z: number): number =>
    links[z]!.reduce((sum, wires, other) => sum + wires * distance(places[z]!, places[other]!), 0);
  for (let improved = true; improved;) {
    improved = false;
    for (let a = 0; a < places.length; a++) {
      for (let b = 0; b < a; b++) {
        const before = length(a) + length(b);
        [places[a], places[b]] = [places[b]!, places[a]!];
        if (length(a) + length(b) < before) improved = true;
        else [places[a], places[b]] = [places[b]!, places[a]!];
      }
    }
  }
  return places;
}

/** The sites of the cells that are pinned, by name. */
export function floorplan(module: NetlistModule, logicRows: readonly number[]): Record<string, string> {
  const flops = markedFlops(module, SLICED_ATTRIBUTE);
  const count = Math.max(0, ...flops.map(({ slice }) => slice + 1));
  const links = times(count, () => times(count, () => 0));
  for (const { slice, sources } of flops) {
    for (const source of sources) {
      links[slice]![source]!++;
      links[source]![slice]!++;
    }
  }
  const squares = Math.ceil(Math.sqrt(count));
  const places = arrange(links, squares);
  const pitch = Math.min(ROW_PITCH, Math.floor(logicRows.length / squares));
  const rows = logicRows.slice((logicRows.length - pitch * squares) >> 1);

  const sites: Record<string, string> = {};
  const taken = new Map<string, number>();
  const pin = ({ cell, lut }: Flop, column: number, row: number): void => {
    const tile = `X${column}/Y${rows[row]}`;
    // The two flip-flops of a tile's slice share their enable, so each takes a slice to itself.
    const letter = 'ABCD'[taken.get(tile) ?? 0];
    taken.set(tile, (taken.get(tile) ?? 0) + 1);
    if (!letter) return;
    sites[cell] = `${tile}/SLICE${letter}.FF0`;
    if (lut) sites[lut] = `${tile}/SLICE${letter}.K0`;
  };
  for (const flop of flops) {
    const [place, { lane }] = [places[flop.slice]!, flop];
    const column = FIRST_COLUMN + (place % squares) * COLUMN_PITCH + (lane % SIDE);
    pin(flop, column, Math.floor(place / squares) * pitch + Math.floor(lane / SIDE));
  }
  // In the gap between the two middle columns of squares, a row for each.
  const central = markedFlops(module, CENTRAL_ATTRIBUTE);
  const middle = squares >> 1;
  central.forEach((flop, i) =>
    pin(flop, FIRST_COLUMN + middle * COLUMN_PITCH - 2, middle * pitch - (central.length >> 1) + i),
  );
  return sites;
}
