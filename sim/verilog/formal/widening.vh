// Every narrow beat becomes one part of a wide one, the first one lowest.
localparam NARROW = $bits(in_data), WIDE = $bits(out_data), PARTS = WIDE / NARROW;
wire assert_beat_is_held;
stream_rule #(WIDE + 1) f_out (clk, rst, out_valid, out_ready, {out_last, out_data}, assert_beat_is_held);

wire f_taken = in_valid && in_ready, f_sent = out_valid && out_ready;
reg [7:0] f_parts, f_beats;
reg [WIDE-1:0] f_gathered;
reg [WIDE:0] f_beat;
wire f_completes = f_taken && f_parts == PARTS - 1;
always @(posedge clk) begin
  f_parts <= rst || f_completes ? 0 : f_parts + f_taken;
  f_beats <= rst ? 0 : f_beats + f_completes - f_sent;
  if (f_taken) f_gathered[NARROW * f_parts +: NARROW] <= in_data;
  if (f_completes) f_beat <= {in_last, in_data, f_gathered[WIDE-NARROW-1:0]};
end

wire assert_offered_once_complete = f_beats == out_valid;
wire assert_parts_in_order = !out_valid || {out_last, out_data} == f_beat;
wire assert_takes_while_there_is_room = in_ready || out_valid;
wire cover_takes_while_sending = f_taken && f_sent && out_last;

// For the induction.
wire [7:0] f_absent = PARTS - 1 - f_parts;
wire [WIDE-NARROW-1:0] f_aligned = f_gathered << NARROW * f_absent;
wire assert_parts_are_gathered = part == f_parts && (gathered ^ f_aligned) >> NARROW * f_absent == 0;
