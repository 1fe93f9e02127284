/** The Verilog that only simulators see. */

/** Yosys and Vivado define SYNTHESIS. The pragmas are for the tools that do not, such as Quartus. */
export function simulationOnly(lines: readonly string[], ...alsoHiddenBy: string[]): string[] {
  const guard =
    alsoHiddenBy.length > 0
      ? ['`ifdef SYNTHESIS', ...alsoHiddenBy.map((macro) => `\`elsif ${macro}`), '`else']
      : ['`ifndef SYNTHESIS'];
  return [...guard, '// synthesis translate_off', ...lines, '// synthesis translate_on', '`endif'];
}

export function assertionSection(lines: readonly string[]): string[] {
  return [
    '// Assertions, for simulation only. Each must hold at every clock edge after the first reset.',
    ...simulationOnly(lines, 'FORMAL', 'KEMFORGE_NO_ASSERTIONS'),
  ];
}

function displayText(message: string): string {
  return JSON.stringify(message).slice(1, -1).replaceAll('%', '%%');
}

/** Reports every assertion that is false, and then fails the run. One that is X is not false. */
export function monitorLines(armed: string, assertions: readonly Record<'name' | 'message', string>[]): string[] {
  return [
    `reg ${armed} = 1'b0;`,
    'always @(posedge clk)',
    '  if (rst)',
    `    ${armed} <= 1'b1;`,
    `  else if (${armed} && !(${assertions.map(({ name }) => name).join(' && ')})) begin`,
    ...assertions.flatMap(({ name, message }) => [
      `    if (!${name})`,
      `      $display("Assertion failed in %m: ${displayText(message)}");`,
    ]),
    // Verilog-2005 has no $fatal, and Icarus can exit with 0 after $stop.
    '`ifdef __ICARUS__',
    '    $fatal(1);',
    '`else',
    '    $stop;',
    '`endif',
    '  end',
  ];
}
