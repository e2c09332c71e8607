// differential FIRST COUNT [cpu] [cuda] [opencl] [source] [--engines-only]
//
// Runs the random kernels of COUNT seeds from FIRST on, at -O0 and optimised, plain and translated, on `check` and on
// the engines named. The first mismatch is shrunk and printed. The check engine's reports go to the standard error.
#include <fmt/ranges.h>

#include <cstdio>

#include "differential/compare.h"

using namespace brcc::differential;

namespace {

void report(const Case& test, const Ways& ways, const std::string& mismatch) {
  fmt::print("seed {}: {}\n", test.seed, mismatch);
  std::fflush(stdout);
  // Each step of shrinking is a compile, so only the way that differs takes part.
  Ways failing{.includesSource = mismatch.find(" on source:") != std::string::npos};
  for (const std::string& engine : ways.engines) {
    if (mismatch.find(" on " + engine + ':') != std::string::npos) failing.engines.push_back(engine);
  }
  const Case small = shrink(test, failing);
  const brcc::harness::Domain domain = small.domain.value_or(brcc::harness::Domain{});
  fmt::print("{}\n// shapes {}, domain at {} of size {} {}\n", small.source, small.shapes, domain.offset, domain.size,
             small.flags);
}

int run(std::uint64_t first, std::uint64_t count, const Ways& ways) {
  for (std::uint64_t start = first, end = 0; start < first + count; start = end) {
    end = std::min((start / seedsWithOneRule + 1) * seedsWithOneRule, first + count);
    std::vector<Case> cases;
    for (std::uint64_t seed = start; seed < end; ++seed) {
      cases.push_back(generate(seed, ways.engines.empty() && !ways.includesSource));
    }
    const auto source = ways.includesSource ? std::optional(buildSource(cases)) : std::nullopt;
    for (const Case& test : cases) {
      if (const auto mismatch = findMismatch(test, ways, source ? &*source : nullptr)) {
        report(test, ways, *mismatch);
        fmt::print("{} passed, 1 failed\n", test.seed - first);
        return 1;
      }
    }
  }
  fmt::print("{} passed, 0 failed\n", count);
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3)
    throw std::invalid_argument("usage: differential FIRST COUNT [cpu] [cuda] [opencl] [source] [--engines-only]");
  Ways ways{{argv + 3, argv + argc}};
  ways.includesSource = std::erase(ways.engines, "source") != 0;
  ways.testsOnlyEngines = std::erase(ways.engines, "--engines-only") != 0;
  return run(std::stoull(argv[1]), std::stoull(argv[2]), ways);
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 2;
}
