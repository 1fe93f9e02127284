/** The datasheet and example of the polynomial engine. */
import { N, Q } from '../../src/mlkem/params.ts';
import { COEFFICIENT_BITS } from '../arith/coefficient.ts';
import type { EngineInterface } from '../block.ts';
import { COMMANDS } from '../ntt/commands.ts';
import { productCycles, productSteps } from '../ntt/timing.ts';
import { markdownTable } from './markdown.ts';

export function engineUsage({ geometry: { slots, beat }, commands, timing }: EngineInterface): string {
  const rows = commands.map((name, code) => [code, name, COMMANDS[name], timing[name].next, timing[name].done]);
  const product = productSteps(commands).map(({ command }) => command);
  return `## Commands and timing

The engine holds ${slots} polynomials, in slots 0 to ${slots - 1}. Any of \`dst\`, \`a\` and \`b\` may be the same slot unless the table says otherwise, and a command
ignores the fields that it does not use.

${markdownTable(['`cmd_op`', 'Name', 'Effect', 'Cycles to the next command', 'Cycles to `done`'], rows)}

Give the next command as soon as \`cmd_ready\` is high: it always sees the results of those before it, even if their
\`done\` has not come yet. A product (${product.join(', ')}) then takes ${productCycles(commands, timing)} cycles. The figures for load and unload are
for streams that never stall, and both first wait for the \`done\` of all earlier commands. No time depends on the data.

## Data

A polynomial is ${N} coefficients of ${COEFFICIENT_BITS} bits, coefficient 0 first, ${beat} in each beat. The order and the values are those of
FIPS 203 in both domains, with no Montgomery factor. Coefficients must be below ${Q}: the engine does not check, and
a larger one makes the results that depend on it undefined. So is a slot that was never written.

Commands and both streams follow AXI4-Stream's rules: a transfer happens on a clock edge where valid and ready are both
high, and once valid is high it stays, with its data, until then. Every output comes straight from a register.

Reset abandons the commands that are under way and leaves their results undefined. It does not erase the other slots.
`;
}

export function engineExample({ geometry: { beat }, commands }: EngineInterface): string {
  const codes = commands.map((name, code) => `${name.toUpperCase()} = ${code}`).join(', ');
  const steps = productSteps(commands).map(
    ({ command, slot }) => `command(${command.toUpperCase()}, ${slot}, ${slot}, 1);`,
  );
  const field = `[${COEFFICIENT_BITS} * k +: ${COEFFICIENT_BITS}]`;
  return `  // Multiplies two random polynomials, and compares the result with the schoolbook product.
  localparam N = ${N}, Q = ${Q}, BEAT = ${beat};
  localparam ${codes};

  integer operands [0:2*N-1];
  integer expected [0:N-1];

  task command(input integer op, input integer dst, input integer a, input integer b);
    begin
      cmd_op <= op; cmd_dst <= dst; cmd_a <= a; cmd_b <= b; cmd_valid <= 1;
      @(posedge clk);
      while (!cmd_ready) @(posedge clk);
      cmd_valid <= 0;
    end
  endtask

  initial begin : commands
    @(posedge clk) rst <= 0;
    command(LOAD, 0, 0, 0);
    command(LOAD, 1, 0, 0);
    ${steps.join('\n    ')}
    command(UNLOAD, 0, 0, 0);
  end

  initial begin : sender
    integer i, j, k;
    for (i = 0; i < 2 * N; i = i + 1) operands[i] = $unsigned($random) % Q;
    for (i = 0; i < N; i = i + 1) expected[i] = 0;
    for (i = 0; i < N; i = i + 1)
      for (j = 0; j < N; j = j + 1)  // X^N = -1
        expected[(i + j) % N] = (expected[(i + j) % N] + (i + j < N ? operands[i] : Q - operands[i]) * operands[N + j]) % Q;

    @(posedge clk);
    for (i = 0; i < 2 * N; i = i + BEAT) begin
      for (k = 0; k < BEAT; k = k + 1) in_data${field} <= operands[i + k];
      in_valid <= 1;
      @(posedge clk);
      while (!in_ready) @(posedge clk);
    end
    in_valid <= 0;
  end

  initial begin : receiver
    integer i, k;
    @(posedge clk) out_ready <= 1;
    for (i = 0; i < N; i = i + BEAT) begin
      @(posedge clk);
      while (!out_valid) @(posedge clk);
      for (k = 0; k < BEAT; k = k + 1)
        if (out_data${field} !== expected[i + k])
          $fatal(1, "FAIL: coefficient %0d is %0d, not %0d", i + k, out_data${field}, expected[i + k]);
    end
    conclude;
  end
`;
}
