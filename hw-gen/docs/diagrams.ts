/** Block diagrams, in text so that they show wherever the datasheet is opened. */
import type { Block } from '../block.ts';

const KEM = `
 cmd ----> +-----------+
 done <--- | sequencer |  starts the units below, from a program in block RAM
           +-----------+
           +-----------------------------------------------------+
 in -----> |                     byte store                      | -----> out
           +-----------------------------------------------------+
              |    ^             |                          ^
              v    |             v                          |
           +----------+    +-----------+              +-----------+
           |  Keccak  | -> | sample,   | -----------> | add,      |
           +----------+    | decode    |              | encode    |
                           +-----------+              +-----------+
                              |     |                    ^     ^
                              |     v                    |     |
                              |  +------------------+    |     |
                              |  | NTT, inverse NTT | ---+     |
                              |  +------------------+          |
                              v     v    ^                     |
                           +------------------------+          |
                           | multiply-accumulate    | ---------+
                           +------------------------+`;

const ENGINE = `
 cmd ----> +-----------+    +-------------+
 done <--- | sequencer | -> | twiddle ROM |
           +-----------+    +-------------+
                 |                 |            +------------------------> out
                 v                 +------------|---------------+
           +--------------+               +----------+          v
           | RAM: slots   | ------------> | exchange | -> +-------------+
           | and scratch  |               +----------+    | butterflies |
           |              |               +----------+    |             |
           |              | <------------ | exchange | <- +-------------+
           +--------------+               +----------+
                                                ^
 in --------------------------------------------+`;

const HASH = `
 cmd ----> +---------+        +-------+ -----> out
 in -----> | padding | -----> | state | <--------+
           +---------+        +-------+          |
                                  |    +-------+ |
                                  +--> | round | +
                                       +-------+`;

export const BUS_DIAGRAM = `\`\`\`text
 AXI4-Lite or     +-----------+     +------+     +-----------+     +------+
 Wishbone   <---> | registers | <-> | FIFO | <-> | gearboxes | <-> | core |
 irq        <---- |           |     +------+     +-----------+     |      |
                  |           | <------ commands, zeroize -------> |      |
                  +-----------+                                    +------+
\`\`\``;

function drawing(face: Block['interface']): string {
  if (face.kind !== 'function') return { kem: KEM, engine: ENGINE, hash: HASH }[face.kind];
  const inputs = ` in_valid, ${face.operands.map(({ name }) => name).join(', ')} --> `;
  const box = `| pipeline of ${face.latency} stages |`;
  const edge = `${' '.repeat(inputs.length)}+${'-'.repeat(box.length - 2)}+`;
  return `\n${edge}\n${inputs}${box} --> out_valid, ${face.results.join(', ')}\n${edge}`;
}

export function blockDiagram(face: Block['interface']): string {
  return `\`\`\`text${drawing(face)}\n\`\`\``;
}
