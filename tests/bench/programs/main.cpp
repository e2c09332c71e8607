// Times whole programs beside a peer's hand-fused ones, in turns, and checks that the results agree.
#include <dlfcn.h>
#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "bench/kernels/timing.h"
#include "bench/programs/programs.h"
#include "runtime/device/engines.h"

namespace bench {
namespace {

constexpr int rounds = 7;
/// Each side runs for this long in a row, so that changing the GPU's context and the last wait do not count.
constexpr double roundSeconds = 0.08;
/// Long enough for fusion to find what pays, and to compile it.
constexpr double warmSeconds = 1.5;
/// The sides round differently, and a threshold makes that a step.
constexpr double tolerance = 5e-3;

struct Times {
  double brook = HUGE_VAL, peer = HUGE_VAL;
};

double secondsEach(int times, auto run, auto finish) {
  return secondsFor([&] {
           for (int i = 0; i < times; ++i) run();
           finish();
         }) /
         times;
}

Times bestTimes(Program& program, Peer& peer) {
  const auto brook = [&](int times) {
    return secondsEach(times, [&] { program.runBrook(); }, [&] { program.finishBrook(); });
  };
  const auto theirs = [&](int times) { return secondsEach(times, [&] { program.runPeer(); }, [&] { peer.finish(); }); };
  const int times = static_cast<int>(std::ceil(roundSeconds / theirs(8) / 12)) * 12;
  for (double spent = 0; spent < warmSeconds;) spent += times * brook(times);
  Times best;
  for (int round = 0; round < rounds; ++round) {
    best.peer = std::min(best.peer, theirs(times));
    best.brook = std::min(best.brook, brook(times));
  }
  return best;
}

/// On data of its own, after the timing, so that what is checked is what was fused.
double differenceOf(const NamedProgram& named) {
  const std::unique_ptr<Program> program = named.make();
  for (int i = 0; i < 12; ++i) {
    program->runBrook();
    program->runPeer();
  }
  return program->difference();
}

bool compare(FusedPeer& peer, std::string_view filter) {
  fmt::print("| Program | Brook+ ms | {0} ms | Speed beside {0} | Difference |\n|---|--:|--:|--:|--:|\n",
             peer.machine().name());
  bool agrees = true;
  double logSum = 0, least = HUGE_VAL;
  int count = 0;
  for (const NamedProgram& named : programs(peer)) {
    if (named.name.find(filter) == std::string::npos) continue;
    const Times best = bestTimes(*named.make(), peer.machine());
    const double speed = best.peer / best.brook, difference = differenceOf(named);
    fmt::print("| {} | {:.4g} | {:.4g} | {:.2f} | {:.1g}{} |\n", named.name, best.brook * 1e3, best.peer * 1e3, speed,
               difference, difference <= tolerance ? "" : " WRONG");
    std::fflush(stdout);
    agrees &= difference <= tolerance;
    if (named.isSmall) continue;
    logSum += std::log(speed);
    least = std::min(least, speed);
    ++count;
  }
  if (count != 0) fmt::print("\nGeometric mean {:.2f}, least {:.2f}.\n", std::exp(logSum / count), least);
  return agrees;
}

int run(const char* modulePath, std::string_view filter) {
  void* module = dlopen(modulePath, RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "makeFusedPeer") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  const std::unique_ptr<FusedPeer> peer(reinterpret_cast<decltype(&makeFusedPeer)>(entry)());
  const bool wantsGpu = !peer || peer->machine().gpuName() != nullptr;
  setenv("BRT_RUNTIME", wantsGpu ? "cal" : "cpu", 1);
  const brcc::device::DeviceInfo& device = brcc::device::selectedDevice().info();
  if (!peer || device.isGpu != wantsGpu) throw std::runtime_error("no GPU was found, so there is nothing to report");
  fmt::print("Brook+ on {}\n\n", device.name);
  return compare(*peer, filter) ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argc > 3) throw std::runtime_error("usage: programs_bench PEER.so [PART-OF-A-PROGRAM'S-NAME]");
    return bench::run(argv[1], argc == 3 ? argv[2] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "programs_bench: %s\n", error.what());
    return 1;
  }
}
