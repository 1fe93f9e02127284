// A board's FPGA, seen from its UART pins. uart_main.cpp is the other end of the wires.
module bench (input wire clk, input wire uart_rx, output wire uart_tx);
  `include "settings.vh"
  `TOP board (.oscillator(clk), .uart_rx(uart_rx), .uart_tx(uart_tx));
endmodule

// The PLLs do not multiply here: the bench's clock stands for their output. They lock after a while.
module pll_model (input wire reference, output wire clock, output wire locked);
  reg [6:0] age = 0;
  always @(posedge reference) if (!locked) age <= age + 1;
  assign {clock, locked} = {reference, age[6]};
endmodule

module SB_PLL40_PAD (
  input wire PACKAGEPIN, RESETB, BYPASS, EXTFEEDBACK, LATCHINPUTVALUE, SDI, SCLK, input wire [7:0] DYNAMICDELAY,
  output wire PLLOUTGLOBAL, PLLOUTCORE, LOCK, SDO
);
  parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0;
  parameter DELAY_ADJUSTMENT_MODE_FEEDBACK = "", DELAY_ADJUSTMENT_MODE_RELATIVE = "", PLLOUT_SELECT = "";
  parameter SHIFTREG_DIV_MODE = 0, FDA_FEEDBACK = 0, FDA_RELATIVE = 0, ENABLE_ICEGATE = 0, TEST_MODE = 0;
  wire locked;
  pll_model pll (PACKAGEPIN, PLLOUTGLOBAL, locked);
  assign PLLOUTCORE = PLLOUTGLOBAL;
  assign LOCK = locked && RESETB && !BYPASS;
endmodule

module SB_PLL40_CORE (input wire REFERENCECLK, RESETB, BYPASS, output wire PLLOUTGLOBAL, LOCK);
  parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0;
  SB_PLL40_PAD pll (.PACKAGEPIN(REFERENCECLK), .RESETB(RESETB), .BYPASS(BYPASS), .PLLOUTGLOBAL(PLLOUTGLOBAL), .LOCK(LOCK));
endmodule

module EHXPLLL (
  input wire CLKI, CLKFB, RST, STDBY, PHASESEL0, PHASESEL1, PHASEDIR, PHASESTEP, PHASELOADREG, PLLWAKESYNC, ENCLKOP,
  output wire CLKOP, LOCK
);
  parameter FEEDBK_PATH = "", CLKI_DIV = 1, CLKFB_DIV = 1, CLKOP_DIV = 1, CLKOP_CPHASE = 0, CLKOP_ENABLE = "";
  wire locked;
  pll_model pll (CLKI, CLKOP, locked);
  assign LOCK = locked && !RST && !STDBY;
endmodule
