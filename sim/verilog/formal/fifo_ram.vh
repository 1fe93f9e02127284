// All that is assumed of a deep RAM: a word that was not overwritten reads as it was written.
reg f_fetched;
always @(posedge clk) f_fetched <= !rst && f_in_ram && fetch && head == f_address;
wire assume_ram_holds_the_word = !f_fetched || store_read_data == f_word;
