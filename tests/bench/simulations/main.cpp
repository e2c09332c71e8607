// Times whole programs at three sizes beside a peer's, in turns, and checks that the results agree.
#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "bench/kernels/timing.h"
#include "bench/simulations/simulation.h"
#include "runtime/device/engines.h"

namespace bench {
namespace {

/// On a CPU their streams fit in the cores' own caches, in the shared one, and in neither.
constexpr std::array sizeNames{"small", "medium", "large"};

struct Program {
  std::string_view name;
  std::array<int, sizeNames.size()> sizes;
  bool isHeldOut = false;  ///< Written after the tuning, to show what a new program can expect.
};

constexpr auto programs = std::to_array<Program>({
    {"heat", {256, 1000, 5000}},
    {"3D wave", {40, 100, 300}},
    {"reaction-diffusion", {160, 700, 3500}},
    {"lattice Boltzmann", {96, 350, 1600}},
    {"conjugate gradients", {160, 600, 3000}},
    {"multigrid", {128, 1024, 4096}},
    {"bitonic sort", {1 << 15, 1 << 19, 1 << 23}},
    {"FFT", {16, 256, 8192}},
    {"particles in cells", {64, 256, 1024}},
    {"breadth-first search", {10'000, 200'000, 3'000'000}},
    {"k-means", {1 << 15, 1 << 20, 1 << 24}},
    {"n-body", {512, 2048, 16384}},
    {"gas in a tube", {20'000, 400'000, 8'000'000}, true},
    {"seismic waves", {200, 900, 4500}, true},
    {"denoising", {160, 700, 3500}, true},
    {"oscillators", {30'000, 600'000, 12'000'000}, true},
    {"knapsack", {60'000, 1'000'000, 20'000'000}, true},
    {"cloth", {150, 600, 3000}, true},
});

constexpr int rounds = 5, stepsCompared = 6;
constexpr double roundSeconds = 0.05;
/// Long enough for fusion to find what pays, and to compile it.
constexpr double warmSeconds = 0.5;
/// The sides round differently, and some programs amplify that.
constexpr double tolerance = 5e-3;

/// The norm of the difference, relative to that of the peer's result.
double differenceOf(Simulation& ours, Simulation& theirs) {
  const std::vector<float> actual = ours.result(), expected = theirs.result();
  double error = actual.size() == expected.size() ? 0 : NAN, norm = 0;
  for (std::size_t i = 0; i < actual.size() && i < expected.size(); ++i) {
    error += std::pow(actual[i] - expected[i], 2);
    norm += std::pow(expected[i], 2);
  }
  return std::sqrt(error / norm);
}

struct Times {
  double ours = HUGE_VAL, theirs = HUGE_VAL;
};

Times bestTimes(Simulation& ours, Simulation& theirs) {
  const auto secondsEach = [](Simulation& simulation, int steps) {
    // The other side's threads stop spinning.
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return secondsFor([&] { simulation.run(steps); }) / steps;
  };
  int steps = 2;
  while (steps * secondsEach(theirs, steps) < roundSeconds) steps *= 2;
  for (double spent = 0; spent < warmSeconds;) spent += secondsFor([&] { ours.run(steps); });
  Times best;
  for (int round = 0; round < rounds && (round < 2 || steps * best.theirs < 10 * roundSeconds); ++round) {
    best.theirs = std::min(best.theirs, secondsEach(theirs, steps));
    best.ours = std::min(best.ours, secondsEach(ours, steps));
  }
  return best;
}

struct Summary {
  void add(double speed) {
    logSum += std::log(speed);
    least = std::min(least, speed);
    ++count;
  }
  void print(std::string_view title) const {
    if (count != 0) fmt::print("{}: geometric mean {:.2f}, least {:.2f}.\n", title, std::exp(logSum / count), least);
  }

  double logSum = 0, least = HUGE_VAL;
  int count = 0;
};

bool compare(const Simulations& peer, std::string_view filter) {
  fmt::print("| Program | Size | Brook+ ms | {0} ms | Speed beside {0} |\n|---|--:|--:|--:|--:|\n", peer.name());
  bool agrees = true;
  std::array<Summary, 2> summaries;
  for (const Program& program : programs) {
    for (std::size_t i = 0; i < sizeNames.size(); ++i) {
      const int size = program.sizes[i];
      if (fmt::format("{} {}{}", program.name, sizeNames[i], program.isHeldOut ? " held out" : "").find(filter) ==
          std::string::npos)
        continue;
      const auto makeOurs = (program.isHeldOut ? heldOutInBrook() : tunedInBrook()).at(program.name);
      const Times best = bestTimes(*makeOurs(size), *peer.make(program.name, size));
      // On data of its own, after the timing, so that what is checked is what was fused.
      const std::unique_ptr<Simulation> ours = makeOurs(size), theirs = peer.make(program.name, size);
      const int steps = best.theirs < roundSeconds ? stepsCompared : 2;
      ours->run(steps);
      theirs->run(steps);
      const bool isRight = differenceOf(*ours, *theirs) <= tolerance;
      fmt::print("| {} | {} | {:.4g} | {:.4g} | {:.2f}{} |\n", program.name, size, best.ours * 1e3, best.theirs * 1e3,
                 best.theirs / best.ours, isRight ? "" : " WRONG");
      std::fflush(stdout);
      agrees &= isRight;
      summaries[program.isHeldOut].add(best.theirs / best.ours);
    }
  }
  summaries[0].print("\nTuned programs");
  summaries[1].print("\nHeld-out programs");
  return agrees;
}

int run(const char* modulePath, std::string_view filter) {
  void* module = dlopen(modulePath, RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "makeSimulations") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  const std::unique_ptr<Simulations> peer(reinterpret_cast<decltype(&makeSimulations)>(entry)());
  if (peer && !peer->isOnGpu()) setenv("BRT_RUNTIME", "cpu", 1);
  const brcc::device::DeviceInfo& device = brcc::device::selectedDevice().info();
  if (!peer || device.isGpu != peer->isOnGpu())
    throw std::runtime_error("no GPU was found, so there is nothing to report");
  fmt::print("Brook+ on {}, through {}\n\n", device.name, device.engine);
  return compare(*peer, filter) ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argc > 3) throw std::runtime_error("usage: simulations_bench PEER.so [PART-OF-A-NAME-AND-SIZE]");
    return bench::run(argv[1], argc == 3 ? argv[2] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "simulations_bench: %s\n", error.what());
    return 1;
  }
}
