// compile_bench BRCC CORPUS BASELINE
//
// Compiles every .br file under CORPUS with both compilers, using the BRCCFLAGS of a Makefile beside the file, and
// compares whole-process times and instruction counts. Then it measures how BRCC scales with a kernel's length.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "bench/compiler/corpus.h"

namespace fs = std::filesystem;
using namespace brcc::bench;

namespace {

constexpr int repetitions = 5;

/// Every line that is not blank, a comment, a declaration or the version.
std::size_t countInstructions(const fs::path& shader) {
  std::ifstream text(shader);
  std::size_t count = 0;
  for (std::string line, word; std::getline(text, line);) {
    count += std::istringstream(line) >> word && !word.starts_with(';') && !word.starts_with("dcl_") &&
             !word.starts_with("il_");
  }
  return count;
}

void compareTimes(const std::vector<fs::path>& corpus, const std::array<std::string, 2>& compilers,
                  const fs::path& work) {
  std::array<double, 2> totals{};
  for (const fs::path& file : corpus) {
    std::array<Cost, 2> best;
    for (int i = 0; i < 2 * repetitions; ++i)
      best[i % 2].keepFaster(spawn(commandFor(compilers[i % 2], file, work / std::to_string(i % 2))));
    for (int i = 0; i < 2; ++i) totals[i] += best[i].seconds;
  }
  fmt::print("compile time, {} files, best of {} each: {:.3f} s against {:.3f} s, {:.1f} times lower\n", corpus.size(),
             repetitions, totals[0], totals[1], totals[1] / totals[0]);
}

void compareSizes(const std::vector<fs::path>& corpus, const std::array<std::string, 2>& compilers,
                  const fs::path& work) {
  const std::array folders{work / "ours", work / "theirs"};
  for (int side = 0; side < 2; ++side) {
    fs::create_directory(folders[side]);
    for (std::size_t i = 0; i < corpus.size(); ++i) {
      Command command = commandFor(compilers[side], corpus[i], folders[side] / std::to_string(i), {"-k"});
      std::erase(command, "-r");
      spawn(command);
    }
  }
  std::size_t shaders = 0, ours = 0, theirs = 0;
  double logRatios = 0, worst = HUGE_VAL;
  for (const fs::directory_entry& entry : fs::directory_iterator(folders[1])) {
    if (entry.path().extension() != ".il") continue;
    const std::size_t mine = countInstructions(folders[0] / entry.path().filename());
    const std::size_t baseline = countInstructions(entry.path());
    if (mine == 0) throw std::runtime_error(fmt::format("only the baseline wrote {}", entry.path().string()));
    const double ratio = static_cast<double>(baseline) / static_cast<double>(mine);
    ++shaders;
    ours += mine;
    theirs += baseline;
    logRatios += std::log(ratio);
    worst = std::min(worst, ratio);
  }
  fmt::print("instructions, {} shaders: {} against {}, {:.1f} times fewer (geometric mean), {:.1f} at worst\n", shaders,
             ours, theirs, std::exp(logRatios / static_cast<double>(shaders)), worst);
}

/// Declarations, vector arithmetic, branches, gathers and loops, all of which reach the output.
std::string longKernel(int statements) {
  std::string text = "kernel void k(float4 a<>, float g[], int n, out float4 o<>) {\nfloat4 v0 = a; int i0 = n;\n";
  for (int i = 1; i <= statements / 5; ++i) {
    text += fmt::format(
        "float4 v{0} = v{1}.yzwx * {0}.5f + a;\nint i{0} = (i{1} * 3 + {0}) ^ (i{1} >> 2);\n"
        "if (v{0}.x > a.y) v{0}.xy += g[i{0} & 63];\n{2}v{0}.z -= (float)i{0};\n",
        i, i - 1, i % 8 == 0 ? "for (int j = 0; j < n; ++j) " : "");
  }
  return text + fmt::format("o = v{};\n}}\n", statements / 5);
}

void measureScaling(const std::string& compiler, const fs::path& work) {
  const std::array lengths{2'000, 20'000};
  std::array<Cost, 2> costs;
  const auto fileOf = [&](int length) { return (work / fmt::format("long{}.br", length)).string(); };
  for (const int length : lengths) std::ofstream(fileOf(length)) << longKernel(length);
  // The two take turns of the same number of statements, so that a busy machine slows both alike.
  for (int turn = 0; turn < 2 * repetitions; ++turn) {
    const int length = lengths[turn % 2];
    const int runs = lengths.back() / length;
    Cost mean{.seconds = 0};
    for (int run = 0; run < runs; ++run) {
      const Cost cost = spawn({compiler, fileOf(length)});
      mean = {mean.seconds + cost.seconds / runs, cost.megabytes};
    }
    costs[turn % 2].keepFaster(mean);
  }
  for (std::size_t i = 0; i < lengths.size(); ++i)
    fmt::print("{} statements: {:.3f} s, {:.0f} MB\n", lengths[i], costs[i].seconds, costs[i].megabytes);
  fmt::print("ten times the statements: {:.1f} times the time, {:.1f} times the memory\n",
             costs[1].seconds / costs[0].seconds, costs[1].megabytes / costs[0].megabytes);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: compile_bench BRCC CORPUS BASELINE");
  const std::vector<fs::path> corpus = sourcesUnder(argv[2]);
  const WorkFolder work;
  compareTimes(corpus, {argv[1], argv[3]}, work.path());
  compareSizes(corpus, {argv[1], argv[3]}, work.path());
  measureScaling(argv[1], work.path());
} catch (const std::exception& error) {
  std::fprintf(stderr, "compile_bench: %s\n", error.what());
  return 1;
}
