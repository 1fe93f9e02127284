// PicoRV32, a RAM and the core on AXI4-Lite.
`include "config.vh"

module bench (input wire clk);
  wire refused;
  `include "soc/system.vh"

  // The CPU has one access under way at a time, and holds its address until the response.
  wire awvalid, wvalid, bready, arvalid, rready;
  wire [31:0] address;
  wire [2:0] arprot;
  wire to_core = address[31:12] == CORE_PAGE;
  wire ram_wready, ram_bvalid, ram_arready, ram_rvalid;
  wire s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  wire [31:0] ram_rdata, s_axil_rdata;
  wire [1:0] s_axil_bresp, s_axil_rresp;
  picorv32_axi #(`CPU_PARAMETERS) cpu (
    .clk(clk), .resetn(!rst), .trap(trap), .irq(32'(irq) << CORE_IRQ),
    .mem_axi_awvalid(awvalid), .mem_axi_awready(ram_wready || s_axil_awready), .mem_axi_awaddr(address),
    .mem_axi_wvalid(wvalid), .mem_axi_wready(ram_wready || s_axil_wready),
    .mem_axi_wdata(cpu_data), .mem_axi_wstrb(cpu_strobes),
    .mem_axi_bvalid(ram_bvalid || s_axil_bvalid), .mem_axi_bready(bready),
    .mem_axi_arvalid(arvalid), .mem_axi_arready(ram_arready || s_axil_arready), .mem_axi_arprot(arprot),
    .mem_axi_rvalid(ram_rvalid || s_axil_rvalid), .mem_axi_rready(rready),
    .mem_axi_rdata(to_core ? s_axil_rdata : ram_rdata)
  );
  assign cpu_fetches = arprot[2];
  assign refused = s_axil_bvalid && s_axil_bresp != 0 || s_axil_rvalid && s_axil_rresp != 0;

  axil_port cpu_port (
    .awvalid(awvalid && !to_core), .awaddr(address), .wready(ram_wready), .bvalid(ram_bvalid),
    .arvalid(arvalid && !to_core), .araddr(address), .arready(ram_arready), .rvalid(ram_rvalid),
    .rdata(ram_rdata), .resp(),
    .request(cpu_request), .write(cpu_write), .address(cpu_address), .taken(cpu_taken), .answered(cpu_answered),
    .*
  );

  // A core without DMA leaves these undriven.
  wire m_axil_awvalid, m_axil_wvalid, m_axil_wready, m_axil_bvalid, m_axil_bready;
  wire m_axil_arvalid, m_axil_arready, m_axil_rvalid, m_axil_rready;
  wire [31:0] m_axil_awaddr, m_axil_wdata, m_axil_araddr, m_axil_rdata;
  wire [3:0] m_axil_wstrb;
  wire [2:0] m_axil_awprot, m_axil_arprot;
  wire [1:0] m_axil_bresp;
  wire [1:0] m_axil_rresp = m_axil_bresp;
  wire m_axil_awready = m_axil_wready;
  axil_port dma_port (
    .awvalid(`HAS_DMA && m_axil_awvalid), .awaddr(m_axil_awaddr), .wvalid(m_axil_wvalid), .wready(m_axil_wready),
    .bvalid(m_axil_bvalid), .bready(m_axil_bready), .resp(m_axil_bresp),
    .arvalid(`HAS_DMA && m_axil_arvalid), .araddr(m_axil_araddr), .arready(m_axil_arready),
    .rvalid(m_axil_rvalid), .rready(m_axil_rready), .rdata(m_axil_rdata),
    .request(dma_request), .write(dma_write), .address(dma_address), .taken(dma_taken), .answered(dma_answered),
    .*
  );
  assign {dma_keeps_turn, dma_data, dma_strobes} = {1'b0, m_axil_wdata, m_axil_wstrb};

  `CORE core (
    .s_axil_awvalid(awvalid && to_core), .s_axil_awaddr(address[11:0]), .s_axil_wvalid(wvalid && to_core),
    .s_axil_wdata(cpu_data), .s_axil_wstrb(cpu_strobes), .s_axil_bready(bready),
    .s_axil_arvalid(arvalid && to_core), .s_axil_araddr(address[11:0]), .s_axil_rready(rready),
    .*
  );
endmodule
