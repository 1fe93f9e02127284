// What the benches with commands and streams share. A bench sets BEAT_BITS, QUEUED_BITS, QUEUE and PATIENCE, and
// defines the tasks log_ports and play_own.
//
// Script:  0                      end
//          1                      a new case
//          2 COMMAND              offer a command, in the cycle after the one before it was taken
//          3 COUNT                idle cycles
//          4 COUNT                cycles of reset, which drop all that is under way
//          5                      wait for the done of every command
//          6 IN OUT SEED          how often each stream stalls, in percent
//          9                      reset, unless an earlier case has left the core idle

reg rst = 1, cmd_valid = 0, in_valid = 0, out_ready = 0;
reg [31:0] command = 0, next_command;
reg [QUEUED_BITS-1:0] offered = 0;
wire cmd_ready, done, in_ready, out_valid, out_last;
wire [BEAT_BITS-1:0] out_data;

reg [QUEUED_BITS-1:0] queue [0:QUEUE-1];
reg [BEAT_BITS:0] stalled_beat;
reg [31:0] random = 1;
reg was_reset = 0, was_stalled = 0, offering = 0, draining = 0;
integer head = 0, tail = 0, outstanding = 0, remaining = 0, waited = 0, in_stalls = 0, out_stalls = 0;

task enqueue(input [QUEUED_BITS-1:0] entry);
  begin
    queue[tail % QUEUE] = entry;
    tail = tail + 1;
  end
endtask

task watch;
  begin
    if (`UNKNOWN({cmd_ready, done, in_ready, out_valid})) fault("cmd_ready, done, in_ready or out_valid is X");
    else if (`UNKNOWN({out_data, out_last})) fault("out_data or out_last is X");
    else if (was_stalled && {out_valid, out_last, out_data} != {1'b1, stalled_beat})
      fault("the output stream changed a beat before it was taken");
    else if (done && outstanding == 0) fault("done came without a command");
    else if (waited > PATIENCE) fault("timeout: the core hangs");
    else log_ports;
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
      0: stop;
      1: begin
        $fdisplay(log, "case");
        cycle = 0;
      end
      2: begin
        fields = $fscanf(script, "%d", next_command);
        offering = 1;
      end
      3, 4: fields = $fscanf(script, "%d", remaining);
      9: if (!was_reset) begin
        kind = 4;
        remaining = 1;
      end
      5: draining = outstanding > 0;
      6: fields = $fscanf(script, "%d %d %d", in_stalls, out_stalls, random);
      default: play_own;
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
  command <= offering ? next_command : `IDLE;

  random = random ^ (random << 13);
  random = random ^ (random >> 17);
  random = random ^ (random << 5);
  out_ready <= random[31:16] % 100 >= out_stalls;
  if (kind == 4 || !in_valid || in_ready) begin
    in_valid <= 0;
    offered <= `IDLE;
    if (kind != 4 && head != tail && random[15:0] % 100 >= in_stalls) begin
      in_valid <= 1;
      offered <= queue[head % QUEUE];
    end
  end
end
