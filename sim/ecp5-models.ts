/**
 * Yosys's library has only empty shells for the ECP5's multiplier and block RAM. These models are ours. They cover the
 * modes that kemforge and Yosys's own mapping use, and stop the simulation on any other.
 */
import { times } from '../src/times.ts';

/** A bus that the cell spells out pin by pin, highest first. */
function pins(name: string, width: number): string {
  return times(width, (i) => `${name}${width - 1 - i}`).join(', ');
}

const MULTIPLIER = `module MULT18X18D (
  input CLK0, CE0, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
  input ${pins('A', 18)}, ${pins('B', 18)}, ${pins('C', 18)},
  output ${pins('P', 36)}
);
  parameter REG_INPUTA_CLK = "NONE", REG_INPUTB_CLK = "NONE", REG_OUTPUT_CLK = "NONE";
  wire [35:0] a = {{18{SIGNEDA & A17}}, ${pins('A', 18)}};
  wire [35:0] b = {{18{SIGNEDB & B17}}, ${pins('B', 18)}};
  reg [35:0] a_held = 0, b_held = 0, p_held = 0;
  wire [35:0] p = (REG_INPUTA_CLK == "CLK0" ? a_held : a) * (REG_INPUTB_CLK == "CLK0" ? b_held : b);
  always @(posedge CLK0)
    if (SOURCEA || SOURCEB) $fatal(1, "MULT18X18D: the shift inputs are not modelled");
    else if (RST0) {a_held, b_held, p_held} <= 0;
    else if (CE0) {a_held, b_held, p_held} <= {a, b, p};
  assign {${pins('P', 36)}} = REG_OUTPUT_CLK == "CLK0" ? p_held : p;
endmodule
`;

const INITIAL_VALUES = times(64, (i) => `INITVAL_${i.toString(16).toUpperCase().padStart(2, '0')}`);

/** Port A writes or reads. Port B only reads, and at the same width. */
const RAM = `module DP16KD (
  input CLKA, CEA, OCEA, WEA, RSTA, CLKB, CEB, OCEB, WEB, RSTB, ${pins('CSA', 3)}, ${pins('CSB', 3)},
  input ${pins('ADA', 14)}, ${pins('ADB', 14)}, ${pins('DIA', 18)}, ${pins('DIB', 18)},
  output ${pins('DOA', 18)}, ${pins('DOB', 18)}
);
  parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = "NOREG", REGMODE_B = "NOREG";
  parameter WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", CSDECODE_A = "0b000", CSDECODE_B = "0b000";
  parameter RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC", CLKAMUX = "CLKA", CLKBMUX = "CLKB", GSR = "ENABLED";
  parameter [319:0] ${INITIAL_VALUES.map((name) => `${name} = 0`).join(', ')};
  localparam WIDTH = DATA_WIDTH_A, LOW_BITS = WIDTH == 36 ? 5 : WIDTH == 18 ? 4 : WIDTH == 9 ? 3 : WIDTH / 2;

  reg [WIDTH-1:0] words [0:(16384 >> LOW_BITS) - 1];
  // The initial values are rows of 20 bits, of which 18 count. Words narrower than 9 bits skip every ninth.
  reg [64*320-1:0] rows;
  integer i, k, at;
  initial begin
    rows = {${INITIAL_VALUES.toReversed().join(', ')}};
    for (i = 0; i < 16384 >> LOW_BITS; i = i + 1) words[i] = 0;
    if (rows != 0)
      for (i = 0; i < 16384 >> LOW_BITS; i = i + 1)
        for (k = 0; k < WIDTH; k = k + 1) begin
          at = i * WIDTH + k;
          if (WIDTH < 9) at = at + at / 8;
          words[i][k] = rows[at / 18 * 20 + at % 18];
        end
  end

  wire [13:0] a_address = {${pins('ADA', 14)}}, b_address = {${pins('ADB', 14)}};
  wire [35:0] data = {${pins('DIB', 18)}, ${pins('DIA', 18)}};
  wire [35:0] mask = WIDTH < 18 ? ~36'd0 : {{9{ADA3}}, {9{ADA2}}, {9{ADA1}}, {9{ADA0}}};
  wire [35:0] old = words[a_address >> LOW_BITS], written = data & mask | old & ~mask;
  // Yosys reads a ROM or a single-port RAM on port A. At 36 bits, that port only writes.
  reg [17:0] a_word = 0, a_held = 0;
  always @(posedge CLKA) begin
    if (RSTA) $fatal(1, "DP16KD: this mode is not modelled");
    if (CEA && {${pins('CSA', 3)}} == 0) begin
      if (WEA) words[a_address >> LOW_BITS] <= written;
      if (!WEA || WRITEMODE_A == "READBEFOREWRITE") a_word <= old;
      else if (WRITEMODE_A == "WRITETHROUGH") a_word <= written;
    end
    if (OCEA) a_held <= a_word;
  end

  reg [35:0] word = 0, held = 0;
  always @(posedge CLKB) begin
    if (WEB || RSTB || DATA_WIDTH_B != WIDTH || REGMODE_A != REGMODE_B) $fatal(1, "DP16KD: this mode is not modelled");
    if (CEB && {${pins('CSB', 3)}} == 0) word <= words[b_address >> LOW_BITS];
    if (OCEB) held <= word;
  end
  wire [35:0] out = REGMODE_B == "OUTREG" ? held : word;
  assign {${pins('DOB', 18)}, ${pins('DOA', 18)}} = WIDTH == 36 ? out : {out[17:0], REGMODE_A == "OUTREG" ? a_held : a_word};
endmodule
`;

export const ECP5_MODELS = `${MULTIPLIER}\n${RAM}`;
