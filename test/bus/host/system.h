// What surrounds a Verilated front end in each cycle: a memory for its DMA, a random generator and a sideload receiver.
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>
#include <random>
#include <unordered_set>
#include <vector>

#include "Vbench.h"
#include "config.h"
#include "verilated.h"

using Bytes = std::vector<uint8_t>;

static Vbench* bench;
static std::mt19937 dice;
// Settings of host.ts. One that was never set is zero.
static std::map<std::string, unsigned> settings;
static bool dawdling;
static unsigned cycles;

static void fail(const char* reason) {
  std::cerr << reason << " in cycle " << cycles << std::endl;
  std::exit(1);
}

static const uint32_t MEMORY_BASE = 0x80000000, MEMORY_BYTES = 0x8000;
static Bytes memory(MEMORY_BYTES);
static unsigned dma_accesses, dma_writes, longest_burst;
// The access, counting from 1, that gets an error, and the first that gets no answer.
static unsigned dma_error_at, dma_silent_from;

struct Response {
  bool refused;
  uint32_t word;
};

static Response access_memory(bool write, uint32_t address, uint32_t word) {
  const uint32_t offset = address - MEMORY_BASE;
  if (++dma_accesses == dma_error_at || offset >= MEMORY_BYTES) return {true, uint32_t(dice())};
  dma_writes += write;
  write ? memcpy(&memory[offset], &word, 4) : memcpy(&word, &memory[offset], 4);
  return {false, word};
}

static bool is_silent() { return dma_silent_from && dma_accesses + 1 >= dma_silent_from; }
static bool is_eager() { return !dawdling || dice() % 2; }

#if !DMA
static void serve_dma() {}
#elif defined(AXIL)
static void serve_dma() {
  static std::deque<Response> reads, writes;
  static std::deque<uint32_t> addresses, words;
  bench->m_axil_rvalid = !reads.empty() && is_eager();
  bench->m_axil_rdata = bench->m_axil_rvalid ? reads.front().word : dice();
  bench->m_axil_rresp = bench->m_axil_rvalid ? 2 * reads.front().refused : dice() % 4;
  bench->m_axil_bvalid = !writes.empty() && is_eager();
  bench->m_axil_bresp = bench->m_axil_bvalid ? 3 * writes.front().refused : dice() % 4;
  if (bench->m_axil_rvalid && bench->m_axil_rready) reads.pop_front();
  if (bench->m_axil_bvalid && bench->m_axil_bready) writes.pop_front();

  for (CData* ready : {&bench->m_axil_arready, &bench->m_axil_awready, &bench->m_axil_wready})
    *ready = !bench->rst && !is_silent() && is_eager();
  if (bench->m_axil_arvalid && bench->m_axil_arready) reads.push_back(access_memory(false, bench->m_axil_araddr, 0));
  if (bench->m_axil_awvalid && bench->m_axil_awready) addresses.push_back(bench->m_axil_awaddr);
  if (bench->m_axil_wvalid && bench->m_axil_wready) words.push_back(bench->m_axil_wdata);
  if (!addresses.empty() && !words.empty()) {
    writes.push_back(access_memory(true, addresses.front(), words.front()));
    addresses.pop_front(), words.pop_front();
  }
  if (bench->rst) addresses.clear(), words.clear();
}
#else
// One wait state, or any number from none up when dawdling.
static void serve_dma() {
  static unsigned waited, burst;
  const bool asked = bench->wbm_cyc_o && bench->wbm_stb_o && !bench->rst;
  const bool answers = asked && !is_silent() && (dawdling ? dice() % 2 : waited > 0);
  const Response response = answers ? access_memory(bench->wbm_we_o, bench->wbm_adr_o, bench->wbm_dat_o) : Response{};
  bench->wbm_ack_i = answers && !response.refused;
  bench->wbm_err_i = answers && response.refused;
  bench->wbm_dat_i = answers ? response.word : dice();
  waited = asked && !answers ? waited + 1 : 0;
  burst = asked ? burst + answers : 0;
  longest_burst = std::max(longest_burst, burst);
}
#endif

// The generator stalls once it has given these.
static std::deque<uint8_t> random_bytes;
static Bytes sideloaded;

static void serve_side_ports() {
#if KEY_SLOTS
  const size_t size = sizeof bench->random_data;
  bench->random_valid = random_bytes.size() >= size;
  if (bench->random_valid) std::copy_n(random_bytes.begin(), size, reinterpret_cast<uint8_t*>(&bench->random_data));
  bench->sideload_ready = is_eager();
  bench->eval();
  if (bench->random_valid && bench->random_ready) random_bytes.erase(random_bytes.begin(), random_bytes.begin() + size);
  const uint8_t* beat = reinterpret_cast<uint8_t*>(&bench->sideload_data);
  if (bench->sideload_valid && bench->sideload_ready) sideloaded.insert(sideloaded.end(), beat, beat + size);
#endif
}

// How often a data output of either bus has shown one of these words, whether or not anything was valid.
static std::unordered_set<uint32_t> secrets;
static unsigned leaks;

static void tick() {
  bench->clk = 0;
  serve_dma();
  serve_side_ports();
  bench->eval();
  bench->clk = 1;
  bench->eval();
  cycles++;
  if (!secrets.empty())
    for (uint32_t word : {DATA_OUTPUTS}) leaks += secrets.count(word);
}
