/** The top modules that put a core's registers on a bus. */
import { all, any, shiftLeft } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { mux } from '../hdl/signal.ts';
import type { Device } from './device.ts';
import { ADDRESS_BITS, WORD_BITS } from './register-map.ts';
import { IRQ_DOC, type Registers, registers } from './registers.ts';

const [ADDRESS, WORD, STROBES] = [bits(ADDRESS_BITS), bits(WORD_BITS), bits(WORD_BITS / 8)];

function axiLite(core: string, file: Registers): Module {
  const spec = {
    name: `${core}_axil`,
    doc: `${core} as an AXI4-Lite subordinate. A response comes 2 cycles after its request, and every output comes straight from a register.`,
    inputs: {
      s_axil_awvalid: [BIT, ''],
      s_axil_awaddr: [ADDRESS, 'in bytes'],
      s_axil_wvalid: [BIT, ''],
      s_axil_wdata: [WORD, ''],
      s_axil_wstrb: [STROBES, 'must be all ones'],
      s_axil_bready: [BIT, ''],
      s_axil_arvalid: [BIT, ''],
      s_axil_araddr: [ADDRESS, 'in bytes'],
      s_axil_rready: [BIT, ''],
    },
    outputs: {
      s_axil_awready: 'waits for both the address and the data',
      s_axil_wready: '',
      s_axil_bvalid: '',
      s_axil_bresp: 'OKAY or SLVERR',
      s_axil_arready: '',
      s_axil_rvalid: '',
      s_axil_rdata: 'zero without rvalid, and with SLVERR',
      s_axil_rresp: 'OKAY or SLVERR',
      irq: IRQ_DOC,
    },
  } as const;

  return defineModule(spec, (m, bus) => {
    m.comment('A write goes first, but never in two cycles running, so a read waits for one cycle at most.');
    const [writing, reading] = [m.state('writing', BIT), m.state('reading', BIT)];
    const [bvalid, rvalid] = [m.state('s_axil_bvalid', BIT), m.state('s_axil_rvalid', BIT)];
    const bFree = m.wire('b_free', bus.s_axil_bready.or(bvalid.not()));
    const rFree = m.wire('r_free', bus.s_axil_rready.or(rvalid.not()));
    const write = m.wire('write', all(bus.s_axil_awvalid, bus.s_axil_wvalid, writing.not(), bFree));
    const read = m.wire('read', all(bus.s_axil_arvalid, reading.not(), rFree, write.not()));
    m.update(writing, write, { reset: 0 });
    m.update(reading, read, { reset: 0 });
    const { refused, answer, irq } = m.instance('registers', file).connect({
      write,
      read,
      write_address: bus.s_axil_awaddr,
      read_address: bus.s_axil_araddr,
      data: bus.s_axil_wdata,
      offered: bus.s_axil_wvalid,
      strobes: bus.s_axil_wstrb,
    });

    m.comment('Responses.');
    m.update(bvalid, writing, { reset: 0, enable: bFree });
    m.update(rvalid, reading, { reset: 0, enable: rFree });
    return {
      s_axil_awready: writing,
      s_axil_wready: writing,
      s_axil_bvalid: bvalid,
      s_axil_bresp: shiftLeft(m.register('write_refused', refused, { reset: 0, enable: writing }), 1),
      s_axil_arready: reading,
      s_axil_rvalid: rvalid,
      s_axil_rdata: m.register('s_axil_rdata', answer, { reset: 0, enable: rFree }),
      s_axil_rresp: shiftLeft(m.register('read_refused', refused, { reset: 0, enable: reading }), 1),
      irq,
    };
  });
}

function wishbone(core: string, file: Registers): Module {
  const spec = {
    name: `${core}_wb`,
    doc: `${core} as a Wishbone B4 slave, 32 bits wide, for classic and pipelined masters. A response comes 2 cycles after its request.`,
    inputs: {
      wb_cyc_i: [BIT, ''],
      wb_stb_i: [BIT, ''],
      wb_we_i: [BIT, ''],
      wb_adr_i: [ADDRESS, 'in bytes'],
      wb_dat_i: [WORD, ''],
      wb_sel_i: [STROBES, 'must be all ones in a write'],
    },
    outputs: {
      wb_ack_o: '',
      wb_err_o: 'instead of wb_ack_o, when the access is refused',
      wb_stall_o: 'holds a pipelined master until the response; a classic one leaves it open',
      wb_dat_o: 'zero, except in the response to a read',
      irq: IRQ_DOC,
    },
  } as const;

  return defineModule(spec, (m, bus) => {
    const [acting, answering] = [m.state('acting', BIT), m.state('answering', BIT)];
    const asked = m.wire('asked', bus.wb_cyc_i.and(bus.wb_stb_i));
    const begins = m.wire('begins', asked.and(any(acting, answering).not()));
    m.update(acting, begins, { reset: 0 });
    const { refused, answer, irq } = m.instance('registers', file).connect({
      write: m.wire('write', begins.and(bus.wb_we_i)),
      read: m.wire('read', begins.and(bus.wb_we_i.not())),
      write_address: bus.wb_adr_i,
      read_address: bus.wb_adr_i,
      data: bus.wb_dat_i,
      offered: bus.wb_stb_i,
      strobes: bus.wb_sel_i,
    });

    m.comment('A master that gives up gets no response, though its access has taken effect.');
    const awaited = m.wire('awaited', acting.and(asked));
    m.update(answering, awaited, { reset: 0 });
    const failed = m.register('failed', refused);
    const responds = m.wire('responds', answering.and(asked));
    return {
      wb_ack_o: responds.and(failed.not()),
      wb_err_o: responds.and(failed),
      wb_stall_o: bus.wb_cyc_i.and(answering.not()),
      wb_dat_o: m.register('wb_dat_o', mux(awaited, answer, 0), { reset: 0 }),
      irq,
    };
  });
}

export interface FrontEnds {
  readonly device: Device;
  readonly axil: Module;
  readonly wishbone: Module;
}

export function frontEnds(device: Device): FrontEnds {
  const file = registers(device);
  return { device, axil: axiLite(device.core.name, file), wishbone: wishbone(device.core.name, file) };
}
