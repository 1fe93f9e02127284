/** The top module that puts a core's registers, and its DMA, on AXI4-Lite. */
import { all, any, shiftLeft } from '../hdl/logic.ts';
import { type Body, type Instance, type Module, defineModule } from '../hdl/module.ts';
import { constant } from '../hdl/constant.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import { MAX_OUTSTANDING, masterStreams } from './dma.ts';
import { type Peripheral, sidePorts } from './peripheral.ts';
import { ADDRESS_BITS, WORD_BITS, WORD_BYTES } from './register-map.ts';
import { IRQ_DOC } from './registers.ts';
import { vivadoAttributes } from './vivado.ts';

const [ADDRESS, WORD, STROBES, RESPONSE] = [bits(ADDRESS_BITS), bits(WORD_BITS), bits(WORD_BYTES), bits(2)];

const SUBORDINATE_INPUTS = {
  s_axil_awvalid: [BIT, 'a write address is offered'],
  s_axil_awaddr: [ADDRESS, 'the write address, in bytes'],
  s_axil_wvalid: [BIT, 'write data is offered'],
  s_axil_wdata: [WORD, 'the word to write'],
  s_axil_wstrb: [STROBES, 'the bytes to write; must be all ones'],
  s_axil_bready: [BIT, 'a write response can be taken'],
  s_axil_arvalid: [BIT, 'a read address is offered'],
  s_axil_araddr: [ADDRESS, 'the read address, in bytes'],
  s_axil_rready: [BIT, 'read data can be taken'],
} as const;

const SUBORDINATE_OUTPUTS = {
  s_axil_awready: 'the write address is taken; waits for the data too',
  s_axil_wready: 'the write data is taken, with its address',
  s_axil_bvalid: 'a write response is offered',
  s_axil_bresp: 'OKAY or SLVERR',
  s_axil_arready: 'the read address is taken',
  s_axil_rvalid: 'read data is offered',
  s_axil_rdata: 'the word that was read; zero without rvalid, and with SLVERR',
  s_axil_rresp: 'OKAY or SLVERR',
};

const MANAGER_INPUTS = {
  m_axil_awready: [BIT, 'DMA: a write address can be taken'],
  m_axil_wready: [BIT, 'DMA: write data can be taken'],
  m_axil_bvalid: [BIT, 'DMA: a write response is offered'],
  m_axil_bresp: [RESPONSE, 'DMA: anything but OKAY abandons the command'],
  m_axil_arready: [BIT, 'DMA: a read address can be taken'],
  m_axil_rvalid: [BIT, 'DMA: read data is offered'],
  m_axil_rdata: [WORD, 'DMA: the word that was read'],
  m_axil_rresp: [RESPONSE, 'DMA: anything but OKAY abandons the command'],
} as const;

const MANAGER_OUTPUTS = {
  m_axil_awvalid: 'DMA: a write address is offered',
  m_axil_awaddr: 'DMA: the write address, in bytes',
  m_axil_awprot: 'DMA: always unprivileged, non-secure data',
  m_axil_wvalid: 'DMA: write data is offered',
  m_axil_wdata: 'DMA: the word to write; zero between writes',
  m_axil_wstrb: 'DMA: always all four bytes',
  m_axil_bready: 'DMA: always high',
  m_axil_arvalid: `DMA: a read address is offered; at most ${MAX_OUTSTANDING} accesses await their responses`,
  m_axil_araddr: 'DMA: the read address, in bytes',
  m_axil_arprot: 'DMA: always unprivileged, non-secure data',
  m_axil_rready: 'DMA: always high',
};

type Nets<Ports> = Record<keyof Ports, Signal>;

function manager(m: Body, file: Instance, bus: Nets<typeof MANAGER_INPUTS>): Nets<typeof MANAGER_OUTPUTS> {
  const { request, response } = masterStreams(file);
  const { write, address, data } = request.payload;
  m.comment('The DMA. A write is taken once both its address and its data have been.');
  const [addressSent, dataSent] = [m.state('address_sent', BIT), m.state('data_sent', BIT)];
  const writes = m.wire('dma_writes', request.valid.and(write));
  const addressGoes = m.wire('address_goes', addressSent.or(bus.m_axil_awready));
  const dataGoes = m.wire('data_goes', dataSent.or(bus.m_axil_wready));
  m.update(addressSent, all(writes, addressGoes, dataGoes.not()), { reset: 0 });
  m.update(dataSent, all(writes, dataGoes, addressGoes.not()), { reset: 0 });
  request.accept(m.wire('dma_sent', mux(write, addressGoes.and(dataGoes), bus.m_axil_arready)));

  m.comment('Reads and writes are never outstanding together, so their responses come in order.');
  const okay = constant('okay', 0, undefined, 2);
  const fails = (valid: Signal, code: Signal): Signal => valid.and(code.equals(okay).not());
  const failed = any(fails(bus.m_axil_bvalid, bus.m_axil_bresp), fails(bus.m_axil_rvalid, bus.m_axil_rresp));
  response.send(m.register('dma_answered', bus.m_axil_bvalid.or(bus.m_axil_rvalid), { reset: 0 }), {
    error: m.register('dma_failed', failed),
    data: m.register('dma_word', mux(bus.m_axil_rvalid, bus.m_axil_rdata, 0)),
  });
  const protection = constant('protection', 0b010, 'unprivileged, non-secure, data', 3).low(3);
  return {
    m_axil_awvalid: writes.and(addressSent.not()),
    m_axil_awaddr: address,
    m_axil_awprot: protection,
    m_axil_wvalid: writes.and(dataSent.not()),
    m_axil_wdata: data,
    m_axil_wstrb: signal(STROBES.max),
    m_axil_bready: signal(1),
    m_axil_arvalid: request.valid.and(write.not()),
    m_axil_araddr: address,
    m_axil_arprot: protection,
    m_axil_rready: signal(1),
  };
}

export function axiLite(peripheral: Peripheral, registers: Module): Module {
  const { core, dma } = peripheral;
  const side = sidePorts(peripheral);
  const ports = {
    inputs: { ...SUBORDINATE_INPUTS, ...(dma && MANAGER_INPUTS), ...side.inputs },
    outputs: { ...SUBORDINATE_OUTPUTS, irq: IRQ_DOC, ...(dma && MANAGER_OUTPUTS), ...side.outputs },
  };
  const spec = {
    name: `${core.name}_axil`,
    doc: `${core.name} as an AXI4-Lite subordinate${dma ? ', with a manager port for its DMA' : ''}. A response comes 2 cycles after its request, and no output of the bus depends on an input in the same cycle.`,
    ...ports,
    portAttributes: vivadoAttributes(ports),
  };

  return defineModule<string, string>(spec, (m, inputs) => {
    const bus = inputs as Nets<typeof SUBORDINATE_INPUTS & typeof MANAGER_INPUTS>;
    m.comment('A write goes first, but never in two cycles running, so a read waits for one cycle at most.');
    const [writing, reading] = [m.state('writing', BIT), m.state('reading', BIT)];
    const [bvalid, rvalid] = [m.state('s_axil_bvalid', BIT), m.state('s_axil_rvalid', BIT)];
    const bFree = m.wire('b_free', bus.s_axil_bready.or(bvalid.not()));
    const rFree = m.wire('r_free', bus.s_axil_rready.or(rvalid.not()));
    const write = m.wire('write', all(bus.s_axil_awvalid, bus.s_axil_wvalid, writing.not(), bFree));
    const read = m.wire('read', all(bus.s_axil_arvalid, reading.not(), rFree, write.not()));
    m.update(writing, write, { reset: 0 });
    m.update(reading, read, { reset: 0 });
    const file = m.instance('registers', registers);
    const { refused, answer } = file.connect({
      ...inputs,
      write,
      read,
      write_address: bus.s_axil_awaddr,
      read_address: bus.s_axil_araddr,
      data: bus.s_axil_wdata,
      offered: bus.s_axil_wvalid,
      strobes: bus.s_axil_wstrb,
    });

    m.comment('Responses. SLVERR is the upper bit alone.');
    m.update(bvalid, writing, { reset: 0, enable: bFree });
    m.update(rvalid, reading, { reset: 0, enable: rFree });
    return {
      ...file.outputs,
      s_axil_awready: writing,
      s_axil_wready: writing,
      s_axil_bvalid: bvalid,
      s_axil_bresp: shiftLeft(m.register('write_refused', refused!, { reset: 0, enable: writing }), 1),
      s_axil_arready: reading,
      s_axil_rvalid: rvalid,
      s_axil_rdata: m.register('s_axil_rdata', answer!, { reset: 0, enable: rFree }),
      s_axil_rresp: shiftLeft(m.register('read_refused', refused!, { reset: 0, enable: reading }), 1),
      ...(dma && manager(m, file, bus)),
    };
  });
}
