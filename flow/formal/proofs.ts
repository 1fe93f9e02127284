/** What is proved about each kind of core, and the faults that each proof must expose. */
import { fifo } from '../../hw-gen/bus/fifo.ts';
import type { FrontEnds } from '../../hw-gen/bus/ports.ts';
import { type Register, type RegisterMap, WORD_BITS, numberOf } from '../../hw-gen/bus/register-map.ts';
import type { Core } from '../../hw-gen/generate.ts';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { widthOf } from '../../hw-gen/hdl/range.ts';
import { signal } from '../../hw-gen/hdl/signal.ts';
import { anyValue, redefine, stuck } from '../../hw-gen/hdl/variant.ts';
import { LANE_BITS } from '../../hw-gen/keccak/round.ts';
import type { Proof } from './model.ts';

const SHALLOW_FIFO_WORDS = 4;

function child({ body }: Module, suffix: string): Module {
  return body.children.find(({ name }) => name.endsWith(`_${suffix}`))!;
}

function portProof({ module, interface: face, config }: Core): Proof {
  if (face.kind === 'function') {
    return {
      name: 'pipeline',
      claim: `each set of operands gives one result, ${face.latency} cycles later`,
      parts: [[module, 'pipeline']],
      settings: `localparam LATENCY = ${face.latency};`,
      faults: { 'ignores in_valid': stuck(module, 'in_valid', 1) },
    };
  }
  // Keccak's stream starts in its state, which can be asked for output without a permutation first.
  const source = face.kind === 'hash' ? module.body.children[0]! : module;
  const slices = config.generator === 'keccak' ? config.slices : undefined;
  const invariants = slices && slices < LANE_BITS ? ['sliced_state'] : [];
  const helpers = face.kind === 'engine' ? ['sequencer', 'unloader'].map((name) => [child(module, name)] as const) : [];
  return {
    name: 'stream',
    claim: "the output stream keeps AXI4-Stream's rules",
    parts: [[source, 'stream', ...invariants], ...helpers],
    relaxations: slices === LANE_BITS ? [redefine(source, 'chosen', (old, _, m) => anyValue(m, old.range))] : [],
    faults: { 'ignores out_ready': stuck(source, 'out_ready', 1) },
  };
}

function fifoProofs(queue: Module): Proof[] {
  const shallow = fifo(queue.name, WORD_BITS, SHALLOW_FIFO_WORDS);
  return [
    {
      name: 'fifo',
      claim: 'the FIFO loses, repeats, reorders and changes no word',
      parts: [[queue, 'fifo_level', 'fifo_order', 'fifo_ram']],
      faults: {
        'overwrites a waiting word': stuck(queue, 'free', 1),
        'changes a word': redefine(queue, 'out_data', (old) => old.or(signal(1))),
      },
    },
    {
      name: 'fifo-full',
      claim: `with ${SHALLOW_FIFO_WORDS} words, the same FIFO can be filled, and only then refuses`,
      parts: [[shallow, 'fifo_level', 'fifo_order', 'fifo_full']],
      realMemory: true,
      faults: { 'takes a word when full': stuck(shallow, 'in_ready', 1) },
    },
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

function registerSettings(map: RegisterMap): string {
  const list = Object.values(map);
  const isAt = (some: Register[]): string => some.map(({ name }) => `at == ${name}`).join(' || ');
  return `localparam ${list.map(({ name, offset }) => `${name} = ${offset}`).join(', ')};
localparam ID_VALUE = ${numberOf(map.ID)}, FEATURES_VALUE = ${numberOf(map.FEATURES)};
\`define READABLE(at) (${isAt(list.filter(({ readable }) => readable))})
\`define WRITABLE(at) (${isAt(list.filter(({ writable }) => writable))})`;
}

function busProofs({ device: { map }, axil, wishbone }: FrontEnds): Proof[] {
  const registers = child(axil, 'registers');
  const transfer = child(registers, 'transfer');
  const [queue, toCore, fromCore] = [child(transfer, 'fifo'), child(transfer, 'to_core'), child(transfer, 'from_core')];
  const command = map.COMMAND.fields.map(({ name }) => `cmd_${name.toLowerCase()}`);
  return [
    ...fifoProofs(queue),
    ...gearboxProofs('to-core', toCore),
    ...gearboxProofs('from-core', fromCore),
    {
      name: 'transfer',
      claim: "commands and input reach the core by the streams' rules, and no input comes back as output",
      parts: [[transfer, 'transfer'], [queue, 'fifo_level'], [toCore], [fromCore]],
      settings: `\`define COMMAND {${command.join(', ')}}`,
      // An input may have any length, and the FIFO may seem full at any time, which ends a zeroize early.
      relaxations: [
        redefine(transfer, 'opening', (_, net, m) => net('start').and(anyValue(m))),
        redefine(transfer, 'final_word', (_old, _net, m) => anyValue(m)),
        redefine(queue, 'in_ready', (old, _, m) => old.and(anyValue(m))),
      ],
      faults: { 'turns round before the input has gone': stuck(transfer, 'empty', 1) },
    },
    {
      name: 'registers',
      claim: 'a wrong access is refused and does nothing, and no address reads more than its register',
      parts: [[registers, 'registers']],
      settings: registerSettings(map),
      faults: {
        'shows the FIFO at any time': redefine(registers, 'delivers', (_, net) => net('reads_data_out')),
        'has an alias of DATA_OUT': redefine(registers, 'at_data_out', (_, net) =>
          net('read_address').low(11).equals(map.DATA_OUT.offset),
        ),
        'takes a command while busy': redefine(registers, 'start', (_, net) => net('writes_command')),
      },
    },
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
      },
    },
  ];
}

export function proofsOf(core: Core): Proof[] {
  return [portProof(core), ...(core.buses ? busProofs(core.buses) : [])];
}
