// PicoRV32, a RAM and the core on Wishbone.
`include "config.vh"

module bench (input wire clk);
  wire refused;
  `include "soc/system.vh"

  wire cpu_cyc, cpu_stb, wb_ack_o, wb_err_o, wb_stall_o;
  wire [31:0] wb_dat_o;
  wire to_core = cpu_address[31:12] == CORE_PAGE;
  picorv32_wb #(`CPU_PARAMETERS) cpu (
    .wb_clk_i(clk), .wb_rst_i(rst), .trap(trap), .irq(32'(irq) << CORE_IRQ), .mem_instr(cpu_fetches),
    .wbm_cyc_o(cpu_cyc), .wbm_stb_o(cpu_stb), .wbm_we_o(cpu_write), .wbm_adr_o(cpu_address),
    .wbm_dat_o(cpu_data), .wbm_sel_o(cpu_strobes),
    .wbm_ack_i(to_core ? wb_ack_o : cpu_answered), .wbm_dat_i(to_core ? wb_dat_o : read_data)
  );
  assign cpu_request = cpu_cyc && cpu_stb && !to_core;
  assign refused = wb_err_o;

  // A core without DMA leaves these undriven.
  wire wbm_cyc_o, wbm_stb_o, wbm_we_o;
  wire [31:0] wbm_adr_o, wbm_dat_o;
  wire [3:0] wbm_sel_o;
  wire wbm_ack_i = dma_answered && !failed, wbm_err_i = dma_answered && failed;
  wire [31:0] wbm_dat_i = read_data;
  assign dma_keeps_turn = `HAS_DMA && wbm_cyc_o;
  assign dma_request = `HAS_DMA && wbm_cyc_o && wbm_stb_o;
  assign {dma_write, dma_address, dma_data, dma_strobes} = {wbm_we_o, wbm_adr_o, wbm_dat_o, wbm_sel_o};

  `CORE core (
    .wb_cyc_i(cpu_cyc && to_core), .wb_stb_i(cpu_stb && to_core), .wb_we_i(cpu_write),
    .wb_adr_i(cpu_address[11:0]), .wb_dat_i(cpu_data), .wb_sel_i(cpu_strobes),
    .*
  );
endmodule
