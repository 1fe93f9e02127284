// For the induction: in the sliced Keccak state, a beat waits only while its step emits and nothing else moves.
wire f_sweeping = starting || reading || will_write || writing || was_last || swept;
wire assert_one_kind_of_step = !busy || clearing + absorbing + permuting + emitting == 1;
wire assert_work_is_busy = busy || !(f_sweeping || begun || out_valid);
wire assert_a_step_is_taken_once = begun == (starting && begun || about_to_take || take) && !(about_to_take && take);
wire assert_a_beat_is_emitted = !out_valid || (emitting && !(begun || starting || was_last || swept));
wire assert_a_waiting_beat_is_alone = !out_valid || (reading ? will_write && writing : !(will_write || writing));
wire assert_flags_have_settled = !out_valid || (at_end == (position == end_index) && !with_theta);
