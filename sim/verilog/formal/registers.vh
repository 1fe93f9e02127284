// Wrong accesses are refused and do nothing, and an answer holds only what the register map says.
wire assume_one_access_at_a_time = !(read && write);

reg f_read, f_write, f_whole, f_was_refused;
reg [$bits(read_address)-1:0] f_address;
reg [$bits(enabled)-1:0] f_enabled;
always @(posedge clk) begin
  {f_read, f_write, f_was_refused} <= rst ? 0 : {read, write, refused};
  {f_whole, f_address, f_enabled} <= {&strobes, write ? write_address : read_address, enabled};
end
wire f_reads_output = f_read && f_address == AT_DATA_OUT;
wire f_sets_up = f_write && (f_address == AT_COMMAND || `IS_DMA(f_address));
wire f_malformed = (f_read && !`READABLE(f_address)) || (f_write && !(`WRITABLE(f_address) && f_whole));
wire f_untimely =
  (f_sets_up && transfer_busy) || (f_write && f_address == AT_DATA_IN && !wants_input) || (f_reads_output && !has_output);
wire f_has_values = f_sets_up || (f_write && f_address == AT_DATA_IN);

wire assert_wrong_access_is_refused = refused || !(f_malformed || f_untimely);
wire assert_right_access_is_served = !refused || f_malformed || f_untimely || f_has_values;
wire assert_refusal_does_nothing = !(refused && (start || push || (pop && transfer_has_output) || `SETS_UP_DMA)) &&
  !(f_was_refused && (zeroize || enabled != f_enabled));
wire assert_refusal_is_recorded = !f_was_refused || error != 0;
wire assert_start_when_idle = !(transfer_busy && (start || `SETS_UP_DMA));
wire assert_push_when_wanted = !push || transfer_wants_input;
wire assert_answer_is_the_register = answer == (
  !f_read ? 0 :
  f_address == AT_ID ? `ID :
  f_address == AT_FEATURES ? `FEATURES :
  f_address == AT_STATUS ? status :
  f_address == AT_IRQ_ENABLE ? enabled :
  f_reads_output && has_output && transfer_has_output ? transfer_head : `SLOTS(f_address));
wire cover_output_is_read_after_a_refusal = f_was_refused && f_reads_output && answer != 0;
