// A bus master for a Verilated front end, with the generated C driver on top. It answers each line of
// standard input with one line. bench.v, config.h and the driver come from host.ts.
#include <cstdlib>
#include <iostream>
#include <random>
#include <sstream>
#include <vector>

#include "Vbench.h"
#include "config.h"
#include "verilated.h"

static Vbench* bench;
static std::mt19937 dice;
static bool dawdling;
static unsigned cycles, refusals;
static const uintptr_t BASE = 0x40000000;
// No access may wait for the core.
static const unsigned PATIENCE = 3;

static void fail(const char* reason) {
  std::cerr << reason << " in cycle " << cycles << std::endl;
  std::exit(1);
}

static void tick() {
  bench->clk = 0;
  bench->eval();
  bench->clk = 1;
  bench->eval();
  cycles++;
}

static void dawdle() {
  while (dawdling && dice() % 2) tick();
}

static void tick_until(const CData& one, const CData& other = 0) {
  bench->eval();
  for (unsigned waited = 0; !one && !other; tick())
    if (++waited > PATIENCE) fail("the bus hangs");
}

struct Response {
  bool refused;
  uint32_t word;
};

#ifdef AXIL
static Response transact(bool write, uint32_t address, uint32_t word, unsigned strobes) {
  CData& valid = write ? bench->s_axil_bvalid : bench->s_axil_rvalid;
  CData& ready = write ? bench->s_axil_bready : bench->s_axil_rready;
  if (write) {
    bench->s_axil_awaddr = address;
    bench->s_axil_wdata = word;
    bench->s_axil_wstrb = strobes;
    (dice() % 2 ? bench->s_axil_awvalid : bench->s_axil_wvalid) = 1;
    dawdle();
    bench->s_axil_awvalid = bench->s_axil_wvalid = 1;
  } else {
    bench->s_axil_araddr = address;
    bench->s_axil_arvalid = 1;
  }
  tick_until(write ? bench->s_axil_awready : bench->s_axil_arready);
  tick();
  bench->s_axil_awvalid = bench->s_axil_wvalid = bench->s_axil_arvalid = 0;
  bench->s_axil_wdata = dice();
  tick_until(valid);
  dawdle();
  const Response response{(write ? bench->s_axil_bresp : bench->s_axil_rresp) != 0, bench->s_axil_rdata};
  ready = 1;
  tick();
  ready = 0;
  return response;
}
#else
static Response transact(bool write, uint32_t address, uint32_t word, unsigned strobes) {
  bench->wb_cyc_i = bench->wb_stb_i = 1;
  bench->wb_we_i = write;
  bench->wb_adr_i = address;
  bench->wb_dat_i = word;
  bench->wb_sel_i = strobes;
  tick_until(bench->wb_ack_o, bench->wb_err_o);
  const Response response{bench->wb_err_o != 0, bench->wb_dat_o};
  tick();
  bench->wb_cyc_i = bench->wb_stb_i = 0;
  bench->wb_dat_i = dice();
  dawdle();
  return response;
}
#endif

static uint32_t for_driver(bool write, uintptr_t base, uint32_t offset, uint32_t word) {
  if (base != BASE) fail("the driver lost its base address");
  const Response response = transact(write, offset, word, 15);
  refusals += response.refused;
  return response.word;
}

uint32_t DRIVER(read)(uintptr_t base, uint32_t offset) { return for_driver(false, base, offset, 0); }
void DRIVER(write)(uintptr_t base, uint32_t offset, uint32_t word) { for_driver(true, base, offset, word); }

using Bytes = std::vector<uint8_t>;

static int call(const std::string& name, const unsigned* n, const Bytes& in, Bytes& out) {
  if (name == "probe") return DRIVER(probe)(BASE);
  if (name == "zeroize") return DRIVER(zeroize)(BASE);
#ifdef KEM
  const unsigned set = n[0], ek = MACRO(EK_BYTES)(set), dk = MACRO(DK_BYTES)(set), c = MACRO(C_BYTES)(set);
  out.resize(name == "keygen" ? ek + dk : name == "encaps" ? 32 + c : 32);
  if (name == "keygen") return DRIVER(keygen)(BASE, set, in.data(), in.data() + 32, out.data(), out.data() + ek);
  if (name == "encaps") return DRIVER(encaps)(BASE, set, in.data(), in.data() + ek, out.data(), out.data() + 32);
  return DRIVER(decaps)(BASE, set, in.data(), in.data() + dk, out.data());
#else
  if (name == "load") return DRIVER(load)(BASE, n[0], reinterpret_cast<const uint16_t*>(in.data()));
  if (name == "compute") return DRIVER(compute)(BASE, n[0], n[1], n[2], n[3]);
  out.resize(512);
  return DRIVER(unload)(BASE, n[0], reinterpret_cast<uint16_t*>(out.data()));
#endif
}

// A line is a name, four numbers and perhaps bytes in hex. Its answer is a JSON object.
static void serve(std::istringstream line) {
  std::string name, hex;
  unsigned n[4];
  line >> name >> n[0] >> n[1] >> n[2] >> n[3] >> hex;
  if (name == "read" || name == "write") {
    const Response response = transact(name == "write", n[0], n[1], n[2]);
    printf("{\"refused\": %s, \"word\": %u}\n", response.refused ? "true" : "false", response.word);
  } else if (name == "idle" || name == "reset") {
    dice.seed(1);
    dawdling = n[1];
    bench->rst = name == "reset";
    bench->dump = n[2];
    for (unsigned i = 0; i < n[0]; i++) tick();
    bench->rst = bench->dump = 0;
    printf("{\"irq\": %d}\n", bench->irq);
  } else {
    Bytes in, out;
    for (size_t i = 0; i < hex.size(); i += 2) in.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
    cycles = refusals = 0;
    const int result = call(name, n, in, out);
    printf("{\"result\": %d, \"refusals\": %u, \"cycles\": %u, \"output\": \"", result, refusals, cycles);
    for (uint8_t byte : out) printf("%02x", byte);
    printf("\"}\n");
  }
  fflush(stdout);
}

int main(int argc, char** argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.randReset(2);
  bench = new Vbench{&context};
  CLEAR_INPUTS;
  for (std::string line; std::getline(std::cin, line);) serve(std::istringstream(line));
}
