// The clock for Verilator. Under Icarus, clock.v gives it.
#include "Vbench.h"
#include "verilated.h"

int main(int argc, char** argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.traceEverOn(true);
  context.fatalOnError(false);  // An abort would lose the end of the log.
  Vbench bench{&context};
  for (bench.clk = 0; !context.gotFinish(); bench.clk = !bench.clk) {
    bench.eval();
    context.timeInc(5);
  }
  bench.final();
  return context.gotError();
}
