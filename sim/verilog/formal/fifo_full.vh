// A FIFO that is shallow enough for the solver to fill it, and to model its whole RAM.
reg f_was_full;
always @(posedge clk) f_was_full <= !rst && (f_was_full || f_held == DEPTH);
wire assert_refuses_only_when_full = in_ready || f_held == DEPTH;
wire cover_fills_and_empties = f_was_full && f_held == 0;
