// The random and sideload streams of a core with key slots. For other cores, core.vh ties them off.
//
// Script:  14 COUNT WORD...       queue words on the random stream; done and reset drop what is left
//          15 RANDOM SIDELOAD     how often each stream stalls, in percent
// Log:     drawn (a random word), sideload CYCLE DATA LAST
localparam RANDOM_QUEUE = 256;

reg random_valid = 0, sideload_ready = 0;
reg [BEAT_BITS-1:0] random_data = 0;
wire random_ready, sideload_valid, sideload_last;
wire [BEAT_BITS-1:0] sideload_data;

reg [BEAT_BITS-1:0] random_words [0:RANDOM_QUEUE-1], random_word;
reg [BEAT_BITS:0] stalled_sideload;
reg sideload_was_stalled = 0;
integer next_word = 0, word_count = 0, random_stalls = 0, sideload_stalls = 0;

task log_key_ports;
  if (`UNKNOWN({random_ready, sideload_valid, sideload_last, sideload_data})) fault("a random or sideload output is X");
  else if (!sideload_valid && sideload_data != 0) fault("sideload_data is not zero while sideload_valid is low");
  else if (sideload_valid && outstanding == 0) fault("sideload_valid is high without a command");
  else if (sideload_was_stalled && !was_aborted && {sideload_valid, sideload_last, sideload_data} != {1'b1, stalled_sideload})
    fault("the sideload stream changed a beat before it was taken");
  else begin
    if (sideload_valid && sideload_ready) $fdisplay(log, "sideload %0d %h %b", cycle, sideload_data, sideload_last);
    if (random_valid && random_ready) begin
      $fdisplay(log, "drawn");
      next_word = next_word + 1;
    end
    if (done) word_count = 0;
  end
endtask

task play_key_ports;
  if (kind == 15) fields = $fscanf(script, "%d %d", random_stalls, sideload_stalls);
  else begin
    fields = $fscanf(script, "%d", word_count);
    for (next_word = 0; next_word < word_count; next_word = next_word + 1) begin
      fields = $fscanf(script, "%h", random_word);
      random_words[next_word] = random_word;
    end
    next_word = 0;
  end
endtask

task drive_key_ports;
  begin
    sideload_was_stalled = !rst && sideload_valid && !sideload_ready;
    stalled_sideload = {sideload_last, sideload_data};
    draw_stall(sideload_stalls);
    sideload_ready <= !stall;
    if (kind == 4) word_count = 0;
    draw_stall(random_stalls);
    if (kind == 4 || done || !random_valid || random_ready) begin
      random_valid <= 0;
      random_data <= `IDLE;
      if (next_word < word_count && !stall) begin
        random_valid <= 1;
        random_data <= random_words[next_word];
      end
    end
  end
endtask
