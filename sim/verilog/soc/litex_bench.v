// Clocks a SoC that LiteX has built.
module bench (input wire clk);
  litex soc (.clk(clk));
endmodule
