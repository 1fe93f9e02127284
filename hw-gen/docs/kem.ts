/** The datasheet and example of a complete core. */
import { modelKem } from '../../src/mlkem/model/kem.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import type { KemInterface } from '../block.ts';
import { KEM_COMMANDS, type Packet, STATUSES, packetBytes, packetsOf, statusesOf } from '../mlkem/interface.ts';
import { roundTrip } from '../mlkem/packets.ts';
import { markdownTable } from './markdown.ts';
import { packetExample } from './packets.ts';

export function kemUsage({ wordBytes, sets, operations }: KemInterface): string {
  const names = (packet: Packet): string => Object.keys(packet).join(' ‖ ');
  const rows = operations.map((operation) => {
    const { input, output } = packetsOf(operation, sets[0]!);
    const sizes = sets.map((set) => Object.values(packetsOf(operation, set)).map(packetBytes).join(' / '));
    return [KEM_COMMANDS.indexOf(operation), operation, names(input), names(output), ...sizes];
  });
  const zeroize = [KEM_COMMANDS.indexOf('zeroize'), 'zeroize', 'none', 'none', ...sets.map(() => '')];
  return `## Commands

Give a command, send its input as one packet, take its output as one packet, and wait for \`done\`. The byte strings are
those of FIPS 203, ${wordBytes} bytes to a beat. Nothing is kept from one command to the next.

${markdownTable(['`cmd_op`', 'Name', 'Input', 'Output', ...sets.map((set) => `${set}, bytes in / out`)], [...rows, zeroize])}

**The core has no random number generator.** d, z and m must be fresh bytes from an approved one, and be used once.

Commands and both streams follow AXI4-Stream's rules: a transfer happens on a clock edge where valid and ready are both
high, and once valid is high it stays, with its data, until then. The whole input is taken before any output comes.

## Status

${markdownTable(
  ['`status`', 'Meaning'],
  statusesOf({ keySlots: 0 }).map((name, code) => [code, STATUSES[name]]),
)}

A command that fails gives no output. It still takes its packet up to \`in_last\`, so the next command works. A ciphertext
that is not valid is no error: Decaps compares every byte, and gives the implicit-rejection secret.

## Secrets

- The cycle on which each output appears depends on the parameter set and on the public seed ρ, through rejection
  sampling. It depends on no secret, nor on whether a ciphertext is valid.
- \`out_data\` is zero while \`out_valid\` is low.
- Secrets stay in the core after a command, and through reset. Zeroize overwrites every register and RAM word that can
  hold one with values that depend on no input. To end a command early and erase it, reset and then zeroize.
- **There is no masking against power or electromagnetic analysis, and no defence against faults.**

The program lies in block RAM, which needs its initial contents. On iCE40, hold \`rst\` for 15 µs after configuration.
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
