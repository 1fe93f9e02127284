/** The datasheet and example of a block that computes a function in a fixed pipeline. */
import type { FunctionInterface } from '../block.ts';
import { times } from '../../src/times.ts';

const EXAMPLE_CASES = 8;

export function functionUsage({ latency }: FunctionInterface): string {
  return `## Timing

Operands are taken on every clock edge, and nothing stalls. The result is on the outputs ${latency} cycles later, marked by
\`out_valid\`; while that is low the other outputs mean nothing. Reset drops the operands that are under way.
The time never depends on the data. An operand outside its range gives an undefined result.
`;
}

export function functionExample({ latency, operands, results, model }: FunctionInterface): string {
  // The largest operands, then a spread of others.
  const cases = times(EXAMPLE_CASES, (i) =>
    operands.map(({ values }, j) => values - 1 - ((i * (1021 + 514 * j)) % values)),
  );
  const offer = (values: number[]): string => operands.map(({ name }, j) => `${name} <= ${values[j]};`).join(' ');
  const check = (values: number[]): string => `check(${model(values).join(', ')});`;
  return `  // One set of operands goes in on each cycle.
  initial begin
    @(posedge clk) rst <= 0;
    in_valid <= 1;
${cases.map((values) => `    ${offer(values)} @(posedge clk);`).join('\n')}
    in_valid <= 0;
  end

  task check(${results.map((name) => `input integer expected_${name}`).join(', ')});
    begin
      @(posedge clk);
      if (out_valid !== 1) $fatal(1, "FAIL: out_valid is low");
${results.map((name) => `      if (${name} !== expected_${name}) $fatal(1, "FAIL: ${name} is %0d, not %0d", ${name}, expected_${name});`).join('\n')}
    end
  endtask

  // The results come out in the same order, ${latency} cycles later.
  initial begin
    repeat (1 + ${latency}) @(posedge clk);
${cases.map((values) => `    ${check(values)}`).join('\n')}
    conclude;
  end
`;
}
