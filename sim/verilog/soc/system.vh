// What the Wishbone and AXI4-Lite systems share. sim/firmware/system.h is the firmware's side of it.

`define CPU_PARAMETERS \
  .BARREL_SHIFTER(1), .ENABLE_MUL(1), .ENABLE_DIV(1), .ENABLE_IRQ(1), .LATCHED_IRQ(~(32'd1 << CORE_IRQ))

localparam CORE_PAGE = 20'h40000;
localparam CORE_IRQ = 3;  // a level
// The top four words of the RAM. Writing one of the last three acts at once, in no simulated time.
localparam HOST_BUFFER = 32'hfff0, HOST_RECEIVE = 32'hfff4, HOST_SEND = 32'hfff8, HOST_EXIT = 32'hfffc;

integer cycle = 0, max_cycles, log, i;
wire rst = cycle < 4;
wire trap, irq;

wire cpu_request, cpu_write, cpu_taken, cpu_answered, cpu_fetches;
wire dma_request, dma_keeps_turn, dma_write, dma_taken, dma_answered, failed;
wire [31:0] cpu_address, cpu_data, dma_address, dma_data, read_data;
wire [3:0] cpu_strobes, dma_strobes;
ram ram (.*);

reg [7:0] input_bytes [0:65535], random_bytes [0:65535];
integer input_used = 0, random_used = 0, random_count;

initial begin
  if (!$value$plusargs("max_cycles=%d", max_cycles)) $fatal(1, "give +max_cycles");
  if (!$value$plusargs("random_count=%d", random_count)) $fatal(1, "give +random_count");
  log = $fopen("log.txt", "w");
  $readmemh("input.hex", input_bytes);
  $readmemh("random.hex", random_bytes);
  $readmemh("firmware.hex", ram.bytes);
end

task stop(input string reason, input [31:0] value);
  $fdisplay(log, "%s %0d", reason, value);
  $fflush(log);
  $finish;
endtask

reg [31:0] buffer;
always @(posedge clk) begin
  cycle <= cycle + 1;
  if (cpu_taken && cpu_write)
    case (cpu_address)
      HOST_BUFFER: buffer <= cpu_data;
      HOST_RECEIVE: begin
        for (i = 0; i < cpu_data; i = i + 1) ram.bytes[buffer + i] = input_bytes[input_used + i];
        input_used <= input_used + cpu_data;
      end
      HOST_SEND: begin
        $fwrite(log, "sent ");
        for (i = 0; i < cpu_data; i = i + 1) $fwrite(log, "%h", ram.bytes[buffer + i]);
        $fwrite(log, "\n");
      end
      HOST_EXIT: stop("exit", cpu_data);
    endcase
  if (!rst && trap) stop("trap", fetched);
  if (!rst && cpu_answered && failed) stop("unmapped", cpu_address);
  if (!rst && refused) stop("refused", cpu_address);
  if (cycle == max_cycles) stop("hung", fetched);
end

// The profile: each cycle goes to the instruction that was fetched last.
reg [31:0] fetched = 0;
integer spent [0:16383];
initial foreach (spent[word]) spent[word] = 0;
always @(posedge clk) begin
  if (cpu_taken && cpu_fetches) fetched <= cpu_address;
  spent[fetched[15:2]] = spent[fetched[15:2]] + 1;
end
final foreach (spent[word]) if (spent[word] > 0) $fdisplay(log, "spent %0d %0d", 4 * word, spent[word]);

// The random generator's model offers the words of a file, so that the answers are known. At its end, it stalls.
wire random_valid = random_used < random_count;
wire random_ready;
wire [`WORD_BITS-1:0] random_data;
for (genvar lane = 0; lane < `WORD_BITS / 8; lane = lane + 1)
  assign random_data[8*lane +: 8] = random_bytes[random_used + lane];
always @(posedge clk) if (!rst && random_valid && random_ready) random_used <= random_used + `WORD_BITS / 8;

wire sideload_valid, sideload_last;
wire sideload_ready = 1;
wire [`WORD_BITS-1:0] sideload_data;
