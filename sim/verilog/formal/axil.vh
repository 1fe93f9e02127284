// AXI4-Lite, for any manager that keeps the handshake's rule.
wire assume_aw_is_held, assume_w_is_held, assume_ar_is_held, assert_b_is_held, assert_r_is_held;
stream_rule #($bits(s_axil_awaddr)) f_aw (clk, rst, s_axil_awvalid, s_axil_awready, s_axil_awaddr, assume_aw_is_held);
stream_rule #(36) f_w (clk, rst, s_axil_wvalid, s_axil_wready, {s_axil_wstrb, s_axil_wdata}, assume_w_is_held);
stream_rule #($bits(s_axil_araddr)) f_ar (clk, rst, s_axil_arvalid, s_axil_arready, s_axil_araddr, assume_ar_is_held);
stream_rule #(2) f_b (clk, rst, s_axil_bvalid, s_axil_bready, s_axil_bresp, assert_b_is_held);
stream_rule #(34) f_r (clk, rst, s_axil_rvalid, s_axil_rready, {s_axil_rresp, s_axil_rdata}, assert_r_is_held);

wire f_aw_moves = s_axil_awvalid && s_axil_awready, f_w_moves = s_axil_wvalid && s_axil_wready;
wire f_ar_moves = s_axil_arvalid && s_axil_arready;
wire f_b_moves = s_axil_bvalid && s_axil_bready, f_r_moves = s_axil_rvalid && s_axil_rready;
// A request may wait as long as the manager leaves the last response on the bus.
wire f_write_waits = s_axil_awvalid && s_axil_wvalid && !s_axil_awready && (s_axil_bready || !s_axil_bvalid);
wire f_read_waits = s_axil_arvalid && !s_axil_arready && (s_axil_rready || !s_axil_rvalid);

reg [1:0] f_writes_owed, f_reads_owed, f_write_delay, f_read_delay;
reg f_wrote, f_read;
always @(posedge clk) begin
  f_writes_owed <= rst ? 0 : f_writes_owed + f_aw_moves - f_b_moves;
  f_reads_owed <= rst ? 0 : f_reads_owed + f_ar_moves - f_r_moves;
  f_write_delay <= !rst && f_write_waits ? f_write_delay + 1 : 0;
  f_read_delay <= !rst && f_read_waits ? f_read_delay + 1 : 0;
  {f_wrote, f_read} <= rst ? 0 : {write, read};
end

wire assert_one_response_for_each_request = f_writes_owed == s_axil_bvalid && f_reads_owed == s_axil_rvalid;
wire assert_one_access_for_each_request = rst || (f_aw_moves == f_wrote && f_w_moves == f_wrote && f_ar_moves == f_read);
wire assert_one_access_at_a_time = !(read && write);
wire assert_nothing_hangs = f_write_delay <= 1 && f_read_delay <= 2;
wire assert_okay_or_slverr = !s_axil_bresp[0] && !s_axil_rresp[0];
wire assert_data_only_with_okay = s_axil_rdata == 0 || (s_axil_rvalid && s_axil_rresp == 0);
wire cover_write_and_read_answered = f_b_moves && s_axil_bresp == 0 && f_r_moves && s_axil_rdata != 0;
wire cover_both_refused = f_b_moves && s_axil_bresp != 0 && f_r_moves && s_axil_rresp != 0;
