// Drives the polynomial engine, and watches its ports for broken rules.
//
// Script:  0                      end
//          1                      a new case
//          2 OP DST A B           offer a command, in the cycle after the one before it was taken
//          3 COUNT                idle cycles
//          4 COUNT                cycles of reset, which drop all that is under way
//          5                      wait for the done of every command
//          6 IN OUT SEED          how often each stream stalls, in percent
//          7 BEAT...              queue one polynomial on the input stream
// Log:     command CYCLE, done CYCLE, beat DATA LAST, reset
module bench (input wire clk);
  `include "settings.vh"
  `include "common.vh"

  localparam PATIENCE = 20000;
  localparam QUEUE = 4 * BEATS;

  reg rst = 1, cmd_valid = 0, in_valid = 0, out_ready = 0;
  reg [2:0] cmd_op = 0;
  reg [SLOT_BITS-1:0] cmd_dst = 0, cmd_a = 0, cmd_b = 0;
  reg [BEAT_BITS-1:0] in_data = 0;
  wire cmd_ready, done, in_ready, out_valid, out_last;
  wire [BEAT_BITS-1:0] out_data;
  `include "core.vh"

  reg [BEAT_BITS-1:0] queue [0:QUEUE-1];
  reg [BEAT_BITS-1:0] beat;
  reg [BEAT_BITS:0] stalled_beat;
  reg [31:0] random = 1;
  reg was_reset = 0, was_stalled = 0, offering = 0, draining = 0;
  integer head = 0, tail = 0, outstanding = 0, remaining = 0, waited = 0, in_stalls = 0, out_stalls = 0;
  integer op, dst, a, b, i;

  task watch;
    begin
      if (`UNKNOWN({cmd_ready, done, in_ready, out_valid})) fault("cmd_ready, done, in_ready or out_valid is X");
      else if (`UNKNOWN({out_data, out_last})) fault("out_data or out_last is X");
      else if (was_stalled && {out_valid, out_last, out_data} != {1'b1, stalled_beat})
        fault("the output stream changed a beat before it was taken");
      else if (done && outstanding == 0) fault("done came without a command");
      else if (waited > PATIENCE) fault("timeout: the engine hangs");
      else begin
        if (out_valid && out_ready) $fdisplay(log, "beat %h %b", out_data, out_last);
        if (done) $fdisplay(log, "done %0d", cycle);
        if (cmd_valid && cmd_ready) $fdisplay(log, "command %0d", cycle);
      end
      outstanding = outstanding + (cmd_valid && cmd_ready) - done;
      waited = done ? 0 : waited + 1;
      was_stalled = out_valid && !out_ready;
      stalled_beat = {out_last, out_data};
    end
  endtask

  task play;
    begin
      read_kind;
      case (kind)
        1: begin
          $fdisplay(log, "case");
          cycle = 0;
        end
        2: begin
          fields = $fscanf(script, "%d %d %d %d", op, dst, a, b);
          offering = 1;
        end
        3, 4: fields = $fscanf(script, "%d", remaining);
        5: draining = outstanding > 0;
        6: fields = $fscanf(script, "%d %d %d", in_stalls, out_stalls, random);
        7: for (i = 0; i < BEATS; i = i + 1) begin
          fields = $fscanf(script, "%h", beat);
          queue[tail % QUEUE] = beat;
          tail = tail + 1;
        end
        default: stop;
      endcase
    end
  endtask

  always @(posedge clk) begin
    cycle = cycle + 1;
    if (rst) begin
      $fdisplay(log, "reset");
      {was_reset, was_stalled} = 2'b10;
      head = tail;
      outstanding = 0;
      waited = 0;
    end else if (was_reset) begin
      watch;
      if (cmd_ready) offering = 0;
      if (in_valid && in_ready) head = head + 1;
    end

    if (remaining > 0) remaining = remaining - 1;
    draining = draining && outstanding > 0;
    while (!offering && !draining && remaining == 0 && !stopped) play;
    rst <= kind == 4;
    cmd_valid <= offering;
    cmd_op <= offering ? op : `IDLE;
    cmd_dst <= offering ? dst : `IDLE;
    cmd_a <= offering ? a : `IDLE;
    cmd_b <= offering ? b : `IDLE;

    random = random ^ (random << 13);
    random = random ^ (random >> 17);
    random = random ^ (random << 5);
    out_ready <= random[31:16] % 100 >= out_stalls;
    if (kind == 4 || !in_valid || in_ready) begin
      in_valid <= 0;
      in_data <= `IDLE;
      if (kind != 4 && head != tail && random[15:0] % 100 >= in_stalls) begin
        in_valid <= 1;
        in_data <= queue[head % QUEUE];
      end
    end
  end
endmodule
