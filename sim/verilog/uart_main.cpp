// A USB serial adapter for board_bench.v: standard input goes to the board's receive pin, bit by bit, and what its
// transmit pin says goes to standard output. Arguments: CYCLES_PER_BIT START_CYCLES QUIET_CYCLES.
// Simulated time stops once both wires have been quiet for QUIET_CYCLES, until more input comes.
#include <poll.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "Vbench.h"
#include "verilated.h"

static const int STOP_BIT = 9, POLL_CYCLES = 1024;

int main(int argc, char** argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  Vbench bench{&context};
  const double bit_cycles = atof(argv[1]);
  const uint64_t start_cycles = atoll(argv[2]), quiet_cycles = atoll(argv[3]);

  uint8_t queue[1 << 16], incoming = 0;
  ssize_t queued = 0, next = 0;
  uint64_t last_activity = 0, sending_since = 0, receiving_since = 0;
  int received_bits = -1;
  bench.uart_rx = 1;

  for (uint64_t cycle = 0;; cycle++) {
    bench.clk = 0;
    bench.eval();
    bench.clk = 1;
    bench.eval();
    if (cycle < start_cycles) continue;

    if (next < queued) {
      const int bit = (cycle - sending_since) / bit_cycles;
      bench.uart_rx = bit >= STOP_BIT || (queue[next] << 1 >> bit & 1);
      if (bit > STOP_BIT) next++, sending_since = cycle + 1;
      last_activity = cycle;
    } else if (cycle % POLL_CYCLES == 0) {
      fflush(stdout);
      pollfd input{STDIN_FILENO, POLLIN, 0};
      if (poll(&input, 1, cycle - last_activity > quiet_cycles ? -1 : 0) > 0) {
        queued = read(STDIN_FILENO, queue, sizeof queue);
        if (queued <= 0) break;
        next = 0, sending_since = cycle + 1;
      }
    }

    if (received_bits < 0) {
      if (!bench.uart_tx) received_bits = 0, receiving_since = cycle;
    } else if (cycle - receiving_since >= (received_bits + 0.5) * bit_cycles) {
      if (received_bits < STOP_BIT) {
        incoming = incoming >> 1 | bench.uart_tx << 7, received_bits++;
      } else {
        // A byte without its stop bit is lost.
        if (bench.uart_tx) putchar(incoming);
        received_bits = -1, last_activity = cycle;
      }
    }
  }
  bench.final();
}
