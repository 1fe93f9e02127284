// One single-port RAM for the CPU and the core's DMA. An access is taken in one cycle and answered in the next, and
// the port is busy for both. When both masters ask, they take turns. A Wishbone master's turn lasts for its whole cycle.
module ram #(parameter BYTES = 65536) (
  input  wire        clk,
  input  wire        rst,
  input  wire        cpu_request,
  input  wire        cpu_write,
  input  wire [31:0] cpu_address,
  input  wire [31:0] cpu_data,
  input  wire [3:0]  cpu_strobes,
  output wire        cpu_taken,
  output reg         cpu_answered,
  input  wire        dma_request,
  input  wire        dma_keeps_turn,
  input  wire        dma_write,
  input  wire [31:0] dma_address,
  input  wire [31:0] dma_data,
  input  wire [3:0]  dma_strobes,
  output wire        dma_taken,
  output reg         dma_answered,
  output reg  [31:0] read_data,  // with the answer
  output reg         failed      // with the answer: the address is not in the RAM
);
  reg [7:0] bytes [0:BYTES-1];
  reg dma_was_last, dma_has_turn;

  wire free = !rst && !cpu_answered && !dma_answered;
  assign cpu_taken = free && cpu_request && (!dma_request || dma_was_last) && !(dma_has_turn && dma_keeps_turn);
  assign dma_taken = free && dma_request && !cpu_taken;

  wire        write   = dma_taken ? dma_write : cpu_write;
  wire [31:0] address = (dma_taken ? dma_address : cpu_address) & ~32'd3;
  wire [31:0] data    = dma_taken ? dma_data : cpu_data;
  wire [3:0]  strobes = dma_taken ? dma_strobes : cpu_strobes;

  integer lane;
  always @(posedge clk) begin
    cpu_answered <= cpu_taken;
    dma_answered <= dma_taken;
    dma_has_turn <= !rst && dma_keeps_turn && (dma_has_turn || dma_taken);
    if (rst) dma_was_last <= 0;
    if (cpu_taken || dma_taken) begin
      dma_was_last <= dma_taken;
      failed <= address >= BYTES;
      for (lane = 0; lane < 4; lane = lane + 1) begin
        read_data[8*lane +: 8] <= bytes[address + lane];
        if (write && strobes[lane] && address < BYTES) bytes[address + lane] = data[8*lane +: 8];
      end
    end
  end
endmodule
