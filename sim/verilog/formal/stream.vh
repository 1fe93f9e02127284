// A core's output stream, whatever its other ports do.
wire assert_beat_is_held;
stream_rule #($bits(out_data) + 1) f_out (clk, rst, out_valid, out_ready, {out_last, out_data}, assert_beat_is_held);

reg f_was_reset, f_never_ready, f_offered_first;
always @(posedge clk) begin
  f_was_reset <= rst;
  f_never_ready <= rst || (f_never_ready && !out_ready);
  f_offered_first <= !rst && f_never_ready && out_valid && !out_ready;
end
wire assert_quiet_after_reset = !(f_was_reset && out_valid);
wire cover_valid_does_not_wait_for_ready = f_offered_first && out_valid && out_ready && !rst;
