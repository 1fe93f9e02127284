// The DMA touches only the buffers that were given for this command: each word once, in order, in its direction.
wire f_accepted = request_valid && request_ready;
reg [3:0] f_awaited;
reg [1:0] f_started;
always @(posedge clk) begin
  f_awaited <= rst ? 0 : f_awaited + f_accepted - response_valid;
  f_started <= rst ? 0 : {f_started, start};
end

// The registers refuse both while the transfer is busy, and take one write at a time. The master's proof has the third.
wire assume_set_up_when_idle = !(busy && (start || writes != 0)) && !(start && writes != 0);
wire assume_responses_follow_requests = !response_valid || f_awaited != 0;

// What the host has given since the last command, kept apart from the DMA's own registers.
wire [4*30-1:0] f_own_addresses = {out1_address, out0_address, in1_address, in0_address};
wire [4*10-1:0] f_own_lengths = {out1_length, out0_length, in1_length, in0_length};
wire [3:0] f_own_placed = {out1_placed, out0_placed, in1_placed, in0_placed};
reg [4*30-1:0] f_addresses;
reg [4*10-1:0] f_lengths;
reg [3:0] f_placed;
wire [3:0] f_agrees, f_usable;
genvar f_i;
for (f_i = 0; f_i < 4; f_i = f_i + 1) begin : f_buffer
  always @(posedge clk) begin
    if (writes[2*f_i]) {f_placed[f_i], f_addresses[30*f_i +: 30]} <= {1'b1, word[31:2]};
    if (writes[2*f_i+1]) f_lengths[10*f_i +: 10] <= word[11:2];
    if (rst || phase_stopping) {f_placed[f_i], f_lengths[10*f_i +: 10]} <= 0;
  end
  wire f_is_empty = f_own_lengths[10*f_i +: 10] == 0;
  assign f_agrees[f_i] = (f_is_empty || f_own_lengths[10*f_i +: 10] == f_lengths[10*f_i +: 10]) &&
    (!f_own_placed[f_i] || (f_placed[f_i] && f_own_addresses[30*f_i +: 30] == f_addresses[30*f_i +: 30]));
  assign f_usable[f_i] = f_is_empty || f_own_placed[f_i];
end

// The part of the current buffer that is still untouched.
reg [29:0] f_next;
reg [9:0] f_left;
reg f_dropped, f_has_failed, f_took_output;
reg [31:0] f_output;
always @(posedge clk) begin
  if (f_accepted) {f_next, f_left} <= {f_next + 30'd1, f_left - 10'd1};
  if (phase_loading) begin
    f_next <= f_addresses[30*index +: 30];
    f_left <= f_placed[index] ? f_lengths[10*index +: 10] : 0;
    f_dropped <= f_own_lengths[10*index +: 10] == 0;
  end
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
wire assert_registers_agree = &f_agrees && (phase_idle || (phase_checking && !complete) || phase_stopping || &f_usable);
wire assert_counts_agree = outstanding == f_awaited + request_valid && (phase_moving || phase_stopping || quiet) &&
  (!f_has_failed || phase_stopping || phase_idle) &&
  (!(phase_priming || phase_moving) ||
    (f_dropped ? f_unissued == 0 && !request_valid : cursor == f_next && f_unissued < 1024 && f_unissued + request_valid == f_left));
