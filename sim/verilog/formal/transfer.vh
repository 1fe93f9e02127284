// What the front end sends to a core keeps the streams' rules, and no word of input comes back as output.
reg f_core_works, f_holds_input, f_had_input;
always @(posedge clk) begin
  f_core_works <= !core_rst && ((cmd_valid && core_cmd_ready) || (f_core_works && !core_done));
  f_holds_input <= !path_rst && (push || (f_holds_input && held != 0));
  f_had_input <= !rst && (push || f_had_input);
end

// registers.vh asserts the first two.
wire assume_start_when_idle = !start || !busy;
wire assume_push_when_wanted = !push || wants_input;
wire assume_done_follows_a_command = !core_done || f_core_works;

// A command that is cancelled is withdrawn, and so is its input.
wire assert_command_is_held, assert_input_is_held;
stream_rule #($bits(`COMMAND)) f_command (
  clk, core_rst || `CANCELS, cmd_valid, core_cmd_ready, `COMMAND, assert_command_is_held
);
stream_rule #($bits(to_core_out_data) + 1) f_input (
  clk, path_rst || `CANCELS, to_core_out_valid, core_in_ready, {to_core_out_last, to_core_out_data}, assert_input_is_held
);
wire assert_one_command_at_a_time = !(cmd_valid && f_core_works);
wire assert_input_is_never_output = !has_output || !(f_holds_input || expecting || `FLUSHING);
wire cover_input_then_output = f_had_input && has_output && pop;

// For the induction.
wire assert_phases_nest =
  (inbound || !(f_holds_input || expecting || `FLUSHING)) && (busy || !(inbound || running)) &&
  (running || !cmd_valid) && (running || `FLUSHING || !f_core_works) && !(expecting && `FLUSHING) &&
  (!zeroizing || `FLUSHING) && (!flushed || (`FLUSHING && `STEPS_DONE && !running && (core_rst || !f_core_works)));
