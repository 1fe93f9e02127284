// The clock for Icarus. Under Verilator, main.cpp gives it.
module clock;
  reg clk = 0;
  always #5 clk = ~clk;
  bench bench (.clk(clk));
endmodule
