/** The example testbench of the AXI4-Lite top. */
import { modelKem } from '../../src/mlkem/model/kem.ts';
import { ntt } from '../../src/mlkem/model/poly.ts';
import { KEM_NAMES, N } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import type { Peripheral } from '../bus/peripheral.ts';
import { hexDigits, numberOf, packWords } from '../bus/register-map.ts';
import { fill } from '../hdl/text.ts';
import { KEM_COMMANDS } from '../mlkem/interface.ts';
import { roundTrip } from '../mlkem/packets.ts';
import type { Command } from '../ntt/commands.ts';

interface Demonstration {
  readonly doc: string;
  /** The first takes the input, and the last gives the output. */
  readonly commands: readonly Record<string, number>[];
  readonly input: Uint8Array;
  readonly output: Uint8Array;
}

function demonstration({ interface: core }: Peripheral): Demonstration {
  if (core.kind === 'kem') {
    const [set, operation] = [core.sets[0]!, core.operations[0]!];
    const counting = Uint8Array.from({ length: 96 }, (_, i) => i);
    return {
      doc: `One ${operation} of ${set}. The seeds count up: real ones must be random`,
      commands: [{ OP: KEM_COMMANDS.indexOf(operation), SET: KEM_NAMES.indexOf(set) }],
      ...roundTrip(modelKem(set), counting.subarray(0, 64), counting.subarray(64))[operation],
    };
  }
  const poly = times(N, (i) => i);
  const bytes = (values: readonly number[]): Uint8Array => Uint8Array.from(values.flatMap((x) => [x & 0xff, x >> 8]));
  return {
    doc: 'Loads a polynomial, transforms it and unloads it',
    commands: (['load', 'ntt', 'unload'] satisfies Command[]).map((name) => ({ OP: core.commands.indexOf(name) })),
    input: bytes(poly),
    output: bytes(ntt(poly)),
  };
}

/** Words in reading order, so the first is the highest. */
function constant(name: string, bytes: Uint8Array): string {
  const words = packWords(bytes).map((word) => `32'h${hexDigits(word)}`);
  return `  localparam ${name}_WORDS = ${words.length};
  localparam [32*${name}_WORDS-1:0] ${name} = {
${fill(words.join(', ').split(' '), '    ').join('\n')}
  };`;
}

/** The body of a testbench for the AXI4-Lite top. */
export function axiExample(peripheral: Peripheral): string {
  const { map } = peripheral;
  const { doc, commands, input, output } = demonstration(peripheral);
  const offsets = [map.STATUS, map.COMMAND, map.DATA_IN, map.DATA_OUT].map(({ name, offset }) => `${name} = ${offset}`);
  const masks = ['INPUT', 'OUTPUT', 'BUSY'].map((name) => `${name} = ${numberOf(map.STATUS, { [name]: 1 })}`);
  const [first, ...others] = commands.map((fields) => `    command('h${hexDigits(numberOf(map.COMMAND, fields))});\n`);
  return `  // ${doc}.
  localparam ${offsets.join(', ')};
  localparam ${masks.join(', ')};
${constant('SENT', input)}
${constant('EXPECTED', output)}

  reg [31:0] word;

  task write(input [31:0] address, input [31:0] data);
    begin
      s_axil_awaddr <= address; s_axil_wdata <= data; s_axil_awvalid <= 1; s_axil_wvalid <= 1;
      @(posedge clk);
      while (!s_axil_awready) @(posedge clk);
      s_axil_awvalid <= 0; s_axil_wvalid <= 0;
      while (!s_axil_bvalid) @(posedge clk);
      if (s_axil_bresp !== 0) $fatal(1, "FAIL: a write to %0d was refused", address);
    end
  endtask

  task read(input [31:0] address);
    begin
      s_axil_araddr <= address; s_axil_arvalid <= 1;
      @(posedge clk);
      while (!s_axil_arready) @(posedge clk);
      s_axil_arvalid <= 0;
      while (!s_axil_rvalid) @(posedge clk);
      if (s_axil_rresp !== 0) $fatal(1, "FAIL: a read of %0d was refused", address);
      word = s_axil_rdata;
    end
  endtask

  task wait_until(input [31:0] flag, input is_set);
    begin
      read(STATUS);
      while (|(word & flag) !== is_set) read(STATUS);
    end
  endtask

  task command(input [31:0] fields);
    begin
      wait_until(BUSY, 0);
      write(COMMAND, fields);
    end
  endtask

  initial begin : host
    integer i;
    s_axil_wstrb <= 4'b1111; s_axil_bready <= 1; s_axil_rready <= 1;
    @(posedge clk) rst <= 0;
${first}    for (i = SENT_WORDS - 1; i >= 0; i = i - 1) begin
      wait_until(INPUT, 1);
      write(DATA_IN, SENT[32 * i +: 32]);
    end
${others.join('')}    for (i = EXPECTED_WORDS - 1; i >= 0; i = i - 1) begin
      wait_until(OUTPUT, 1);
      read(DATA_OUT);
      if (word !== EXPECTED[32 * i +: 32]) $fatal(1, "FAIL: word %0d is wrong", EXPECTED_WORDS - 1 - i);
    end
    wait_until(BUSY, 0);
    conclude;
  end
`;
}
