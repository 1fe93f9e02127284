/** Puts nextpnr's critical path in the names that the Verilog uses. */
import { INVENTED, type Netlist, type NetlistModule, cellBits, isFlipFlop, ownName } from './netlist.ts';
import { CORE_INSTANCE, WRAPPER } from './wrapper.ts';

/** One step of a path in nextpnr's report. */
export interface Segment {
  readonly type: string;
  readonly delay: number;
  readonly net?: string;
  readonly to: { readonly cell: string; readonly port: string };
}

export interface PathPoint {
  readonly signal: string;
  /** Since the clock edge. */
  readonly ns: number;
}

function netName(module: NetlistModule, name: string): string | undefined {
  const [, base = name, index = 0] = name in module.netnames ? [] : (/^(.*)\[(\d+)\]$/.exec(name) ?? []);
  const net = module.netnames[base];
  return net && ownName(module, net.bits[Number(index) - (net.offset ?? 0)]);
}

/** What a path ends in: a register, found through the LUT that an iCE40 cell is named after, or a hard block's pin. */
function endName(module: NetlistModule, name: string, pin: string): string {
  const cell = module.cells[name.replace(/_(DFFLC|LC|RAM|DSP)$|\$.*$/, '')];
  const [output] = cell ? cellBits(cell, 'output') : [];
  const register =
    cell?.type === 'SB_LUT4'
      ? Object.values(module.cells).find((next) => isFlipFlop(next) && next.connections['D']![0] === output)
      : cell;
  const own = register && isFlipFlop(register) ? ownName(module, register.connections['Q']![0]) : undefined;
  return own ?? `${name.split(INVENTED)[0]}.${pin}`;
}

export function criticalPath(netlist: Netlist, top: string, segments: readonly Segment[]): PathPoint[] {
  const resolve = (
    path: string,
    name: (module: NetlistModule, local: string) => string | undefined,
  ): string | undefined => {
    if (!netlist[WRAPPER]) return name(netlist[top]!, path);
    const inCore = path.startsWith(`${CORE_INSTANCE}.`);
    const found = inCore ? name(netlist[top]!, path.slice(CORE_INSTANCE.length + 1)) : name(netlist[WRAPPER]!, path);
    return found && (inCore ? found : `wrapper.${found}`);
  };
  const points: PathPoint[] = [];
  let elapsed = 0;
  const reach = (signal: string | undefined): void => {
    if (signal && signal !== points.at(-1)?.signal) points.push({ signal, ns: Number(elapsed.toFixed(2)) });
  };
  for (const { type, net, delay } of segments) {
    if (type === 'routing' && net) reach(resolve(net, netName));
    elapsed += delay;
  }
  const { cell, port } = segments.at(-1)!.to;
  points.push({
    signal: resolve(cell, (module, local) => endName(module, local, port))!,
    ns: Number(elapsed.toFixed(2)),
  });
  return points;
}
