/** The part of an example testbench that sends one packet and checks another. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { times } from '../../src/times.ts';

const LINE_BYTES = 32;

/** Bytes in reading order, so the first is the highest. */
function constant(name: string, bytes: Uint8Array): string {
  const lines = times(Math.ceil(bytes.length / LINE_BYTES), (i) =>
    bytes.subarray(i * LINE_BYTES, (i + 1) * LINE_BYTES),
  );
  return `  localparam ${name}_BYTES = ${bytes.length};
  localparam [8*${name}_BYTES-1:0] ${name} = {
${lines.map((line) => `    ${8 * line.length}'h${bytesToHex(line)}`).join(',\n')}
  };`;
}

export interface Exchange {
  readonly wordBytes: number;
  /** Statements that set the command's fields. */
  readonly command: string;
  readonly input: Uint8Array;
  readonly output: Uint8Array;
  /** Statements for each byte k of a beat, and for after the last beat. */
  readonly eachByte?: string;
  readonly afterwards?: string;
}

export function packetExample({ wordBytes, command, input, output, eachByte = '', afterwards = '' }: Exchange): string {
  return `  localparam WORD_BYTES = ${wordBytes};
${constant('SENT', input)}
${constant('EXPECTED', output)}

  initial begin : sender
    integer i, k;
    @(posedge clk) rst <= 0;
    ${command} cmd_valid <= 1;
    @(posedge clk);
    while (!cmd_ready) @(posedge clk);
    cmd_valid <= 0;
    for (i = 0; i < SENT_BYTES; i = i + WORD_BYTES) begin
      for (k = 0; k < WORD_BYTES; k = k + 1) begin
        if (i + k < SENT_BYTES) in_data[8 * k +: 8] <= SENT[8 * (SENT_BYTES - 1 - i - k) +: 8];${eachByte}
      end
      in_last <= i + WORD_BYTES >= SENT_BYTES;
      in_valid <= 1;
      @(posedge clk);
      while (!in_ready) @(posedge clk);
    end
    in_valid <= 0;
  end

  initial begin : receiver
    integer i, k;
    @(posedge clk) out_ready <= 1;
    for (i = 0; i < EXPECTED_BYTES; i = i + WORD_BYTES) begin
      @(posedge clk);
      while (!out_valid) @(posedge clk);
      for (k = 0; k < WORD_BYTES; k = k + 1)
        if (out_data[8 * k +: 8] !== EXPECTED[8 * (EXPECTED_BYTES - 1 - i - k) +: 8])
          $fatal(1, "FAIL: byte %0d is wrong", i + k);
    end${afterwards}
    conclude;
  end
`;
}
