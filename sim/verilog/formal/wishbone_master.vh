// Wishbone B4's classic cycles, for any slave at all. dma.vh asserts what is assumed.
wire assume_request_is_held, assert_access_is_held;
stream_rule #(65) f_request (
  clk, rst, registers_request_valid, dma_ends,
  {registers_request_write, registers_request_address, registers_request_data}, assume_request_is_held
);
stream_rule #(69) f_access (
  clk, rst, wbm_stb_o, wbm_ack_i || wbm_err_i || timed_out, {wbm_we_o, wbm_sel_o, wbm_adr_o, wbm_dat_o},
  assert_access_is_held
);

reg f_taken, f_succeeded, f_failed, f_was_read;
reg [31:0] f_word;
always @(posedge clk) begin
  f_taken <= !rst && registers_request_valid && dma_ends;
  f_succeeded <= !rst && wbm_stb_o && wbm_ack_i && !wbm_err_i && !timed_out;
  f_failed <= !rst && wbm_stb_o && (wbm_err_i || timed_out);
  {f_was_read, f_word} <= {!wbm_we_o, wbm_dat_i};
end

wire assert_strobe_within_a_cycle = wbm_cyc_o == wbm_stb_o;
wire assert_access_is_the_request = !wbm_stb_o || (registers_request_valid && &wbm_sel_o &&
  {wbm_we_o, wbm_adr_o, wbm_dat_o} == {registers_request_write, registers_request_address, registers_request_data});
wire assert_one_response_for_each_request = dma_answered == f_taken;
wire assert_success_only_after_an_ack = (dma_answered && !dma_failed) == f_succeeded;
wire assert_word_is_the_slaves = !(f_succeeded && f_was_read) || dma_word == f_word;
wire assert_silent_after_an_error = !(f_failed && wbm_stb_o);
wire cover_back_to_back = f_succeeded && wbm_stb_o && wbm_ack_i;
wire cover_times_out = wbm_stb_o && timed_out;
