/** The datasheet and example of a complete core. */
import { modelKem } from '../../src/mlkem/model/kem.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import type { KemInterface } from '../block.ts';
import type { KemCore } from '../mlkem/core.ts';
import { estimateCycles, estimateErasure } from '../mlkem/cycles.ts';
import {
  ALL_COMMANDS,
  KEM_COMMANDS,
  type Packet,
  RANDOM_STUCK_BITS,
  RANDOM_TIMEOUT_CYCLES,
  STATUSES,
  STATUS_NAMES,
  commandsOf,
  packetBytes,
  packetsOf,
  statusesOf,
} from '../mlkem/interface.ts';
import { roundTrip } from '../mlkem/packets.ts';
import { secretsTable } from './machine.ts';
import { markdownTable } from './markdown.ts';
import { packetExample } from './packets.ts';

const TIMING_DIAGRAM = `\`\`\`text
           command  input          work     output      erasure
cmd_valid  _/‾\\_________________________________________________
cmd_ready  ‾‾‾\\_____________________________________________/‾‾‾
in_valid   ___/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\\________________________________
in_ready   ________/‾‾‾‾\\_/‾‾‾‾\\________________________________
in_last    __________________/‾\\________________________________
out_valid  _________________________________/‾‾‾\\_/‾‾‾\\_________
out_last   _________________________________________/‾\\_________
done       _____________________________________________/\\______
status     ====X========================================X valid
\`\`\``;

function commandTable(ports: KemInterface): string {
  const { sets } = ports;
  const names = (packet: Packet): string => Object.keys(packet).join(' ‖ ') || 'none';
  const rows = commandsOf(ports).map((command) => {
    const { input, output } = packetsOf(command, sets[0]!);
    const sizes = sets.map((set) => Object.values(packetsOf(command, set)).map(packetBytes).join(' / '));
    return [ALL_COMMANDS.indexOf(command), command, names(input), names(output), ...sizes];
  });
  return markdownTable(['`cmd_op`', 'Name', 'Input', 'Output', ...sets.map((set) => `${set}, bytes in / out`)], rows);
}

function cycleTable(ports: KemInterface, core: KemCore): string {
  const timed = commandsOf(ports).filter((command) => packetBytes(packetsOf(command, ports.sets[0]!).output) > 0);
  const rows = timed.map((command) => [
    command,
    ...ports.sets.map((set) => estimateCycles(core, set, command).toLocaleString('en')),
  ]);
  return markdownTable(['Command', ...ports.sets], rows);
}

function slotUsage({ keySlots }: KemInterface): string {
  return `## Key slots

The core has ${keySlots === 1 ? 'one slot' : `${keySlots} slots`}, named by \`cmd_slot\`. A slot holds one key pair of any set. Only its ek can be read back, and a command that uses
it must name its set.

${markdownTable(
  ['Command', 'Does'],
  [
    ['slot_keygen', 'KeyGen into the slot, with d ‖ z from the random port'],
    ['slot_load', 'the same from a seed that you supply; keep that seed, and you can load the key again'],
    ['slot_ek', "gives the slot's ek"],
    ['slot_decaps', "Decaps with the slot's key"],
    ['random_encaps', 'Encaps, with m from the random port; it uses no slot'],
    ['slot_lock', 'the slot can still be used, but not replaced or erased, until reset or zeroize'],
    ['slot_erase', 'erases the slot; `done` comes once that is complete'],
  ],
)}

${markdownTable(
  ['Flag', 'With', 'Does'],
  [
    [
      '`cmd_single_use`',
      'slot_keygen, slot_load',
      'the slot erases itself after one slot_decaps, however that ends, even if it is locked',
    ],
    [
      '`cmd_check`',
      'slot_keygen, slot_load',
      'runs Encaps, with m = H(H(ek)), and Decaps on the new key, and compares the two K, before ek leaves',
    ],
    ['`cmd_sideload`', 'any Encaps or Decaps', 'K leaves by the sideload port, and is left out of the output packet'],
  ],
)}

A KeyGen into a slot that fails or is abandoned leaves the slot empty. One that is refused leaves it as it was.

\`abort\`, high for one cycle, abandons the command: the packets end at once, even if a beat is on offer, and \`done\` comes with the
status \`aborted\`. The slots are kept. It does not affect zeroize, slot_lock and slot_erase.

The random port must come from an approved generator (FIPS 203, section 3.3). The core takes just the bytes that a command needs.
The command fails if no word comes for ${RANDOM_TIMEOUT_CYCLES.toLocaleString('en')} cycles, or if ${RANDOM_STUCK_BITS} bits in a row repeat the word before. That finds a dead
generator, and is no test of its quality.

`;
}

export function kemUsage(ports: KemInterface, core: KemCore): string {
  const slotted = ports.keySlots > 0;
  const statuses = statusesOf(ports).map((name) => [STATUS_NAMES.indexOf(name), name, STATUSES[name]]);
  return `## Commands

Give a command, send its input as one packet, take its output as one packet, and wait for \`done\`. The byte strings are
those of FIPS 203, ${ports.wordBytes} bytes to a beat. Nothing is kept from one command to the next${slotted ? ', but the slots' : ''}.

${commandTable(ports)}

**The core has no random number generator.** d, z and m must be fresh bytes from an approved one, and be used once.

Commands and streams follow AXI4-Stream's rules: a transfer happens on a clock edge where valid and ready are both
high, and once valid is high it stays, with its data, until then. The whole input is taken before any output comes.

## Timing

${TIMING_DIAGRAM}

Either stream may pause at any beat. These cycles are for streams that never keep the core waiting. They run to the last
output word, from the first input word${slotted ? ", or for the slots' commands from the command" : ''}. They are the scheduler's estimates for a typical key, within about 3% of
what \`kemforge verify\` simulates.

${cycleTable(ports, core)}

After \`done\`, \`cmd_ready\` stays low for about ${estimateErasure(core).toLocaleString('en')} cycles, while the core erases itself. Reset and zeroize take ${slotted ? `${ports.keySlots + 1} times that` : 'as long'}.

## Status

${markdownTable(['`status`', 'Name', 'Meaning'], statuses)}

A command that fails gives no output. It still takes its packet up to \`in_last\`, so the next command works. A ciphertext
that is not valid is no error: Decaps compares every byte, and gives the implicit-rejection secret.

${slotted ? slotUsage(ports) : ''}## Secrets

- The cycle on which each output appears depends on the parameter set and on the public seed ρ, through rejection
  sampling. It depends on no secret, nor on whether a ciphertext is valid.
- \`out_data\` is zero while \`out_valid\` is low.
- After every command, and after reset, the core overwrites each register and RAM word below with values that depend on no
  input (FIPS 203, section 3.3). That needs a running clock, and is complete when \`cmd_ready\` rises.${slotted ? ' Reset and zeroize erase the slots too.' : ''}
- **There is no masking against power or electromagnetic analysis, and no defence against faults.**

${secretsTable(core.machine)}

The programs lie in a ROM. On iCE40 that is block RAM, so hold \`rst\` for 15 µs after configuration.
`;
}

export function kemExample({ wordBytes, sets, operations }: KemInterface): string {
  const [set, operation] = [sets[0]!, operations[0]!];
  const counting = Uint8Array.from({ length: 96 }, (_, i) => i);
  const packets = roundTrip(modelKem(set), counting.subarray(0, 64), counting.subarray(64))[operation];
  return `  // One ${operation} of ${set}, against the reference model's answer. The seeds count up: real ones must be random.
${packetExample({
  wordBytes,
  command: `cmd_op <= ${KEM_COMMANDS.indexOf(operation)}; cmd_set <= ${KEM_NAMES.indexOf(set)};`,
  ...packets,
  afterwards: `
    while (!done) @(posedge clk);
    if (status !== 0) $fatal(1, "FAIL: the status is %0d", status);`,
})}`;
}
