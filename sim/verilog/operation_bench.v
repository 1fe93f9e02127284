// Runs commands on an ML-KEM core, at full speed, until its input ends. It uses no files, so no secret reaches a disk.
//
// Standard input:   OP SET SLOT COUNT BEAT... for each command
// Standard output:  "beat DATA" for each beat, then "done STATUS CYCLES"
module bench (input wire clk);
  `include "settings.vh"
  localparam STDIN = 32'h8000_0000, STDOUT = 32'h8000_0001, MAX_CYCLES = 10_000_000;

  reg [BEAT_BITS-1:0] beats [0:MAX_BEATS], beat;
  integer op = 0, set = 0, slot = 0, count = 0, i, fields;
  integer cycle = 0, sent = 0, first = 0, cycles = 0;
  reg [1:0] age = 0;
  reg busy = 0, cmd_valid = 0;
  wire rst = age < 2, in_valid = busy && sent < count;
  wire cmd_ready, in_ready, out_valid, out_last, done;
  wire [STATUS_BITS-1:0] status;
  wire [BEAT_BITS-1:0] out_data;
  `CORE core (
`ifdef SLOT_BITS
    .cmd_slot(slot[`SLOT_BITS-1:0]), .cmd_single_use(1'b1), .cmd_check(1'b0), .cmd_sideload(1'b0), .abort(1'b0),
    .random_valid(1'b0), .random_ready(), .random_data({BEAT_BITS{1'b0}}),
    .sideload_valid(), .sideload_ready(1'b0), .sideload_data(), .sideload_last(),
    .slot_filled(), .slot_locked(), .slot_single_use(),
`endif
    .clk(clk), .rst(rst), .cmd_valid(cmd_valid), .cmd_ready(cmd_ready), .cmd_op(op[OP_BITS-1:0]), .cmd_set(set[1:0]),
    .in_valid(in_valid), .in_ready(in_ready), .in_data(beats[sent]), .in_last(sent == count - 1),
    .out_valid(out_valid), .out_ready(1'b1), .out_data(out_data), .out_last(out_last), .done(done), .status(status)
  );

  // The core reads what this reads only while cmd_valid or in_valid is high, which is from the next cycle on.
  task read_command;
    begin
      fields = $fscanf(STDIN, "%d %d %d %d", op, set, slot, count);
      if (fields != 4) $finish;
      else for (i = 0; i < count; i = i + 1) begin
        fields = $fscanf(STDIN, "%h", beat);
        beats[i] = beat;
      end
    end
  endtask

  always @(posedge clk) begin
    if (rst) age <= age + 1;
    else if (!busy) begin
      read_command;
      {busy, cmd_valid} <= 2'b11;
      {cycle, sent, first, cycles} <= 0;
    end else begin
      cycle <= cycle + 1;
      if (cmd_ready) cmd_valid <= 0;
      if (in_valid && in_ready) begin
        if (sent == 0) first <= cycle;
        sent <= sent + 1;
      end
      if (out_valid) begin
        $display("beat %h", out_data);
        cycles <= cycle - first + 1;
      end
      if (done) begin
        $display("done %0d %0d", status, cycles);
        $fflush(STDOUT);
        busy <= 0;
      end
      if (cycle == MAX_CYCLES) $finish;
    end
  end
endmodule
