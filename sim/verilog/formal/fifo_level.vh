// A FIFO gives as many words as it took, and keeps the stream's rule.
localparam DEPTH = 1 << $bits(head);
wire f_in = in_valid && in_ready, f_out = out_valid && out_ready;
reg [$bits(level)-1:0] f_held;
reg f_kept_waiting;
always @(posedge clk) begin
  f_held <= rst ? 0 : f_held + f_in - f_out;
  f_kept_waiting <= !rst && f_held != 0 && !out_valid;
end

wire assert_level_is_right = level == f_held;
wire assert_no_overflow = f_held <= DEPTH;
wire assert_no_word_from_nothing = !out_valid || f_held != 0;
wire assert_word_is_offered_in_time = out_valid || !f_kept_waiting;
wire assert_word_is_held;
stream_rule #($bits(out_data)) f_rule (clk, rst, out_valid, out_ready, out_data, assert_word_is_held);

// For the induction.
wire [$bits(head)-1:0] f_stored = tail - head;
wire assert_pointers_match_level = level == f_stored + out_valid && (out_valid || level <= 1);
