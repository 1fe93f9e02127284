// The CPU's accesses to the registers.

// No access may wait for the core.
static const unsigned PATIENCE = 3;

static void dawdle() {
  while (dawdling && dice() % 2) tick();
}

static void tick_until(const CData& one, const CData& other = 0) {
  bench->eval();
  for (unsigned waited = 0; !one && !other; tick())
    if (++waited > PATIENCE) fail("the bus hangs");
}

#ifdef AXIL
static Response transact(bool write, uint32_t address, uint32_t word = 0, unsigned strobes = 15) {
  CData& valid = write ? bench->s_axil_bvalid : bench->s_axil_rvalid;
  CData& ready = write ? bench->s_axil_bready : bench->s_axil_rready;
  if (write) {
    bench->s_axil_awaddr = address;
    bench->s_axil_wdata = word;
    bench->s_axil_wstrb = strobes;
    (dice() % 2 ? bench->s_axil_awvalid : bench->s_axil_wvalid) = 1;
    dawdle();
    bench->s_axil_awvalid = bench->s_axil_wvalid = 1;
  } else {
    bench->s_axil_araddr = address;
    bench->s_axil_arvalid = 1;
  }
  tick_until(write ? bench->s_axil_awready : bench->s_axil_arready);
  tick();
  bench->s_axil_awvalid = bench->s_axil_wvalid = bench->s_axil_arvalid = 0;
  bench->s_axil_wdata = dice();
  tick_until(valid);
  dawdle();
  const Response response{(write ? bench->s_axil_bresp : bench->s_axil_rresp) != 0, bench->s_axil_rdata};
  ready = 1;
  tick();
  ready = 0;
  return response;
}
#else
// When dawdling, half of the accesses raise STB for only one cycle, as NEORV32 does.
static Response transact(bool write, uint32_t address, uint32_t word = 0, unsigned strobes = 15) {
  bench->wb_cyc_i = bench->wb_stb_i = 1;
  bench->wb_we_i = write;
  bench->wb_adr_i = address;
  bench->wb_dat_i = word;
  bench->wb_sel_i = strobes;
  if (!is_eager()) tick(), bench->wb_stb_i = 0;
  tick_until(bench->wb_ack_o, bench->wb_err_o);
  const Response response{bench->wb_err_o != 0, bench->wb_dat_o};
  tick();
  bench->wb_cyc_i = bench->wb_stb_i = 0;
  bench->wb_dat_i = dice();
  dawdle();
  return response;
}
#endif
