// Drives a core that takes a command and a packet, and answers with a packet. See streams.vh.
//
// Script:  7 COUNT KEEP BEAT...   queue one packet on the input stream; KEEP is for its last beat
//          8                      log every register and RAM word
// Log:     first CYCLE (of an input packet), beat CYCLE DATA LAST, done STATUS, state NAME VALUE, reset
module bench (input wire clk);
  `include "settings.vh"
  `include "common.vh"
  localparam KEEP_BITS = BEAT_BITS / 8, QUEUED_BITS = 2 + KEEP_BITS + BEAT_BITS;
  `include "streams.vh"

  wire in_first, in_last;
  wire [KEEP_BITS-1:0] in_keep;
  wire [BEAT_BITS-1:0] in_data;
  wire [2:0] status;
  assign {in_first, in_last, in_keep, in_data} = offered;
  reg [BEAT_BITS-1:0] beat;
  reg [KEEP_BITS-1:0] keep;
  integer i, count;
  `include "core.vh"

  task log_ports;
    if (`UNKNOWN(status)) fault("status is X");
    else if (!out_valid && out_data != 0) fault("out_data is not zero while out_valid is low");
    else begin
      if (out_valid && out_ready) $fdisplay(log, "beat %0d %h %b", cycle, out_data, out_last);
      if (done) $fdisplay(log, "done %0d", status);
      if (in_valid && in_ready && in_first) $fdisplay(log, "first %0d", cycle);
    end
  endtask

  task play_own;
    if (kind == 8) log_state;
    else begin
      fields = $fscanf(script, "%d %d", count, keep);
      for (i = 0; i < count; i = i + 1) begin
        fields = $fscanf(script, "%h", beat);
        enqueue({i == 0, i == count - 1, keep, beat});
      end
    end
  endtask
endmodule
