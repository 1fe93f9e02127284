/** The FuseSoC core file, in the CAPI2 format. */

type Filesets = Record<'core' | 'bus' | 'driver' | 'examples', Readonly<Record<string, string>>>;

function fileset([name, files]: [string, object]): string[] {
  const paths = Object.keys(files).map((path) => `      - ${path}`);
  // A `user` file is copied for the firmware's build, and given to no HDL tool.
  const type = name === 'driver' ? 'user' : 'verilogSource-2005';
  return paths.length === 0 ? [] : [`  ${name}:`, `    file_type: ${type}`, '    files:', ...paths];
}

export function fusesocCore(top: string, description: string, filesets: Filesets, origin: string): string {
  const target = (name: string, doc: string, sets: string, toplevel: string, ...settings: string[]): string[] => [
    `  ${name}:`,
    `    description: ${doc}`,
    `    filesets: [${sets}]`,
    `    toplevel: ${toplevel}`,
    ...settings.map((line) => `    ${line}`),
  ];
  const icarus = ['flow: sim', 'flow_options: { tool: icarus }'];
  const lint = ['flow: lint', 'flow_options: { tool: verilator, verilator_options: [-Wall] }'];
  const hasBus = Object.keys(filesets.bus).length > 0;
  const rtl = hasBus ? 'core, bus' : 'core';
  return [
    'CAPI=2:',
    `# ${origin}`,
    '',
    `name: kemforge:cores:${top}`,
    `description: ${JSON.stringify(description)}`,
    '',
    'filesets:',
    ...Object.entries(filesets).flatMap(fileset),
    '',
    'targets:',
    ...target('default', 'What a core that depends on this one gets', hasBus ? `${rtl}, driver` : rtl, top),
    ...target('lint', 'Lint the bare core with Verilator', 'core', top, ...lint),
    ...target('sim', 'Run the example with Icarus', `${rtl}, examples`, `${top}_example`, ...icarus),
    ...(hasBus
      ? target('sim_axil', 'Run the AXI4-Lite example', `${rtl}, examples`, `${top}_axil_example`, ...icarus)
      : []),
    '',
  ].join('\n');
}
