// Drives a core that takes a command and a packet, and answers with a packet. See streams.vh and key_ports.vh.
//
// Script:  7 COUNT KEEP BEAT...   queue one packet on the input stream; KEEP is for its last beat
//          8                      log every register and RAM word
// Log:     command CYCLE, first CYCLE (of an input packet), beat CYCLE DATA LAST, done CYCLE STATUS, abort CYCLE, reset,
//          ready CYCLE FILLED LOCKED SINGLE_USE (the first cmd_ready after a done or a reset), snapshot, state NAME VALUE
module bench (input wire clk);
  `include "settings.vh"
  `include "common.vh"
  localparam KEEP_BITS = BEAT_BITS / 8, QUEUED_BITS = 2 + KEEP_BITS + BEAT_BITS;
  `include "streams.vh"
  `include "key_ports.vh"

  wire in_first, in_last;
  wire [KEEP_BITS-1:0] in_keep;
  wire [BEAT_BITS-1:0] in_data;
  wire [STATUS_BITS-1:0] status;
  wire [SLOT_FLAGS-1:0] slot_filled, slot_locked, slot_single_use;
  assign {in_first, in_last, in_keep, in_data} = offered;
  reg [BEAT_BITS-1:0] beat;
  reg [KEEP_BITS-1:0] keep;
  reg awaiting_ready = 1;
  integer i, count;
  `include "core.vh"

  task log_ports;
    if (`UNKNOWN({status, slot_filled, slot_locked, slot_single_use})) fault("status or a slot's flag is X");
    else if (!out_valid && out_data != 0) fault("out_data is not zero while out_valid is low");
    else if (out_valid && outstanding == 0) fault("out_valid is high without a command");
    else begin
      log_key_ports;
      if (out_valid && out_ready) $fdisplay(log, "beat %0d %h %b", cycle, out_data, out_last);
      if (abort) $fdisplay(log, "abort %0d", cycle);
      if (done) $fdisplay(log, "done %0d %0d", cycle, status);
      if ((awaiting_ready || done) && cmd_ready)
        $fdisplay(log, "ready %0d %0d %0d %0d", cycle, slot_filled, slot_locked, slot_single_use);
      awaiting_ready = (awaiting_ready || done) && !cmd_ready;
      if (cmd_valid && cmd_ready) $fdisplay(log, "command %0d", cycle);
      if (in_valid && in_ready && in_first) $fdisplay(log, "first %0d", cycle);
    end
  endtask

  task play_own;
    if (kind == 8) begin
      $fdisplay(log, "snapshot");
      log_state;
    end else if (kind == 7) begin
      fields = $fscanf(script, "%d %d", count, keep);
      for (i = 0; i < count; i = i + 1) begin
        fields = $fscanf(script, "%h", beat);
        enqueue({i == 0, i == count - 1, keep, beat});
      end
    end else play_key_ports;
  endtask

  task drive_own;
    begin
      if (rst) awaiting_ready = 1;
      drive_key_ports;
    end
  endtask
endmodule
