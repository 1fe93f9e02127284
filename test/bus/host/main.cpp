// The generated C driver on a Verilated front end. It answers each line of standard input with one line of JSON.
// bench.v, config.h and calls.c come from host.ts.
#include <sstream>

#include "system.h"
#include "master.h"

static const uintptr_t BASE = 0x40000000;
static const unsigned POLL_GAP_CYCLES = 100, MAX_SLEEP_CYCLES = 200000;

// The driver's accesses in the current call: a letter each, for DATA_IN, DATA_OUT and any other.
static std::string accesses;
static unsigned refusals, sleeps;
// The CPU has no bus-error input, so a refused read gives zero.
static uint32_t for_driver(bool write, uintptr_t base, uint32_t offset, uint32_t word) {
  if (base != BASE) fail("the driver lost its base address");
  static unsigned polls;
  polls = !write && offset == MACRO(STATUS) ? polls + 1 : 0;
  if (polls > 1 && settings["sparsePolls"])
    for (unsigned i = 0; i < POLL_GAP_CYCLES * std::min(polls, 30u); i++) tick();
  if (settings["clearsDone"] && bench->irq) transact(true, MACRO(CONTROL), MACRO(CONTROL_CLEAR_DONE));
  accesses += offset == MACRO(DATA_IN) ? 'i' : offset == MACRO(DATA_OUT) ? 'o' : '-';

  const unsigned at = settings["faultAt"];
  const Fault fault = Fault(settings["fault"]);
  const bool strikes = accesses.size() == at, has_struck = at && accesses.size() >= at;
  if (has_struck && fault == DEAD_ZEROS) return 0;
  if (has_struck && fault == DEAD_ONES) return ~0u;
  if (strikes && fault == LOST) return 0;
  if (strikes && fault == REFUSED) offset++;
  if (strikes && fault == REPEATED) transact(write, offset, word);
  if (strikes && fault == STRAY_READ) transact(false, MACRO(DATA_OUT));
  if (strikes && fault == STRAY_WRITE) transact(true, MACRO(DATA_IN), 1);
  const Response response = transact(write, offset, word);
  refusals += response.refused;
  return has_struck && fault == READS_ZEROS ? 0 : has_struck && fault == READS_ONES ? ~0u : response.word;
}

// The CPU's view of memory. The DMA sees none of it but what the driver flushes, as with a write-back cache.
static Bytes cache(MEMORY_BYTES);
static const uint8_t GUARD = 0xa5;
static const uint32_t BUFFER_SPACING = MEMORY_BYTES / 4;

static size_t offset_of(const void* buffer) { return static_cast<const uint8_t*>(buffer) - cache.data(); }

extern "C" {
uint32_t DRIVER(read)(uintptr_t base, uint32_t offset) { return for_driver(false, base, offset, 0); }
void DRIVER(write)(uintptr_t base, uint32_t offset, uint32_t word) { for_driver(true, base, offset, word); }

uintptr_t DRIVER(dma_address)(const void* buffer, uint32_t) {
  return settings["dma"] ? MEMORY_BASE + offset_of(buffer) : UINTPTR_MAX;
}
void DRIVER(dma_flush)(const void* buffer, uint32_t bytes) { memcpy(&memory[offset_of(buffer)], buffer, bytes); }
void DRIVER(dma_invalidate)(void* buffer, uint32_t bytes) { memcpy(buffer, &memory[offset_of(buffer)], bytes); }

void DRIVER(on_interrupt)(uintptr_t base);
void mask_interrupts() {}
void unmask_interrupts() {
  if (bench->irq) DRIVER(on_interrupt)(BASE);
}
void wait_for_interrupt() {
  sleeps++;
  for (unsigned slept = 0; !bench->irq; tick())
    if (++slept > MAX_SLEEP_CYCLES) fail("the firmware sleeps for ever");
}

// Two builds of the driver: as GCC sees it, and as a compiler that offers only C99 does.
int call_native(const char* name, uintptr_t base, const unsigned* n, int asleep);
int call_portable(const char* name, uintptr_t base, const unsigned* n, int asleep);
}

struct Span {
  uint32_t at, bytes;
  bool is_output;
};
static std::vector<Span> spans;
static Bytes given;

// calls.c asks for each buffer of a call in turn.
extern "C" void* buffer(uint32_t bytes, int is_output) {
  const uint32_t at = spans.size() * BUFFER_SPACING + 64 + settings[is_output ? "outputSkew" : "inputSkew"];
  spans.push_back({at, bytes, is_output != 0});
  if (!is_output) {
    if (given.size() < bytes) fail("the call's input is too short");
    std::copy_n(given.begin(), bytes, &cache[at]);
    given.erase(given.begin(), given.begin() + bytes);
  }
  return &cache[at];
}

static void print_bytes(const char* key, const Bytes& bytes) {
  printf("\"%s\": \"", key);
  for (uint8_t byte : bytes) printf("%02x", byte);
  printf("\", ");
}

static void call(const std::string& name, const unsigned* n, const Bytes& input) {
  for (Bytes* view : {&cache, &memory}) std::fill(view->begin(), view->end(), GUARD);
  given = input;
  spans.clear(), accesses.clear(), sideloaded.clear();
  cycles = refusals = sleeps = dma_accesses = dma_writes = longest_burst = 0;
  const int result = (settings["portable"] ? call_portable : call_native)(name.c_str(), BASE, n, settings["asleep"]);
  Bytes output;
  for (Span span : spans) {
    if (span.is_output) output.insert(output.end(), &cache[span.at], &cache[span.at + span.bytes]);
    for (Bytes* view : {&cache, &memory}) std::fill_n(view->begin() + span.at, span.bytes, GUARD);
  }
  for (Bytes* view : {&cache, &memory})
    if (std::count(view->begin(), view->end(), GUARD) != MEMORY_BYTES) fail("a byte outside the buffers was written");
  print_bytes("output", output);
  printf("\"result\": %d, \"refusals\": %u, \"sleeps\": %u, \"accesses\": \"%s\", ", result, refusals, sleeps, accesses.c_str());
}

// A line is a verb, a name, four numbers and perhaps bytes in hex.
static void serve(std::istringstream line) {
  std::string verb, name, hex;
  unsigned n[4];
  line >> verb >> name >> n[0] >> n[1] >> n[2] >> n[3] >> hex;
  Bytes bytes;
  for (size_t i = 0; i < hex.size(); i += 2) bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));

  printf("{");
  if (verb == "call") call(name, n, bytes);
  if (verb == "read" || verb == "write") {
    const Response response = transact(verb == "write", n[0], n[1], n[2]);
    printf("\"refused\": %s, \"word\": %u, ", response.refused ? "true" : "false", response.word);
  }
  if (verb == "set") {
    settings[name] = n[0];
    dawdling = settings["dawdling"];
    dma_error_at = settings["dmaErrorAt"];
    dma_silent_from = settings["dmaSilentFrom"];
    bench->sabotage = settings["sabotage"];
  }
  if (verb == "idle") {
    dice.seed(1);
    bench->rst = name == "reset";
    bench->dump = name == "dump";
    for (unsigned i = 0; i < n[0] && (name != "accesses" || dma_accesses < n[1]); i++) tick();
    bench->rst = bench->dump = 0;
  }
  if (verb == "random") random_bytes.assign(bytes.begin(), bytes.end());
  if (verb == "watch")
    for (size_t i = 0; i + 4 <= bytes.size(); i += 2) secrets.insert(bytes[i] | bytes[i + 1] << 8 | bytes[i + 2] << 16 | bytes[i + 3] << 24);
  if (verb == "poke") memory = bytes, memory.resize(MEMORY_BYTES), dma_accesses = dma_writes = 0;
  if (verb == "peek") print_bytes("memory", memory);
  print_bytes("sideloaded", sideloaded);
  printf("\"irq\": %d, \"cycles\": %u, \"leaks\": %u, ", bench->irq, cycles, leaks);
  printf("\"dmaAccesses\": %u, \"dmaWrites\": %u, \"longestBurst\": %u}\n", dma_accesses, dma_writes, longest_burst);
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
