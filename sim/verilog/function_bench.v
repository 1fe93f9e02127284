// Drives a block that computes a function in a fixed pipeline.
//
// Script:  0                  end
//          1                  a new case
//          2 COUNT OPERANDS   COUNT valid cycles; the packed operands count up from OPERANDS
//          3 COUNT            idle cycles
//          4 COUNT            cycles of reset
module bench (input wire clk);
  `include "settings.vh"
  `include "common.vh"

  reg rst = 1, in_valid = 0;
  reg [OPERAND_BITS-1:0] operands = 0, first;
  wire out_valid;
  wire [RESULT_BITS-1:0] results;
  `include "core.vh"

  reg [LATENCY-1:0] due = 0;
  reg was_reset = 0;
  integer remaining = 0;

  always @(posedge clk) begin
    cycle = cycle + 1;
    if (was_reset) begin
      if (`UNKNOWN(out_valid)) fault("out_valid is X");
      else if (out_valid != due[LATENCY-1]) fault("out_valid does not keep the documented latency");
      else if (out_valid && `UNKNOWN(results)) fault("a valid result is X");
      else if (out_valid) $fdisplay(log, "%h", results);
    end
    was_reset = was_reset || rst;
    due <= rst ? 0 : {due, in_valid};

    if (remaining > 0) operands <= operands + 1;
    while (remaining == 0 && !stopped) begin
      read_kind;
      if (kind == 0) stop;
      else if (kind == 1) begin
        $fdisplay(log, "case");
        cycle = 0;
      end else begin
        fields = $fscanf(script, "%d", remaining);
        if (kind == 2) fields = $fscanf(script, "%h", first);
        operands <= kind == 2 ? first : `IDLE;
        in_valid <= kind == 2;
        rst <= kind == 4;
      end
    end
    remaining = remaining - 1;
  end
endmodule
