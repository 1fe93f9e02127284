import type { Block } from '../block.ts';
import { portsOf } from '../hdl/module.ts';
import { widthOf } from '../hdl/range.ts';
import type { Platform } from '../primitives/platform.ts';
import { markdownTable } from './markdown.ts';

type Parts = Pick<Platform, 'family'> & Partial<Pick<Platform, 'multiplier'>>;

function familyNote({ family, multiplier }: Parts): string {
  const multipliers = multiplier ? ` Multipliers are in ${multiplier === 'dsp' ? 'DSP blocks' : 'LUTs'}.` : '';
  return family === 'generic'
    ? `The Verilog uses no vendor cell.${multipliers}`
    : `The Verilog is tuned for ${family === 'ice40' ? 'iCE40' : 'ECP5'}. Its vendor cells stand under \`\`\` \`ifdef SYNTHESIS \`\`\`, which Yosys defines; simulators see plain Verilog.${multipliers}`;
}

export function datasheet({ module, usage }: Block, platform: Parts, origin: string): string {
  const ports = portsOf(module).map(({ name, direction, range, doc }) => [
    `\`${name}\``,
    direction,
    widthOf(range),
    doc.replaceAll('*', '·'),
  ]);
  return `# ${module.name}

${module.doc[0]}

${origin} ${familyNote(platform)}
Add every \`.v\` file of this folder to your design. To run the example testbench:

\`\`\`sh
iverilog -o example.vvp *.v example/${module.name}_example.v && vvp example.vvp
\`\`\`

## Ports

${markdownTable(['Port', 'Direction', 'Bits', 'Meaning'], ports)}

Hold \`rst\` high for at least one clock edge before use.

${usage}`;
}
