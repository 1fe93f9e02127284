// Each wide beat leaves as its parts, once each and the lowest first.
localparam NARROW = $bits(out_data), PARTS = $bits(in_data) / NARROW;
wire assume_input_is_held, assert_beat_is_held;
stream_rule #($bits(in_data) + 1) f_in (clk, rst, in_valid, in_ready, {in_last, in_data}, assume_input_is_held);
stream_rule #(NARROW + 1) f_out (clk, rst, out_valid, out_ready, {out_last, out_data}, assert_beat_is_held);

wire f_taken = in_valid && in_ready, f_sent = out_valid && out_ready;
reg [7:0] f_parts;
always @(posedge clk) f_parts <= rst || f_taken ? 0 : f_parts + f_sent;
wire f_final = f_parts == PARTS - 1;

wire assert_parts_in_order = !out_valid || (out_data == in_data[NARROW * f_parts +: NARROW] && out_last == (in_last && f_final));
wire assert_taken_with_final_part = out_valid == in_valid && f_taken == (f_sent && f_final);
wire cover_packet_ends = f_taken && out_last;

// For the induction.
wire assert_part_is_counted = part == f_parts;
