/** Block diagrams, in text so that they show wherever the datasheet is opened. */
import type { FunctionInterface } from '../block.ts';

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

const fenced = (drawing: string): string => `\`\`\`text${drawing}\n\`\`\``;

export const ENGINE_DIAGRAM: string = fenced(ENGINE);
export const HASH_DIAGRAM: string = fenced(HASH);

export function functionDiagram({ operands, latency, results }: FunctionInterface): string {
  const inputs = ` in_valid, ${operands.map(({ name }) => name).join(', ')} --> `;
  const box = `| pipeline of ${latency} stages |`;
  const edge = `${' '.repeat(inputs.length)}+${'-'.repeat(box.length - 2)}+`;
  return fenced(`\n${edge}\n${inputs}${box} --> out_valid, ${results.join(', ')}\n${edge}`);
}
