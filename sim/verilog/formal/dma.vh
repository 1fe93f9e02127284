// The DMA touches only the buffers that were given for this command: each word once, in order, in its direction.
wire f_accepted = request_valid && request_ready;
reg [3:0] f_awaited;
reg [1:0] f_started;
always @(posedge clk) begin
  f_awaited <= rst ? 0 : f_awaited + f_accepted - response_valid;
  f_started <= rst ? 0 : {f_started, start};
end

// The registers refuse a command or a buffer while the transfer is busy, and take one write at a time.
wire assume_set_up_when_idle = !(busy && (start || writes != 0)) && !(start && writes != 0);
wire assume_responses_follow_requests = !response_valid || f_awaited != 0;

// A buffer's registers: whether it has an address, its address and its length.
wire [40:0] f_in0 = {in0_placed, in0_address, in0_length}, f_in1 = {in1_placed, in1_address, in1_length};
wire [40:0] f_out0 = {out0_placed, out0_address, out0_length}, f_out1 = {out1_placed, out1_address, out1_length};
`define BUFFER(i) (i[1] ? (i[0] ? f_out1 : f_out0) : (i[0] ? f_in1 : f_in0))

// They hold what the host has given since the last command, or nothing. The solver picks the buffer.
reg [1:0] f_watched;
reg f_placed;
reg [29:0] f_address;
reg [9:0] f_length;
wire [1:0] f_written = writes >> {f_watched, 1'b0};
wire [40:0] f_held = `BUFFER(f_watched), f_current = `BUFFER(index);
always @(posedge clk) begin
  f_watched <= f_watched;
  if (f_written[0]) {f_placed, f_address} <= {1'b1, word[31:2]};
  if (f_written[1]) f_length <= word[11:2];
  if (rst || discard || phase_stopping) {f_placed, f_address, f_length} <= 0;
end
wire assert_buffer_is_as_given = f_held == {f_placed, f_address, f_length};

// The part of the current buffer that is still untouched.
reg [29:0] f_next;
reg [9:0] f_left;
reg f_has_failed, f_took_output;
reg [31:0] f_output;
always @(posedge clk) begin
  if (f_accepted) {f_next, f_left} <= {f_next + 30'd1, f_left - 10'd1};
  if (phase_loading) {f_next, f_left} <= {f_current[39:10], f_current[40] ? f_current[9:0] : 10'd0};
  f_has_failed <= !rst && busy && (f_has_failed || bus_error);
  if (issue) {f_took_output, f_output} <= {pop && has_output, head};
end

wire assert_request_is_held;
stream_rule #(65) f_request (
  clk, rst, request_valid, request_ready, {request_write, request_address, request_data}, assert_request_is_held
);
wire assert_request_is_in_its_buffer =
  !request_valid || (f_left != 0 && request_address == {f_next, 2'b00} && request_write == (index >= 2));
wire assert_only_output_is_written =
  request_valid && request_write ? f_took_output && request_data == f_output : request_data == 0;
wire assert_no_request_after_an_error = !(issue && (f_has_failed || bus_error));
wire assert_few_are_outstanding = f_awaited + request_valid <= MAX_OUTSTANDING;
wire assert_idle_only_when_answered = busy || (f_awaited == 0 && !request_valid);
wire assert_launch_follows_start = !launch || (f_started[1] && busy);
wire cover_last_buffer_is_written = f_accepted && index == 3 && f_left == 1 && request_data != 0;
wire cover_error_ends_it = f_has_failed && !busy;

// For the induction.
wire f_has_buffer = phase_priming || phase_moving || phase_stopping;
wire [10:0] f_unissued = remaining + !phase_priming;
wire assert_one_phase = phase_idle + phase_checking + phase_loading + f_has_buffer == 1 &&
  phase_priming + phase_moving + phase_stopping <= 1 && phase_checking == f_started[0];
`define USABLE(buffer) (buffer[40] || buffer[9:0] == 0)
wire assert_buffers_were_checked = phase_idle || (phase_checking && !complete) || phase_stopping ||
  (`USABLE(f_in0) && `USABLE(f_in1) && `USABLE(f_out0) && `USABLE(f_out1));
wire assert_counts_agree = outstanding == f_awaited + request_valid && (phase_moving || phase_stopping || quiet) &&
  (!f_has_failed || phase_stopping || phase_idle) &&
  (!(phase_priming || phase_moving) || (cursor == f_next && f_unissued < 1024 && f_unissued + request_valid == f_left));
