// Puts one port of the RAM on AXI4-Lite, and adds no cycle. A write goes before a read.
module axil_port (
  input  wire        clk,
  input  wire        rst,
  input  wire        awvalid,
  input  wire [31:0] awaddr,
  input  wire        wvalid,
  output wire        wready,  // also awready
  output wire        bvalid,
  input  wire        bready,
  input  wire        arvalid,
  input  wire [31:0] araddr,
  output wire        arready,
  output wire        rvalid,
  input  wire        rready,
  output wire [31:0] rdata,
  output wire [1:0]  resp,    // bresp and rresp
  output wire        request,
  output wire        write,
  output wire [31:0] address,
  input  wire        taken,
  input  wire        answered,
  input  wire [31:0] read_data,
  input  wire        failed
);
  localparam OKAY = 2'b00, DECERR = 2'b11;

  // An answer that the master does not take at once waits here, and the RAM goes on.
  reg waiting, was_write, kept_failed;
  reg [31:0] kept_data;

  assign write = awvalid && wvalid;
  assign request = (write || arvalid) && !waiting;
  assign address = write ? awaddr : araddr;
  assign wready = taken && write;
  assign arready = taken && !write;
  assign bvalid = (answered || waiting) && was_write;
  assign rvalid = (answered || waiting) && !was_write;
  assign rdata = waiting ? kept_data : read_data;
  assign resp = (waiting ? kept_failed : failed) ? DECERR : OKAY;

  always @(posedge clk) begin
    waiting <= !rst && (bvalid && !bready || rvalid && !rready);
    if (taken) was_write <= write;
    if (answered) {kept_failed, kept_data} <= {failed, read_data};
  end
endmodule
