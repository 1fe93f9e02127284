// A cancelled command never reaches the core afterwards, gives no more output, and reports the reason.
reg f_was_cancelled;
reg [$bits(reason)-1:0] f_reason;
always @(posedge clk) begin
  f_was_cancelled <= !rst && !start && (f_was_cancelled || cancels);
  if (cancels) f_reason <= reason;
end

wire assert_cancelled_command_is_over = !f_was_cancelled || !(cmd_valid || running || has_output || wants_input);
wire assert_reason_is_reported = !f_was_cancelled || result == f_reason;
wire cover_cancelled_command_ends = f_was_cancelled && f_had_input && finished;

// For the induction.
wire assert_flush_follows_a_cancel =
  (!cancelled || (flushing && !flushed)) && f_was_cancelled >= (flushing && !zeroizing) &&
  !(f_was_cancelled && (zeroizing || expecting || (!flushing && (held != 0 || from_core_out_valid))));
