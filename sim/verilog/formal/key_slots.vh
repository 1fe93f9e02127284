// The control of a core with key slots, whatever its commands are and whatever its machine does.
localparam F_UNSLOTTED = 1, F_FIRST_SLOT = 2, F_AREAS = F_FIRST_SLOT + F_SLOTS;
wire f_fills = op == F_SLOT_KEYGEN || op == F_SLOT_LOAD;
wire f_reads = op == F_SLOT_EK || op == F_SLOT_DECAPS;
wire f_reaches_slot = f_fills || f_reads || op == F_SLOT_ERASE;
wire f_works = phase_launching || phase_running;
wire f_erases = phase_stopping || phase_erasing;
wire [3:0] f_own_area = f_reaches_slot ? F_FIRST_SLOT + slot : F_UNSLOTTED;

// A bit for each area of the store. The work area is bit 0, and every program and erasure reaches it.
wire [F_AREAS-1:0] f_reached = (1 << key_area) | 1;
wire [F_AREAS-1:0] f_filled = {slot_filled, 2'b00};
wire [F_AREAS-1:0] f_to_sweep = slots_erase_again ? (1 << key_area) - 1 : 0;
reg [F_AREAS-1:0] f_dirty;
reg [F_SLOTS-1:0] f_was_filled, f_was_locked;
reg f_found_key, f_discarding, f_may_unlock, f_may_spend;
always @(posedge clk) begin
  if (rst) f_dirty <= ~0;
  else if (f_works) f_dirty <= f_dirty | f_reached;
  else if (erased) f_dirty <= f_dirty & ~(f_discarding && discards_key ? f_reached : 1);
  f_discarding <= !phase_erasing || (f_discarding && discards_key);
  if (phase_decoding) f_found_key <= slot_filled[slot];
  f_was_filled <= slot_filled;
  f_was_locked <= slot_locked;
  f_may_unlock <= rst || (phase_decoding && op == F_ZEROIZE);
  f_may_spend <= phase_decoding && op == F_SLOT_DECAPS && slot_single_use[slot];
end

wire assert_ready_only_when_erased = !cmd_ready || (f_dirty & ~f_filled) == 0;
wire assert_a_command_reaches_only_its_slot = !f_works || key_area == f_own_area;
wire assert_only_a_filled_slot_is_read = !(f_works && f_reads) || f_found_key;
wire assert_a_locked_slot_is_not_refilled = !(f_works && f_fills) || !slot_locked[slot];
wire assert_a_lock_lasts = f_may_unlock || (f_was_locked & ~slot_locked) == 0;
wire assert_a_locked_key_lasts = f_may_unlock || f_may_spend || (f_was_locked & f_was_filled & ~slot_filled) == 0;
wire assert_a_kept_key_is_not_erased = !(phase_erasing && discards_key) || (f_reached & f_filled) == 0;
wire cover_decaps_from_a_locked_slot = phase_running && op == F_SLOT_DECAPS && slot_locked[slot];

// For the induction.
wire [6:0] f_phases = {f_works && !phase_running, phase_running, phase_stopping, phase_erasing, phase_closing, cmd_ready, phase_decoding};
wire assert_one_phase = f_phases != 0 && (f_phases & (f_phases - 1)) == 0 && !(phase_launching && phase_running);
wire assert_the_area_exists = key_area >= F_UNSLOTTED && key_area < F_AREAS;
wire assert_a_sweep_finds_no_key = !slots_erase_again || (f_erases && slot_filled == 0 && !f_reaches_slot);
wire assert_erasure_follows_the_command = !f_erases || slots_erase_again || key_area == f_own_area;
wire assert_what_is_dirty_is_next = (f_dirty & ~f_filled & ~(f_works || f_erases ? f_reached | f_to_sweep : 0)) == 0;
wire assert_discarding_is_steady =
  !phase_erasing || (discards_key == ((f_reached & f_filled) == 0) && (f_discarding || !discards_key));
