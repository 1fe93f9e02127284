// What the benches with commands and streams share. A bench sets BEAT_BITS, QUEUED_BITS, QUEUE and PATIENCE, and
// defines the tasks log_ports, play_own and drive_own.
//
// Script:  0                      end
//          1                      a new case
//          2 COMMAND              offer a command, in the cycle after the one before it was taken
//          3 COUNT                idle cycles
//          4 COUNT                cycles of reset, which drop all that is under way
//          5                      wait for the done of every command
//          6 IN OUT SEED          how often each stream stalls, in percent
//          9                      reset, unless an earlier case has left the core idle
//          10                     wait for the done of every command, and then for cmd_ready
//          11                     remember how long the last command took
//          12 PER_MILLE COUNT     idle for that share of the remembered time, and COUNT cycles more or less
//          13                     one cycle of abort, which drops the input that is queued

reg rst = 1, abort = 0, cmd_valid = 0, in_valid = 0, out_ready = 0;
reg [31:0] command = 0, next_command;
reg [QUEUED_BITS-1:0] offered = 0;
wire cmd_ready, done, in_ready, out_valid, out_last;
wire [BEAT_BITS-1:0] out_data;

reg [QUEUED_BITS-1:0] queue [0:QUEUE-1];
reg [BEAT_BITS:0] stalled_beat;
reg [31:0] noise = 1;
reg was_reset = 0, was_stalled = 0, was_aborted = 0, offering = 0, draining = 0, settling = 0, stall;
integer head = 0, tail = 0, outstanding = 0, remaining = 0, waited = 0, in_stalls = 0, out_stalls = 0;
integer taken_at = 0, duration = 0, remembered = 0, per_mille;

// Sets `stall`, that often.
task draw_stall(input integer percent);
  begin
    noise = noise ^ (noise << 13);
    noise = noise ^ (noise >> 17);
    noise = noise ^ (noise << 5);
    stall = noise[31:8] % 100 < percent;
  end
endtask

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
    else if (was_stalled && !was_aborted && {out_valid, out_last, out_data} != {1'b1, stalled_beat})
      fault("the output stream changed a beat before it was taken");
    else if (done && outstanding == 0) fault("done came without a command");
    else if (waited > PATIENCE) fault("timeout: the core hangs");
    else log_ports;
    was_aborted = (was_aborted || abort) && outstanding > done;
    if (done) duration = cycle - taken_at;
    if (cmd_valid && cmd_ready) taken_at = cycle;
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
      6: fields = $fscanf(script, "%d %d %d", in_stalls, out_stalls, noise);
      10: settling = 1;
      11: remembered = duration;
      12: begin
        fields = $fscanf(script, "%d %d", per_mille, remaining);
        remaining = remaining + remembered * per_mille / 1000;
      end
      13: remaining = 1;
      default: play_own;
    endcase
  end
endtask

always @(posedge clk) begin
  cycle = cycle + 1;
  if (rst) begin
    $fdisplay(log, "reset");
    {was_reset, was_stalled, was_aborted} = 3'b100;
    head = tail;
    outstanding = 0;
    waited = 0;
  end else if (was_reset) begin
    watch;
    if (cmd_ready) offering = 0;
    if (in_valid && in_ready) head = head + 1;
    if (abort) head = tail;
    if (cmd_ready && outstanding == 0) settling = 0;
  end

  if (remaining > 0) remaining = remaining - 1;
  draining = draining && outstanding > 0;
  while (!offering && !draining && !settling && remaining <= 0 && !stopped) play;
  rst <= kind == 4;
  abort <= kind == 13;
  cmd_valid <= offering;
  command <= offering ? next_command : `IDLE;

  draw_stall(out_stalls);
  out_ready <= !stall;
  draw_stall(in_stalls);
  if (kind == 4 || abort || !in_valid || in_ready) begin
    in_valid <= 0;
    offered <= `IDLE;
    if (kind != 4 && head != tail && !stall) begin
      in_valid <= 1;
      offered <= queue[head % QUEUE];
    end
  end
  drive_own;
end
