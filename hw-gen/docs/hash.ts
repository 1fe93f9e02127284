/** The datasheet and example of Keccak. */
import { sha3_256 } from '@noble/hashes/sha3.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import type { HashInterface } from '../block.ts';
import { MODES, MODE_NAMES } from '../keccak/modes.ts';
import type { KeccakState } from '../keccak/state.ts';
import { markdownTable } from './markdown.ts';
import { packetExample } from './packets.ts';

export function hashUsage({ wordBytes }: HashInterface, cycles: KeccakState['cycles']): string {
  const rows = MODE_NAMES.map((name, code) => {
    const { rate, digest } = MODES[name];
    return [code, name, rate, digest ? digest / wordBytes : '`cmd_beats`'];
  });
  return `## Use

Give a command, send the message as one packet, and take the output. The core pads the message.

${markdownTable(['`cmd_mode`', 'Function', 'Bytes in a block', 'Beats of output'], rows)}

A beat has ${wordBytes} bytes. Every beat of the message but the last is full. In the last, \`in_keep\` has a one for each byte that
belongs to the message, from bit 0 up; the empty message is one last beat with no ones. The next command may be given
while the last block of output is still leaving. With \`cmd_beats\` = 0, SHAKE goes on until reset.

Commands and both streams follow AXI4-Stream's rules: a transfer happens on a clock edge where valid and ready are both
high, and once valid is high it stays, with its data, until then. \`out_data\` is zero while \`out_valid\` is low.

## Timing and secrets

A permutation takes about ${cycles.permutation} cycles, and a beat ${cycles.word}. The time depends on the lengths alone. The state keeps what it
last worked on, through reset too: hash the empty message to overwrite it. There is no masking against power analysis.
`;
}

export function hashExample({ wordBytes }: HashInterface): string {
  const input = utf8ToBytes('abc');
  return `  // SHA3-256 of "abc".
${packetExample({
  wordBytes,
  command: `cmd_mode <= ${MODE_NAMES.indexOf('SHA3-256')};`,
  input,
  output: sha3_256(input),
  eachByte: '\n        in_keep[k] <= i + k < SENT_BYTES;',
})}`;
}
