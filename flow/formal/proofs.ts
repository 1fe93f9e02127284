/** What is proved about each kind of core, and the faults that each proof must expose. */
import type { Core } from '../../hw-gen/generate.ts';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { anyValue, redefine, stuck } from '../../hw-gen/hdl/variant.ts';
import { LANE_BITS } from '../../hw-gen/keccak/round.ts';
import { busProofs } from './bus-proofs.ts';
import { keySlotProof } from './key-slots.ts';
import type { Proof } from './model.ts';

function child({ body }: Module, suffix: string): Module {
  return body.children.find(({ name }) => name.endsWith(`_${suffix}`))!;
}

function portProof({ module, interface: ports, config }: Core): Proof {
  if (ports.kind === 'function') {
    return {
      name: 'pipeline',
      claim: `each set of operands gives one result, ${ports.latency} cycles later`,
      parts: [[module, 'pipeline']],
      settings: `localparam LATENCY = ${ports.latency};`,
      faults: { 'ignores in_valid': stuck(module, 'in_valid', 1) },
    };
  }
  // Keccak's stream starts in its state, which can be asked for output without a permutation first.
  const source = ports.kind === 'hash' ? module.body.children[0]! : module;
  const slices = config.generator === 'keccak' ? config.slices : undefined;
  const invariants = slices && slices < LANE_BITS ? ['sliced_state'] : [];
  const helpers =
    ports.kind === 'engine' ? ['sequencer', 'unloader'].map((name) => [child(module, name)] as const) : [];
  return {
    name: 'stream',
    claim: "the output stream keeps AXI4-Stream's rules",
    parts: [[source, 'stream', ...invariants], ...helpers],
    ...(ports.kind === 'kem' && ports.keySlots > 0 && { settings: 'wire assume_no_abort = !abort;' }),
    relaxations: slices === LANE_BITS ? [redefine(source, 'chosen', (old, _, m) => anyValue(m, old.range))] : [],
    faults: { 'ignores out_ready': stuck(source, 'out_ready', 1) },
  };
}

export function proofsOf(core: Core): Proof[] {
  const { module, interface: ports } = core;
  const slots = ports.kind === 'kem' && ports.keySlots > 0 ? [keySlotProof(module, ports)] : [];
  return [portProof(core), ...slots, ...(core.buses ? busProofs(core.buses) : [])];
}
