// An empty FIFO that says it is erased holds no word that came in since reset. The solver picks the address.
reg [$bits(head)-1:0] f_watched;
reg f_in_place, f_in_register, f_was_in_register;
always @(posedge clk) begin
  f_watched <= f_watched;
  if (write && write_address == f_watched) f_in_place <= write_data != 0;
  if (read) f_in_register <= head == f_watched && f_in_place;
  f_was_in_register <= f_was_in_register || f_in_register;
  if (rst) {f_in_place, f_in_register, f_was_in_register} <= 0;
end

wire assert_nothing_stays = !(level == 0 && erased && (f_in_place || f_in_register));
wire cover_word_is_erased = f_was_in_register && level == 0 && erased;

// For the induction.
wire [$bits(head)-1:0] f_stale = head - scrub, f_distance = f_watched - scrub;
wire [$bits(head):0] f_used = f_stale + f_stored;
wire assert_stale_words_are_not_stored = f_used <= DEPTH;
wire assert_only_used_words_are_set = (!f_in_place || f_distance < f_used) && (!f_in_register || level != 0);
