// What all benches share. A bench plays script.txt and writes what it sees to log.txt; TypeScript judges the values.

// Unless it is public, Verilator 5.006 takes a file's number for a temporary and loses it.
integer script /* verilator public_flat */;
integer log /* verilator public_flat */;
integer kind, fields, cycle = 0;

initial begin
  script = $fopen("script.txt", "r");
  log = $fopen("log.txt", "w");
  if ($test$plusargs("waves")) begin
    $dumpfile("waves.vcd");
    $dumpvars(0, bench);
  end
end

reg stopped = 0;

task stop;
  begin
    if (!stopped) $fclose(log);
    stopped = 1;
    $finish;
  end
endtask

task fault(input [8*64-1:0] reason);
  begin
    if (!stopped) $fdisplay(log, "fault %0s, in cycle %0d", reason, cycle);
    stop;
  end
endtask

task read_kind;
  begin
    fields = $fscanf(script, "%d", kind);
    if (fields != 1) fault("the bench cannot read its script");
  end
endtask

// Inputs are X while they are not valid, so that any use of them shows. Gates would spread that X too far.
`ifdef NETLIST
`define IDLE 0
`else
`define IDLE 'bx
`endif

// Only Icarus has X. Verilator starts from random values instead.
`ifdef VERILATOR
`define UNKNOWN(value) 1'b0
`else
`define UNKNOWN(value) (^(value) === 1'bx)
`endif
