// An ML-KEM core runs one command at a time, and gives output only during one.
wire assume_ready_only_when_idle = !(core_cmd_ready && f_core_works && !core_done);
wire assume_output_only_during_a_command = !core_out_valid || f_core_works || `FLUSHING;
wire assert_idle_only_when_empty = busy || (held == 0 && !to_core_out_valid && !f_core_works);
