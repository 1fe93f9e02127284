// Erasing spares the words that wait. fifo_erasure.vh lets that be proved, for a shorter FIFO.
wire assume_erasing_spares_the_word = !(f_in_ram && stale && scrub == f_address);
