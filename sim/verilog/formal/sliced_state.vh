// For the induction: in the sliced Keccak state, nothing moves while a beat waits.
wire f_sweeping = reading || was_last || swept;
wire assert_one_phase = starting + reading + was_last + swept + out_valid <= 1 && busy == (starting || f_sweeping);
wire assert_writes_end_with_the_sweep = (!will_write || reading || was_last) && (!writing || f_sweeping);
wire assert_one_kind_of_step = !(busy && emitting && permuting) && (!out_valid || !permuting);
wire assert_flags_have_settled =
  !(f_sweeping || out_valid) || (at_end == (position == end_index) && (!with_theta || permuting));
