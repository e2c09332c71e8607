// Times the kernels of one of the .br files here beside a peer's, in turns, and checks that the results agree.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "bench/kernels/timing.h"
#include "bench/kernels/workloads.h"
#include "runtime/device/engines.h"

namespace bench {
namespace {

constexpr int rounds = 9;
/// A round repeats a kernel for about this long, so that waiting for the last launch does not count.
constexpr double roundSeconds = 0.03;

struct Times {
  double brook = HUGE_VAL, peer = HUGE_VAL, oneCore = HUGE_VAL;
};

Times bestTimes(Trial& trial, Peer& peer, bool withOneCore) {
  const double slower = std::max(secondsFor([&] { trial.runPeer(1); }), secondsFor([&] { trial.runBrook(1); }));
  const int times = std::ceil(roundSeconds / slower);
  Times best;
  for (int round = 0; round < rounds; ++round) {
    // A GPU takes most of a millisecond to change from one side's context to the other's.
    if (peer.gpuName() != nullptr) trial.runPeer(1);
    best.peer = std::min(best.peer, secondsFor([&] { trial.runPeer(times); }) / times);
    if (peer.gpuName() != nullptr) trial.runBrook(1);
    best.brook = std::min(best.brook, secondsFor([&] { trial.runBrook(times); }) / times);
    if (!withOneCore) continue;
    peer.useOneCore(true);
    best.oneCore = std::min(best.oneCore, secondsFor([&] { trial.runBrook(times); }) / times);
    peer.useOneCore(false);
  }
  return best;
}

std::vector<Workload> workloadsOf(Peer& peer) {
  constexpr std::array suites{denseWorkloads, ordinaryWorkloads, primitiveWorkloads};
  return suites[static_cast<std::size_t>(peer.suite())](peer);
}

bool compare(Peer& peer, std::string_view filter) {
  const bool isDense = peer.suite() == Suite::Dense;
  const bool showsScaling = isDense && peer.gpuName() == nullptr;
  fmt::print("| Kernel | Brook+ ms | {0} ms | Speed beside {0} |{1}{2} Difference |\n|---|--:|--:|--:|--:|{3}{4}\n",
             peer.name(), isDense ? " Of copy bandwidth |" : "", showsScaling ? " Beside one core |" : "",
             isDense ? "--:|" : "", showsScaling ? "--:|" : "");
  bool agrees = true;
  double bandwidth = 0, logSum = 0, least = HUGE_VAL;
  int count = 0;
  for (const Workload& workload : workloadsOf(peer)) {
    if (bandwidth != 0 && workload.name.find(filter) == std::string::npos) continue;
    const std::unique_ptr<Trial> trial = workload.prepare();
    // Some kernels work in place, so the results are compared while both sides have run equally often.
    trial->runBrook(1);
    trial->runPeer(1);
    const double difference = trial->difference();
    const Times best = bestTimes(*trial, peer, showsScaling && !workload.isBoundByMemory);
    if (bandwidth == 0) {
      bandwidth = trial->bytes() / std::min(best.peer, best.brook);
      continue;
    }
    const double speed = best.peer / best.brook;
    const bool isRight = difference <= workload.tolerance;
    fmt::print("| {} | {:.4g} | {:.4g} | {:.2f} |", workload.name, best.brook * 1e3, best.peer * 1e3, speed);
    if (workload.isBoundByMemory) {
      fmt::print(" {:.0f}% |{}", 100 * trial->bytes() / best.brook / bandwidth, showsScaling ? " |" : "");
    } else if (isDense) {
      fmt::print(" |{}", showsScaling ? fmt::format(" {:.2f} |", best.oneCore / best.brook) : "");
    }
    fmt::print(" {:.2g}{} |\n", difference, isRight ? "" : " WRONG");
    std::fflush(stdout);
    agrees &= isRight;
    if (workload.isOverhead) continue;
    logSum += std::log(speed);
    least = std::min(least, speed);
    ++count;
  }
  fmt::print("\nGeometric mean {:.2f}, least {:.2f}. A copy moves {:.0f} GB/s, read and written.\n",
             std::exp(logSum / count), least, bandwidth / 1e9);
  return agrees;
}

int run(const char* modulePath, std::string_view filter) {
  void* module = dlopen(modulePath, RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "makePeer") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  const std::unique_ptr<Peer> peer(reinterpret_cast<decltype(&makePeer)>(entry)());
  const bool wantsGpu = !peer || peer->gpuName() != nullptr;
  setenv("BRT_RUNTIME", wantsGpu ? "cal" : "cpu", 1);
  if (!wantsGpu && peer->suite() != Suite::Dense) setenv("BRT_CPU_THREADS", "1", 1);
  const brcc::device::DeviceInfo& device = brcc::device::selectedDevice().info();
  if (!peer || device.isGpu != wantsGpu) throw std::runtime_error("no GPU was found, so there is nothing to report");
  fmt::print("Brook+ on {}; {} on {}\n\n", device.name, peer->name(), wantsGpu ? peer->gpuName() : "the same threads");
  return compare(*peer, filter) ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argc > 3) throw std::runtime_error("usage: kernels_bench PEER.so [PART-OF-A-KERNEL'S-NAME]");
    return bench::run(argv[1], argc == 3 ? argv[2] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernels_bench: %s\n", error.what());
    return 1;
  }
}
