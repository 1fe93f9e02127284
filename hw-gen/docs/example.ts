import type { Block } from '../block.ts';
import { portsOf } from '../hdl/module.ts';
import { widthOf } from '../hdl/range.ts';
import { fill, vectorText } from '../hdl/text.ts';

const TIMEOUT_CYCLES = 1_000_000;

/** A testbench for plain Icarus. The block's own part may use each port by name, and calls `conclude` at its end. */
export function exampleTestbench({ module, example }: Pick<Block, 'module' | 'example'>, origin: string): string {
  const ports = portsOf(module);
  const declarations = ports.map(({ name, direction, range }) =>
    direction === 'input'
      ? `  reg  ${vectorText(widthOf(range))}${name} = ${name === 'rst' ? 1 : 0};`
      : `  wire ${vectorText(widthOf(range))}${name};`,
  );
  const connections = fill(
    ports.map(({ name }, i) => `.${name}(${name})${i < ports.length - 1 ? ',' : ''}`),
    '    ',
  );
  return `// A self-checking example of how to drive ${module.name}. It prints PASS, or stops with an error.
//
// ${origin}

module ${module.name}_example;
${declarations.join('\n')}

  ${module.name} core (
${connections.join('\n')}
  );

  always #5 clk = ~clk;

  initial begin
    repeat (${TIMEOUT_CYCLES}) @(posedge clk);
    $fatal(1, "FAIL: timeout");
  end

  task conclude;
    begin
      $display("PASS");
      $finish;
    end
  endtask

${example}endmodule
`;
}
