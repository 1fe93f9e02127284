// Drives the polynomial engine, and watches its ports for broken rules. See streams.vh.
//
// Script:  7 BEAT...   queue one polynomial on the input stream
// Log:     command CYCLE, done CYCLE, beat DATA LAST, reset
module bench (input wire clk);
  `include "settings.vh"
  `include "common.vh"
  localparam PATIENCE = 20000, QUEUE = 4 * BEATS, QUEUED_BITS = BEAT_BITS;
  `include "streams.vh"
  `include "core.vh"

  task log_ports;
    begin
      if (out_valid && out_ready) $fdisplay(log, "beat %h %b", out_data, out_last);
      if (done) $fdisplay(log, "done %0d", cycle);
      if (cmd_valid && cmd_ready) $fdisplay(log, "command %0d", cycle);
    end
  endtask

  reg [BEAT_BITS-1:0] beat;
  integer i;

  task play_own;
    for (i = 0; i < BEATS; i = i + 1) begin
      fields = $fscanf(script, "%h", beat);
      enqueue(beat);
    end
  endtask

  task drive_own;
    ;
  endtask
endmodule
