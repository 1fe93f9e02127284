// Every narrow beat becomes one part of a wide one, the first one lowest.
localparam NARROW = $bits(in_data), WIDE = $bits(out_data), PARTS = WIDE / NARROW;
wire assert_beat_is_held;
stream_rule #(WIDE + 1) f_out (clk, rst, out_valid, out_ready, {out_last, out_data}, assert_beat_is_held);

wire f_taken = in_valid && in_ready, f_sent = out_valid && out_ready;
reg [7:0] f_parts;
reg [WIDE-1:0] f_beat;
reg f_last;
wire [7:0] f_remaining = f_sent ? 0 : f_parts;
always @(posedge clk) begin
  f_parts <= rst ? 0 : f_remaining + f_taken;
  if (f_taken) f_last <= in_last;
  if (f_taken) f_beat[NARROW * f_remaining +: NARROW] <= in_data;
end

wire assert_offered_once_complete = f_parts <= PARTS && out_valid == (f_parts == PARTS);
wire assert_parts_in_order = !out_valid || {out_last, out_data} == {f_last, f_beat};
wire assert_takes_while_there_is_room = in_ready || out_valid;
wire cover_takes_while_sending = f_taken && f_sent && out_last;

// For the induction.
wire [WIDE-1:0] f_aligned = f_beat << NARROW * (PARTS - f_parts);
wire assert_parts_are_gathered = part == f_parts % PARTS && (out_data ^ f_aligned) >> NARROW * (PARTS - f_parts) == 0;
