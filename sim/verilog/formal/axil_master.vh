// AXI4-Lite's manager port, for any subordinate at all. dma.vh asserts what is assumed.
wire assume_request_is_held, assert_aw_is_held, assert_w_is_held, assert_ar_is_held;
stream_rule #(65) f_request (
  clk, rst, registers_request_valid, dma_sent,
  {registers_request_write, registers_request_address, registers_request_data}, assume_request_is_held
);
stream_rule #(35) f_aw (clk, rst, m_axil_awvalid, m_axil_awready, {m_axil_awprot, m_axil_awaddr}, assert_aw_is_held);
stream_rule #(36) f_w (clk, rst, m_axil_wvalid, m_axil_wready, {m_axil_wstrb, m_axil_wdata}, assert_w_is_held);
stream_rule #(35) f_ar (clk, rst, m_axil_arvalid, m_axil_arready, {m_axil_arprot, m_axil_araddr}, assert_ar_is_held);

wire f_writes = registers_request_valid && registers_request_write;
wire f_reads = registers_request_valid && !registers_request_write;
// The beats of the current write, with this cycle's.
reg [1:0] f_addresses, f_words;
wire [1:0] f_addresses_now = f_addresses + (m_axil_awvalid && m_axil_awready);
wire [1:0] f_words_now = f_words + (m_axil_wvalid && m_axil_wready);
reg f_answered, f_failed, f_was_read;
reg [31:0] f_word;
always @(posedge clk) begin
  {f_addresses, f_words} <= rst || (f_writes && dma_sent) ? 0 : {f_addresses_now, f_words_now};
  f_answered <= !rst && ((m_axil_bvalid && m_axil_bready) || (m_axil_rvalid && m_axil_rready));
  f_failed <= (m_axil_bvalid && m_axil_bresp != 0) || (m_axil_rvalid && m_axil_rresp != 0);
  {f_was_read, f_word} <= {m_axil_rvalid, m_axil_rdata};
end

wire assert_one_write_for_each_request = rst || (f_writes && dma_sent) == (f_addresses_now == 1 && f_words_now == 1);
wire assert_neither_channel_waits_for_the_other =
  m_axil_awvalid == (f_writes && f_addresses == 0) && m_axil_wvalid == (f_writes && f_words == 0);
wire assert_one_read_for_each_request = m_axil_arvalid == f_reads && (!f_reads || dma_sent == m_axil_arready);
wire assert_access_is_the_request = m_axil_awaddr == registers_request_address &&
  m_axil_araddr == registers_request_address && m_axil_wdata == registers_request_data && &m_axil_wstrb;
wire assert_each_response_is_passed_on =
  dma_answered == f_answered && (!f_answered || (dma_failed == f_failed && (!f_was_read || dma_word == f_word)));
wire cover_data_before_address = f_words == 1 && f_writes && dma_sent;
wire cover_address_before_data = f_addresses == 1 && f_writes && dma_sent;

// For the induction.
wire assert_beats_are_counted = f_addresses == address_sent && f_words == data_sent && !(address_sent && data_sent);
