/** The datasheet's sections on the bus front ends. */
import { BURST_WORDS } from '../bus/dma.ts';
import type { FrontEnds } from '../bus/front-ends.ts';
import { type Peripheral, canAbort } from '../bus/peripheral.ts';
import { type EVENTS, type Field, type Register, hexDigits } from '../bus/register-map.ts';
import { MASTER_TIMEOUT_CYCLES } from '../bus/wishbone.ts';
import { BUS_DIAGRAM } from './diagrams.ts';
import { markdownTable, portTable } from './markdown.ts';

function fieldRow({ name, from, width, doc, codes = [], value }: Field): string[] {
  const choices = codes.filter((code) => !code.doc).map((code) => `${code.value} ${code.name}`);
  const detail = value === undefined ? choices.join(', ') : `0x${hexDigits(value, 2)}`;
  return ['', '', width === 1 ? `${from}` : `${from + width - 1}:${from}`, name, detail ? `${doc}: ${detail}` : doc];
}

function registerRows({ name, offset, readable, writable, doc, fields }: Register): string[][] {
  const access = [readable && 'read', writable && 'write'].filter(Boolean).join(', ');
  return [[`0x${hexDigits(offset, 2)}`, `**${name}**`, '', `*${access}*`, doc], ...fields.map(fieldRow)];
}

function interrupts({ core, fifo, dma }: Peripheral): string {
  const notByDma = (flag: string): string => (dma ? `; never with COMMAND.${flag}` : '');
  const events: Record<keyof typeof EVENTS, [rises: string, falls: string]> = {
    INPUT: [
      `after COMMAND, if the command takes input, and whenever the FIFO has room again${notByDma('DMA_IN')}`,
      'when the FIFO is full, and with the last word of input',
    ],
    OUTPUT: [`when a word of output is in the FIFO${notByDma('DMA_OUT')}`, 'when the FIFO is empty'],
    DONE: [
      `when a command has ended **and its last word has been read**${dma ? ', or written by the DMA' : ''}; when a zeroize has ended, also that after reset`,
      'with CLEAR_DONE, COMMAND or ZEROIZE',
    ],
    REFUSED: ['when an access is refused', 'with CLEAR_ERROR'],
  };
  return `### Interrupts

\`irq\` is a level. It follows the enabled events of STATUS, one cycle later.

${markdownTable(
  ['Event', 'Rises', 'Falls'],
  Object.entries(events).map(([name, times]) => [name, ...times]),
)}

Firmware that reads DATA_OUT itself must therefore wake on OUTPUT, and on DONE as well, since a command that fails gives
no output. The core waits whenever the FIFO's ${fifo.depth} words are full. The driver's \`${core.name}_irq_enable\` chooses the right
events, and \`example/${core.name}_interrupts.c\` sleeps on them.`;
}

function dmaUsage({ core }: Peripheral): string {
  const macro = core.name.toUpperCase();
  return `### DMA

**The driver uses the DMA only if it is compiled with \`${macro}_DMA_COHERENT\` or \`${macro}_CUSTOM_DMA\`**; its header
says which is for you. Without the driver:

1. While BUSY is clear, give one or two input buffers, one or two output buffers, or both. A packet runs through the first
   buffer and on into the second, so their lengths must add up to the packet's.
2. Write COMMAND, with DMA_IN if you gave input buffers, and DMA_OUT if you gave output buffers.
3. When DONE is set, every write has been answered. Read RESULT.

Each word of each buffer gets one access, in order, and no other address gets any. The DMA pauses for a cycle at least every
${BURST_WORDS} words. After a bus error, an abort or a zeroize, the accesses under way are completed and no more are made; the output
buffers may then hold part of the output. On Wishbone, an access with no answer for ${MASTER_TIMEOUT_CYCLES.toLocaleString('en')} cycles is a bus error. AXI lets
no access be withdrawn, so there BUSY stays set until it is answered.`;
}

function abortUsage({ map }: Peripheral): string {
  const slots = map.SLOTS ? ' Unlike a zeroize, it keeps the key slots.' : '';
  return `CONTROL.ABORT ends the command, with the result \`aborted\`, and BUSY falls once its secrets are erased.${slots}
The core may have got to the end first, so the command may still have had its effect.`;
}

export function busUsage({ peripheral, axil, wishbone }: FrontEnds): string {
  const { core, map, fifo, dma } = peripheral;
  const codeTables = map.STATUS.fields.flatMap(({ name, codes }) =>
    codes
      ? markdownTable(
          [`STATUS.${name}`, 'Name', 'Meaning'],
          codes.map((code) => [code.value, code.name, code.doc!]),
        )
      : [],
  );
  const sections = [
    ...(canAbort(peripheral) ? [abortUsage(peripheral)] : []),
    ...(map.SLOTS
      ? ["The core's random and sideload ports are those of each top. They see `rst` one cycle late."]
      : []),
    interrupts(peripheral),
    ...(dma ? [dmaUsage(peripheral)] : []),
  ];
  return `## On a bus

\`${axil.name}\` and \`${wishbone.name}\` each hold the core behind the same registers. Add the files of \`bus/\` to your
design as well. \`driver/${core.name}.h\` declares a freestanding C driver for both.
\`${core.name}_litex.py\` adds the core to a LiteX SoC, and \`${core.name}.svd\` describes the registers to a debugger.

${BUS_DIAGRAM}

\`\`\`sh
iverilog -s ${axil.name}_example -o axil.vvp *.v bus/*.v example/${axil.name}_example.v && vvp axil.vvp
\`\`\`

1. Wait until BUSY is clear. Reset starts a zeroize, so it is set at first.
2. Write COMMAND.
3. Write the input to DATA_IN. When INPUT is set, up to WORDS words can follow without another look at STATUS.
4. Read the output from DATA_OUT in the same way, with OUTPUT. The FIFO holds ${fifo.depth} words. A command that fails has none.
5. When BUSY is clear, read RESULT.

Accesses are whole aligned words, and none waits for the core. One that is refused gets SLVERR or \`wb_err_o\`, reads as
zero, and changes nothing but STATUS.ERROR. No address reads the input or the core's memory: DATA_OUT gives only the
output of the current command.${fifo.erases ? ' When BUSY falls, the front end holds no word of its input or output.' : ''}

${sections.join('\n\n')}

### Registers

${markdownTable(['Offset', 'Register', 'Bits', 'Field', 'Meaning'], Object.values(map).flatMap(registerRows))}

Other bits read as zero, and are ignored when written.

${codeTables.join('\n\n')}

### AXI4-Lite ports

${axil.doc[0]}

${portTable(axil)}

### Wishbone ports

${wishbone.doc[0]}

${portTable(wishbone)}
`;
}
