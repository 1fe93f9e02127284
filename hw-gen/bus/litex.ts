/** A Python module that puts the Wishbone top in a LiteX SoC. */
import { type Module, portsOf } from '../hdl/module.ts';
import { widthOf } from '../hdl/range.ts';
import { ADDRESS_BITS, type Register, WORD_BITS } from './register-map.ts';

const WISHBONE = `wishbone.Interface(data_width=${WORD_BITS}, address_width=32, addressing="word")`;
const BYTE_BITS = Math.log2(WORD_BITS / 8);

/** The ports that are not simply a signal of the same name in the wrapper. */
const CONNECTIONS: Readonly<Record<string, string>> = {
  clk: 'ClockSignal("sys")',
  rst: 'ResetSignal("sys")',
  wb_cyc_i: 'self.bus.cyc',
  wb_stb_i: 'self.bus.stb',
  wb_we_i: 'self.bus.we',
  wb_adr_i: `Cat(C(0, ${BYTE_BITS}), self.bus.adr[:${ADDRESS_BITS - BYTE_BITS}])`,
  wb_dat_i: 'self.bus.dat_w',
  wb_sel_i: 'self.bus.sel',
  wb_ack_o: 'accepted',
  wb_err_o: 'self.bus.err',
  wb_stall_o: 'Signal()',
  wb_dat_o: 'self.bus.dat_r',
  wbm_cyc_o: 'self.dma.cyc',
  wbm_stb_o: 'self.dma.stb',
  wbm_we_o: 'self.dma.we',
  wbm_adr_o: 'dma_address',
  wbm_dat_o: 'self.dma.dat_w',
  wbm_sel_o: 'self.dma.sel',
  wbm_ack_i: 'self.dma.ack & ~self.dma.err',
  wbm_err_i: 'self.dma.err',
  wbm_dat_i: 'self.dma.dat_r',
};

const STREAMS = {
  random: 'connect your random bit generator to it. Left open, the commands that need it fail',
  sideload: 'gives the shared secret of a command that asks for it',
};

const DMA = {
  attribute: 'dma: the Wishbone master',
  declarations: [
    `self.dma = ${WISHBONE}`,
    'dma_address = Signal(32)',
    `self.comb += self.dma.adr.eq(dma_address[${BYTE_BITS}:])`,
  ],
  attachment: `
    # A CPU that can keep its caches coherent has a bus for DMA.
    getattr(soc, "dma_bus", soc.bus).add_master(name=f"{name}_dma", master=core.dma)`,
};

const lines = (indent: number, items: readonly string[]): string =>
  items.map((item) => (item ? ' '.repeat(indent) + item : '')).join('\n');

/** `sources` are the Verilog files that `module` needs, relative to the wrapper. */
export function litexWrapper(
  top: string,
  module: Module,
  sources: readonly string[],
  registers: readonly Register[],
  origin: string,
): string {
  const ports = portsOf(module);
  const widthOfPort = (name: string): number => widthOf(ports.find((port) => port.name === name)!.range);
  const has = (name: string): boolean => ports.some((port) => port.name === name);
  const streams = Object.entries(STREAMS).filter(([name]) => has(`${name}_valid`));
  const dma = has('wbm_cyc_o') ? [DMA] : [];

  const isOfStream = (name: string): boolean => streams.some(([stream]) => name.startsWith(`${stream}_`));
  const plain = ports.filter(({ name }) => !(name in CONNECTIONS) && !isOfStream(name));
  const connection = (name: string): string =>
    CONNECTIONS[name] ?? `self.${isOfStream(name) ? name.replace('_', '.') : name}`;
  const attributes = [
    'bus: the registers, as a Wishbone slave',
    ...plain.map(({ name, doc }) => `${name}: ${doc}`),
    ...streams.map(([name, doc]) => `${name}: a stream; ${doc}`),
    ...dma.map(({ attribute }) => attribute),
  ];
  const declarations = [
    `self.bus = ${WISHBONE}`,
    ...plain.map(({ name }) => `self.${name} = Signal(${widthOfPort(name)})`),
    ...streams.map(([name]) => `self.${name} = stream.Endpoint([("data", ${widthOfPort(`${name}_data`)})])`),
    ...dma.flatMap((each) => each.declarations),
  ];
  const className = top.replaceAll(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());

  return `# ${origin}
"""${top} for LiteX.

In your SoC's constructor, with this folder on Python's path:

    from ${top}_litex import add_${top}
    add_${top}(self)

The firmware then finds ${top.toUpperCase()}_BASE in generated/mem.h, and ${top.toUpperCase()}_INTERRUPT in generated/soc.h.
"""

from pathlib import Path

from migen import C, Cat, ClockSignal, Instance, ResetSignal, Signal

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect import ${streams.length > 0 ? 'stream, ' : ''}wishbone

PAGE_BYTES = 0x${(2 ** ADDRESS_BITS).toString(16)}

# Byte offsets, for scripts that reach the bus through a bridge.
REGISTERS = {
${lines(
  4,
  registers.map(({ name, offset }) => `"${name}": 0x${offset.toString(16).padStart(2, '0')},`),
)}
}

SOURCES = [
${lines(
  4,
  sources.map((path) => `"${path}",`),
)}
]


class ${className}(LiteXModule):
    """${module.name}, in the sys clock domain.

${lines(4, attributes)}
    """

    def __init__(self, platform):
${lines(8, declarations)}

        # Some of LiteX's CPUs ignore err and would wait for ever, so a refused access also gets ack.
        accepted = Signal()
        self.comb += self.bus.ack.eq(accepted | self.bus.err)

        self.specials += Instance(
            "${module.name}",
${lines(
  12,
  ports.map(({ name, direction }) => `${direction[0]}_${name}=${connection(name)},`),
)}
        )
        platform.add_sources(str(Path(__file__).parent), *SOURCES)


def add_${top}(soc, name="${top}", origin=None):
    """Adds the core to soc under that name, and returns it. Without an origin, LiteX chooses the address."""
    core = ${className}(soc.platform)
    soc.add_module(name=name, module=core)
    soc.bus.add_slave(name=name, slave=core.bus, region=SoCRegion(origin=origin, size=PAGE_BYTES, cached=False))${dma[0]?.attachment ?? ''}
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    return core
`;
}
