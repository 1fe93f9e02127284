// AXI4-Stream's rule: a beat that was offered and not taken is offered again, unchanged.
module stream_rule #(parameter WIDTH = 1) (
  input wire clk, rst, valid, ready,
  input wire [WIDTH-1:0] data,
  output wire kept
);
  reg stalled;
  reg [WIDTH-1:0] offered;
  always @(posedge clk) {stalled, offered} <= {valid && !ready && !rst, data};
  assign kept = rst || !stalled || (valid && data == offered);
endmodule
