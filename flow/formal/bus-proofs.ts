/** What is proved about a front end, and the faults that each proof must expose. */
import { MAX_OUTSTANDING } from '../../hw-gen/bus/dma.ts';
import { type FifoShape, fifo } from '../../hw-gen/bus/fifo.ts';
import type { FrontEnds } from '../../hw-gen/bus/front-ends.ts';
import { type Peripheral, canAbort } from '../../hw-gen/bus/peripheral.ts';
import { ADDRESS_BITS, type Register, numberOf } from '../../hw-gen/bus/register-map.ts';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { widthOf } from '../../hw-gen/hdl/range.ts';
import { signal } from '../../hw-gen/hdl/signal.ts';
import { type Edit, anyValue, redefine, stuck } from '../../hw-gen/hdl/variant.ts';
import type { Proof } from './model.ts';

const SHALLOW_FIFO_WORDS = 4;
/** At the real depth, the order of four pointers is too much for the solver. */
const ERASED_FIFO_WORDS = 16;

function child({ body }: Module, suffix: string): Module {
  return body.children.find(({ name }) => name.endsWith(`_${suffix}`))!;
}

function free(module: Module, name: string): Edit {
  return redefine(module, name, (old, _, m) => anyValue(m, old.range));
}

function macros(definitions: Record<string, string | number>): string {
  return Object.entries(definitions)
    .map(([name, value]) => `\`define ${name} ${value}`)
    .join('\n');
}

function fifoProofs(queue: Module, shape: FifoShape): Proof[] {
  const ofDepth = (depth: number): Module => fifo(queue.name, { ...shape, depth });
  const [shallow, short] = [ofDepth(SHALLOW_FIFO_WORDS), ofDepth(ERASED_FIFO_WORDS)];
  const erasure: Proof = {
    name: 'fifo-erase',
    claim: `with ${ERASED_FIFO_WORDS} words, the same FIFO erases every word that has left, and no other`,
    parts: [[short, 'fifo_level', 'fifo_order', 'fifo_ram', 'fifo_erasure']],
    faults: {
      'erases nothing': redefine(short, 'write', (_, net) => net('push')),
      'erases too far': stuck(short, 'stale', 1),
    },
  };
  return [
    {
      name: 'fifo',
      claim: 'the FIFO loses, repeats, reorders and changes no word',
      parts: [[queue, 'fifo_level', 'fifo_order', 'fifo_ram', ...(shape.erases ? ['fifo_spared'] : [])]],
      faults: {
        'overwrites a waiting word': stuck(queue, 'free', 1),
        'changes a word': redefine(queue, 'out_data', (old) => old.or(signal(1))),
      },
    },
    {
      name: 'fifo-full',
      claim: `with ${SHALLOW_FIFO_WORDS} words, the same FIFO can be filled, and only then refuses`,
      parts: [[shallow, 'fifo_level', 'fifo_order', 'fifo_full', ...(shape.erases ? ['fifo_erasure'] : [])]],
      realMemory: true,
      faults: { 'takes a word when full': stuck(shallow, 'in_ready', 1) },
    },
    ...(shape.erases ? [erasure] : []),
  ];
}

/** Between equal widths, a gearbox is only wires. */
function gearboxProofs(name: string, gearbox: Module): Proof[] {
  const ports = [...gearbox.inputs, ...gearbox.outputs];
  const width = (port: string): number => widthOf(ports.find((each) => each.name === port)!.range);
  const [from, to] = [width('in_data'), width('out_data')];
  const proof: Proof = {
    name,
    claim: `beats of ${from} bits become beats of ${to}, with no bit lost or repeated`,
    parts: [[gearbox, from > to ? 'narrowing' : 'widening']],
    faults: { 'ignores out_ready': stuck(gearbox, 'out_ready', 1) },
  };
  return from === to ? [] : [proof];
}

function transferProof(peripheral: Peripheral, transfer: Module): Proof {
  const { core, erasure, dma } = peripheral;
  const cancels = canAbort(peripheral);
  const queue = child(transfer, 'fifo');
  const command = core.inputs.map(({ name }) => name).filter((name) => /^cmd_(?!valid)/.test(name));
  return {
    name: 'transfer',
    claim: "commands and input reach the core by the streams' rules, and no input comes back as output",
    parts: [
      [
        transfer,
        'transfer',
        ...(peripheral.interface.kind === 'kem' ? ['transfer_kem'] : []),
        ...(cancels ? ['transfer_cancel'] : []),
        ...(dma ? ['transfer_dma'] : []),
      ],
      [queue, 'fifo_level'],
      [child(transfer, 'to_core')],
      [child(transfer, 'from_core')],
    ],
    settings: macros({
      COMMAND: `{${command.join(', ')}}`,
      CANCELS: cancels ? 'cancels' : 0,
      FLUSHING: cancels ? 'flushing' : 'zeroizing',
      STEPS_DONE: erasure.length > 0 ? 'steps_done' : 1,
    }),
    // An input may have any length, and the FIFO may seem full at any time, which ends a flush early.
    relaxations: [
      redefine(transfer, 'opening', (_, net, m) => net('start').and(anyValue(m))),
      free(transfer, 'final_word'),
      redefine(queue, 'in_ready', (old, _, m) => old.and(anyValue(m))),
    ],
    faults: {
      'turns round before the input has gone': stuck(transfer, 'empty', 1),
      ...(cancels && {
        'runs a cancelled command': redefine(transfer, 'cmd_valid', (old, net) =>
          old.or(net('cmd_valid').and(net('cancels'))),
        ),
      }),
    },
  };
}

function registerProof({ map, dma }: Peripheral, registers: Module): Proof {
  const list = Object.values(map);
  const isAt = (test: (register: Register) => boolean): string =>
    `(${['0', ...list.filter(test).map(({ name }) => `at == AT_${name}`)].join(' || ')})`;
  const offsets = `localparam ${list.map(({ name, offset }) => `AT_${name} = ${offset}`).join(', ')};`;
  const definitions = macros({
    ID: numberOf(map.ID),
    FEATURES: numberOf(map.FEATURES),
    'READABLE(at)': isAt(({ readable }) => readable),
    'WRITABLE(at)': isAt(({ writable }) => writable),
    'IS_DMA(at)': isAt(({ name }) => name.startsWith('DMA_')),
    'SLOTS(at)': map.SLOTS ? '(at == AT_SLOTS ? slots : 0)' : 0,
    SETS_UP_DMA: dma ? '(dma_writes != 0)' : 0,
  });
  return {
    name: 'registers',
    claim: 'a wrong access is refused and does nothing, and no address reads more than its register',
    parts: [[registers, 'registers']],
    settings: `${offsets}\n${definitions}`,
    faults: {
      'shows the FIFO at any time': redefine(registers, 'delivers', (_, net) => net('reads_data_out')),
      'has an alias of DATA_OUT': redefine(registers, 'read_at_data_out', (_, net) =>
        net('read_address')
          .low(ADDRESS_BITS - 1)
          .equals(map.DATA_OUT.offset),
      ),
      'takes a command while busy': redefine(registers, 'start', (_, net) => net('writes_command')),
    },
  };
}

function slaveProofs({ axil, wishbone }: FrontEnds, registers: Module): Proof[] {
  return [
    {
      name: 'axil',
      claim: 'AXI4-Lite: each request gets one access and one response, in bounded time',
      parts: [[axil, 'axil'], [registers]],
      faults: {
        'drops a response': stuck(axil, 'r_free', 1),
        'lets writes starve a read': redefine(axil, 'read', (old, net) => old.and(net('s_axil_awvalid').not())),
      },
    },
    {
      name: 'wishbone',
      claim: 'Wishbone: each request gets one access and one response, 2 cycles later',
      parts: [[wishbone, 'wishbone'], [registers]],
      faults: {
        'acts twice': redefine(wishbone, 'begins', (_, net) => net('asked').and(net('acting').not())),
        'answers a master that has left': redefine(wishbone, 'responds', (_, net) => net('answering')),
        'needs STB to stay': redefine(wishbone, 'awaited', (old, net) => old.and(net('wb_stb_i'))),
      },
    },
  ];
}

function dmaProofs({ axil, wishbone }: FrontEnds, dma: Module): Proof[] {
  return [
    {
      name: 'dma',
      claim: 'the DMA touches only the given buffers, writes only output, and stops at an error',
      parts: [[dma, 'dma']],
      settings: `localparam MAX_OUTSTANDING = ${MAX_OUTSTANDING};`,
      // A packet may have any length.
      relaxations: [free(dma, 'input_due'), free(dma, 'output_due')],
      faults: {
        'runs past the end of a buffer': stuck(dma, 'exhausted', 0),
        'uses a buffer with no address': stuck(dma, 'complete', 1),
        "keeps the last command's buffers": redefine(dma, 'clear', (_, net) => net('discard')),
      },
    },
    {
      name: 'axil-master',
      claim: 'AXI4-Lite: each request of the DMA is one access, which stays until it is taken',
      parts: [[axil, 'axil_master']],
      faults: {
        'sends an address twice': stuck(axil, 'address_sent', 0),
        'hides an error': stuck(axil, 'dma_failed', 0),
      },
    },
    {
      name: 'wishbone-master',
      claim: 'Wishbone: each request of the DMA is one access, which stays until it is answered or times out',
      parts: [[wishbone, 'wishbone_master']],
      // The time may be up at any moment.
      relaxations: [free(wishbone, 'timed_out')],
      faults: {
        'does not wait for the slave': stuck(wishbone, 'dma_ends', 1),
        'hides an error': stuck(wishbone, 'dma_failed', 0),
      },
    },
  ];
}

export function busProofs(buses: FrontEnds): Proof[] {
  const { peripheral } = buses;
  const registers = child(buses.axil, 'registers');
  const transfer = child(registers, 'transfer');
  return [
    ...fifoProofs(child(transfer, 'fifo'), peripheral.fifo),
    ...gearboxProofs('to-core', child(transfer, 'to_core')),
    ...gearboxProofs('from-core', child(transfer, 'from_core')),
    transferProof(peripheral, transfer),
    registerProof(peripheral, registers),
    ...slaveProofs(buses, registers),
    ...(peripheral.dma ? dmaProofs(buses, child(registers, 'dma')) : []),
  ];
}
