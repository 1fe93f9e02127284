// dma.vh asserts this: launch comes at most once, while the DMA is busy, and 2 cycles after start.
reg [1:0] f_started;
always @(posedge clk) f_started <= rst ? 0 : {f_started, start};
wire assume_launch_follows_start = !launch || f_started[1];
wire assert_dma_ends_first = !(finished && dma_busy);
