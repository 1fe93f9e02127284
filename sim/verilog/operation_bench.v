// Runs one operation on an ML-KEM core, at full speed. It uses no files, so that no secret reaches a disk.
//
// Standard input:   OP SET COUNT BEAT...
// Standard output:  "beat DATA" for each beat, then "done STATUS CYCLES"
module bench (input wire clk);
  `include "settings.vh"
  localparam STDIN = 32'h8000_0000, MAX_CYCLES = 10_000_000;

  reg [BEAT_BITS-1:0] beats [0:MAX_BEATS], beat;
  reg [1:0] op, set;
  integer count, i, fields;
  initial begin
    fields = $fscanf(STDIN, "%d %d %d", op, set, count);
    for (i = 0; i < count; i = i + 1) begin
      fields = $fscanf(STDIN, "%h", beat);
      beats[i] = beat;
    end
  end

  integer cycle = 0, sent = 0, first = 0, cycles = 0;
  reg commanded = 0;
  wire rst = cycle < 2, cmd_valid = !rst && !commanded, in_valid = !rst && sent < count;
  wire cmd_ready, in_ready, out_valid, out_last, done;
  wire [2:0] status;
  wire [BEAT_BITS-1:0] out_data;
  `CORE core (
    .clk(clk), .rst(rst), .cmd_valid(cmd_valid), .cmd_ready(cmd_ready), .cmd_op(op), .cmd_set(set),
    .in_valid(in_valid), .in_ready(in_ready), .in_data(beats[sent]), .in_last(sent == count - 1),
    .out_valid(out_valid), .out_ready(1'b1), .out_data(out_data), .out_last(out_last), .done(done), .status(status)
  );

  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (cmd_valid && cmd_ready) commanded <= 1;
    if (in_valid && in_ready) begin
      if (sent == 0) first <= cycle;
      sent <= sent + 1;
    end
    if (!rst && out_valid) begin
      $display("beat %h", out_data);
      cycles <= cycle - first + 1;
    end
    if (!rst && done) $display("done %0d %0d", status, cycles);
    if (!rst && done || cycle == MAX_CYCLES) $finish;
  end
endmodule
