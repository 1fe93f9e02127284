// Any one word leaves unchanged, after exactly the words that were ahead of it. The solver picks the word.
wire f_pick;
reg f_following;
reg [$bits(in_data)-1:0] f_word;
reg [$bits(level)-1:0] f_ahead;
reg [$bits(head)-1:0] f_address;
reg f_queued;
always @(posedge clk)
  if (rst) f_following <= 0;
  else if (!f_following) begin
    f_following <= f_in && f_pick;
    {f_word, f_address} <= {in_data, tail};
    f_ahead <= f_held - f_out;
    f_queued <= f_held - f_out > 1;
  end else if (f_out) begin
    f_following <= f_ahead != 0;
    f_ahead <= f_ahead - 1;
  end

wire f_its_turn = f_following && f_ahead == 0 && out_valid;
wire f_in_ram = f_following && !f_its_turn;
wire assert_word_is_not_overwritten = !(f_in_ram && write && write_address == f_address);
wire assert_word_leaves_in_its_turn = !f_its_turn || out_data == f_word;
// Block RAM gives an undefined word if it is read while it is written.
wire assert_no_ram_collision = !(write && read && write_address == head);
wire cover_queued_word_leaves = f_its_turn && f_queued && out_ready && f_word != 0;

// For the induction.
wire [$bits(head)-1:0] f_place = head + f_ahead - out_valid;
wire assert_word_keeps_its_place = !f_in_ram || (f_ahead < level && f_address == f_place);
