/** The top module that puts a core's registers, and its DMA, on Wishbone B4. */
import { all, any, next } from '../hdl/logic.ts';
import { type Body, type Instance, type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import { BURST_WORDS, masterStreams } from './dma.ts';
import { type Peripheral, sidePorts } from './peripheral.ts';
import { ADDRESS_BITS, WORD_BITS, WORD_BYTES } from './register-map.ts';
import { IRQ_DOC } from './registers.ts';
import { vivadoAttributes } from './vivado.ts';

const [ADDRESS, WORD, STROBES] = [bits(ADDRESS_BITS), bits(WORD_BITS), bits(WORD_BYTES)];

/** Many Wishbone systems never answer an address that nothing has. A power of two. */
export const MASTER_TIMEOUT_CYCLES = 65_536;

const SLAVE_INPUTS = {
  wb_cyc_i: [BIT, 'a bus cycle is under way; a master that lowers it early gets no response'],
  wb_stb_i: [BIT, 'an access is requested; one cycle is enough'],
  wb_we_i: [BIT, 'it is a write'],
  wb_adr_i: [ADDRESS, 'its address, in bytes'],
  wb_dat_i: [WORD, 'the word to write'],
  wb_sel_i: [STROBES, 'the bytes to write; must be all ones in a write'],
} as const;

const SLAVE_OUTPUTS = {
  wb_ack_o: 'the access was carried out',
  wb_err_o: 'instead of wb_ack_o, when the access is refused',
  wb_stall_o: 'holds a pipelined master until the response; any other leaves it open',
  wb_dat_o: 'the word that was read; zero, except in the response to a read',
};

const MASTER_INPUTS = {
  wbm_ack_i: [BIT, 'DMA: the access was carried out'],
  wbm_err_i: [BIT, `DMA: it failed, which abandons the command; so do ${MASTER_TIMEOUT_CYCLES} cycles with no answer`],
  wbm_dat_i: [WORD, 'DMA: the word that was read'],
} as const;

const MASTER_OUTPUTS = {
  wbm_cyc_o: `DMA: a classic bus cycle, of at most ${BURST_WORDS} accesses`,
  wbm_stb_o: 'DMA: an access is requested, until it is answered; the same as wbm_cyc_o',
  wbm_we_o: 'DMA: it is a write',
  wbm_adr_o: 'DMA: its address, in bytes',
  wbm_dat_o: 'DMA: the word to write; zero between writes',
  wbm_sel_o: 'DMA: always all four bytes',
};

type Nets<Ports> = Record<keyof Ports, Signal>;

function master(m: Body, file: Instance, bus: Nets<typeof MASTER_INPUTS>): Nets<typeof MASTER_OUTPUTS> {
  const { request, response } = masterStreams(file);
  const { write, address, data } = request.payload;
  m.comment('The DMA. A request that follows straight on a failed one fails too, and never reaches the bus.');
  const timeoutBit = Math.log2(MASTER_TIMEOUT_CYCLES);
  const [failed, waited] = [m.state('dma_failed', BIT), m.state('dma_waited', bits(timeoutBit + 1))];
  const strobe = m.wire('dma_strobe', request.valid.and(failed.not()));
  const timedOut = m.wire('timed_out', waited.bit(timeoutBit));
  const fails = m.wire('dma_fails', any(bus.wbm_err_i, timedOut, failed));
  const ends = m.wire('dma_ends', bus.wbm_ack_i.or(fails));
  request.accept(ends);
  m.update(waited, mux(request.valid.and(ends.not()), next(waited), 0), { reset: 0 });
  m.update(failed, request.valid.and(fails), { reset: 0 });
  response.send(m.register('dma_answered', request.valid.and(ends), { reset: 0 }), {
    error: failed,
    data: m.register('dma_word', mux(all(request.valid, write.not(), bus.wbm_ack_i), bus.wbm_dat_i, 0)),
  });
  return {
    wbm_cyc_o: strobe,
    wbm_stb_o: strobe,
    wbm_we_o: write,
    wbm_adr_o: address,
    wbm_dat_o: data,
    wbm_sel_o: signal(STROBES.max),
  };
}

export function wishbone(peripheral: Peripheral, registers: Module): Module {
  const { core, dma } = peripheral;
  const side = sidePorts(peripheral);
  const ports = {
    inputs: { ...SLAVE_INPUTS, ...(dma && MASTER_INPUTS), ...side.inputs },
    outputs: { ...SLAVE_OUTPUTS, irq: IRQ_DOC, ...(dma && MASTER_OUTPUTS), ...side.outputs },
  };
  const spec = {
    name: `${core.name}_wb`,
    doc: `${core.name} as a Wishbone B4 slave, 32 bits wide, for classic and pipelined masters${dma ? ', with a classic master port for its DMA' : ''}. A response comes 2 cycles after its request.`,
    ...ports,
    portAttributes: vivadoAttributes(ports),
  };

  return defineModule<string, string>(spec, (m, inputs) => {
    const bus = inputs as Nets<typeof SLAVE_INPUTS & typeof MASTER_INPUTS>;
    const [acting, answering] = [m.state('acting', BIT), m.state('answering', BIT)];
    const asked = m.wire('asked', bus.wb_cyc_i.and(bus.wb_stb_i));
    const begins = m.wire('begins', asked.and(any(acting, answering).not()));
    m.update(acting, begins, { reset: 0 });
    const file = m.instance('registers', registers);
    const { refused, answer } = file.connect({
      ...inputs,
      write: m.wire('write', begins.and(bus.wb_we_i)),
      read: m.wire('read', begins.and(bus.wb_we_i.not())),
      write_address: bus.wb_adr_i,
      read_address: bus.wb_adr_i,
      data: bus.wb_dat_i,
      offered: bus.wb_stb_i,
      strobes: bus.wb_sel_i,
    });

    m.comment('Only CYC must stay. A master that lowers it gets no response, though its access has taken effect.');
    const awaited = m.wire('awaited', acting.and(bus.wb_cyc_i));
    m.update(answering, awaited, { reset: 0 });
    const failed = m.register('failed', refused!);
    const responds = m.wire('responds', answering.and(bus.wb_cyc_i));
    return {
      ...file.outputs,
      wb_ack_o: responds.and(failed.not()),
      wb_err_o: responds.and(failed),
      wb_stall_o: bus.wb_cyc_i.and(answering.not()),
      wb_dat_o: m.register('wb_dat_o', mux(awaited, answer!, 0), { reset: 0 }),
      ...(dma && master(m, file, bus)),
    };
  });
}
