// A fixed pipeline gives one result for each set of operands, LATENCY cycles later.
reg [LATENCY-1:0] f_under_way;
always @(posedge clk) f_under_way <= rst ? 0 : {f_under_way, in_valid};
wire assert_one_result_for_each_operand = out_valid == f_under_way[LATENCY-1];
wire cover_full_pipeline = out_valid && &f_under_way;
