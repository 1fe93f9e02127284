// Wishbone B4, for any master at all: one that holds STB, one that pulses it, and one that gives up by lowering CYC.
wire f_asks = wb_cyc_i && wb_stb_i, f_answered = wb_ack_o || wb_err_o;
reg [1:0] f_age;
reg f_was_answered;
always @(posedge clk) begin
  f_age <= !rst && wb_cyc_i && (wb_stb_i || f_age != 0) && !f_answered ? f_age + 1 : 0;
  f_was_answered <= !rst && (f_was_answered || wb_ack_o);
end

wire assert_answered_after_two_cycles = f_age <= 2 && f_answered == (wb_cyc_i && f_age == 2);
wire assert_ack_or_err = !(wb_ack_o && wb_err_o);
wire assert_one_access_for_each_request = begins == (f_asks && f_age == 0);
wire assert_one_access_at_a_time = !(read && write);
wire assert_pipelined_master_is_held = (wb_cyc_i && !wb_stall_o) == f_answered;
wire assert_data_only_in_a_response = wb_dat_o == 0 || (f_age == 2 && !wb_err_o);
wire cover_read_is_answered = wb_ack_o && wb_dat_o != 0;
wire cover_short_strobe_is_answered = wb_ack_o && !wb_stb_i;
wire cover_error_after_an_answer = f_was_answered && wb_err_o;
