import type { Block } from '../block.ts';
import type { FrontEnds } from '../bus/front-ends.ts';
import type { Platform } from '../tech/platform.ts';
import { busUsage } from './bus.ts';
import { portTable } from './markdown.ts';

export type Parts = Pick<Platform, 'technology'> & Partial<Pick<Platform, 'multiplier'>>;

function familyNote({ technology: { title }, multiplier }: Parts): string {
  const multipliers = multiplier ? ` Multipliers are in ${multiplier === 'dsp' ? 'DSP blocks' : 'LUTs'}.` : '';
  return title === undefined
    ? `The Verilog uses no vendor cell.${multipliers}`
    : `The Verilog is tuned for ${title}. Its vendor cells stand under \`\`\` \`ifdef SYNTHESIS \`\`\`, which Yosys defines; simulators see plain Verilog.${multipliers}`;
}

export function datasheet(block: Block, buses: FrontEnds | undefined, platform: Parts, origin: string): string {
  const { module, usage } = block;
  return `# ${module.name}

${module.doc[0]}

${origin} ${familyNote(platform)}
Add every \`.v\` file of this folder to your design. To run the example testbench:

\`\`\`sh
iverilog -o example.vvp *.v example/${module.name}_example.v && vvp example.vvp
\`\`\`

With FuseSoC, the core is \`kemforge:cores:${module.name}\`, and \`--target sim\` runs the same example.

## Block diagram

${block.diagram}

## Ports

${portTable(module)}

Hold \`rst\` high for at least one clock edge before use.

${usage}${buses ? `\n${busUsage(buses)}` : ''}`;
}
