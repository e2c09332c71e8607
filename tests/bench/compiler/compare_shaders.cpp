// compare_shaders CORPUS BASELINE
//
// Compiles every .br file under CORPUS with this tree's compiler and with the executable BASELINE, runs both compilers'
// shaders on the same data on the check engine, and compares the outputs. The baseline's shaders are bound by our
// signature, so this tests the slots too. The status is 1 if any differ by more than rounding.
#include <fmt/format.h>

#include <cstdio>
#include <random>

#include "bench/compiler/corpus.h"
#include "compiler/driver/files.h"
#include "harness/runner.h"

namespace fs = std::filesystem;
using namespace brcc;
using harness::Data;
using signature::Role;
using signature::Scalar;

namespace {

/// Two ways to compute `exp` differ by a few ulp, and a long kernel gathers many of those.
constexpr double tolerance = 1e-4;

/// The domain has 256 elements, which fill whole groups and leave no padding. Gathers are larger, since the compilers
/// differ in what lies outside one.
std::vector<unsigned> shapeOf(const signature::Parameter& parameter, const signature::KernelSignature& kernel) {
  using Shapes = std::array<std::vector<unsigned>, 5>;
  const Shapes domains{{{16, 16}, {256}, {16, 16}, {8, 8, 4}, {4, 4, 4, 4}}};
  const Shapes gathers{{{}, {8192}, {256, 256}, {16, 16, 16}, {8, 8, 8, 8}}};
  if (isHostData(parameter.role)) return {};
  if (isReductionResult(parameter.role)) return {1};
  if (parameter.role == Role::Gather) return gathers[parameter.rank()];
  return domains[parameter.role == Role::Scatter ? parameter.rank() : kernel.parameters[kernel.leadingOutput].rank()];
}

template <class Visit>
void forEachComponent(const signature::Element& element, std::size_t bytes, Visit visit) {
  for (std::size_t start = 0; start < bytes; start += element.bytes) {
    for (const signature::Leaf& leaf : element.leaves) {
      for (unsigned lane = 0; lane < leaf.type.width; ++lane)
        visit(leaf.type.scalar, start + leaf.offset + lane * leaf.type.componentBytes());
    }
  }
}

void store(std::byte* target, Scalar scalar, double value) {
  const auto single = static_cast<float>(value);
  const auto integer = static_cast<std::uint32_t>(value);
  const void* real = scalar == Scalar::Double ? static_cast<const void*>(&value) : &single;
  std::memcpy(target, isReal(scalar) ? real : &integer, bitsOf(scalar) / 8);
}

double loadReal(const std::byte* source, Scalar scalar) {
  double wide = 0;
  float single = 0;
  std::memcpy(scalar == Scalar::Double ? static_cast<void*>(&wide) : &single, source, bitsOf(scalar) / 8);
  return scalar == Scalar::Double ? wide : single;
}

/// Small and positive, since any of them may be a size, a step or an index. Constants are 4 or 8, since loops are
/// often unrolled by four.
std::vector<Data> argumentsFor(const signature::KernelSignature& kernel) {
  std::mt19937 random(kernel.parameters.size());
  std::vector<Data> arguments;
  for (const signature::Parameter& parameter : kernel.parameters) {
    Data& data = arguments.emplace_back(Data{.shape = shapeOf(parameter, kernel)});
    data.bytes.resize(signature::countOf(data.shape.empty() ? parameter.extents : data.shape) *
                      parameter.element.bytes);
    forEachComponent(parameter.element, data.bytes.size(), [&](Scalar scalar, std::size_t at) {
      const double value = parameter.role == Role::Constant ? 4 << random() % 2 : 1 + (random() % 4096) / 1024.0;
      store(&data.bytes[at], scalar, value);
    });
  }
  return arguments;
}

/// The largest difference in an argument, relative to its largest finite value. Infinite if integers differ.
double differenceIn(const signature::Element& element, const Data& ours, const Data& theirs) {
  double largest = 0;
  double scale = 0;
  forEachComponent(element, ours.bytes.size(), [&](Scalar scalar, std::size_t at) {
    if (!isReal(scalar)) {
      if (std::memcmp(&ours.bytes[at], &theirs.bytes[at], bitsOf(scalar) / 8) != 0) largest = HUGE_VAL;
      return;
    }
    const double a = loadReal(&ours.bytes[at], scalar);
    const double b = loadReal(&theirs.bytes[at], scalar);
    if (std::isfinite(a)) scale = std::max(scale, std::abs(a));
    if (a == b || (std::isnan(a) && std::isnan(b))) return;
    largest = std::max(largest, std::isfinite(a - b) ? std::abs(a - b) : HUGE_VAL);
  });
  return largest == 0 ? 0 : largest / scale;
}

double differenceBetween(const signature::CompiledKernel& ours, const signature::CompiledKernel& theirs,
                         bool isTranslated) {
  std::vector<Data> mine = argumentsFor(ours.signature);
  std::vector<Data> other = mine;
  const harness::Run how{"check", isTranslated ? harness::Technique::Translated : harness::Technique::RuntimesChoice};
  harness::run(ours, mine, how);
  harness::run(theirs, other, how);
  double largest = 0;
  for (std::size_t i = 0; i < mine.size(); ++i)
    largest = std::max(largest, differenceIn(ours.signature.parameters[i].element, mine[i], other[i]));
  return largest;
}

/// The kernel with the shaders that `-k` wrote at a prefix.
signature::CompiledKernel withShadersAt(const fs::path& prefix, signature::CompiledKernel kernel) {
  for (std::size_t pass = 0; pass < kernel.plain.size(); ++pass) {
    for (const bool isTranslated : {false, true}) {
      const std::string path = driver::ilPath(prefix.string(), kernel.signature.name, pass, isTranslated);
      (isTranslated ? kernel.translated : kernel.plain)[pass] = driver::readInput(path).text;
    }
  }
  return kernel;
}

struct Tally {
  std::size_t equal = 0, close = 0, different = 0;
};

void compareFile(const fs::path& file, const std::string& baseline, const fs::path& prefix, Tally& tally) {
  bench::Command command = bench::commandFor(baseline, file, prefix, {"-k"});
  std::erase(command, "-r");
  bench::spawn(command);
  const std::vector<std::string_view> flags(command.begin() + 1, command.end());
  const auto ours = driver::compile(driver::parseCommandLine(flags), driver::readInput(file), driver::readInclude);
  if (!ours->succeeded()) throw std::runtime_error(harness::messagesOf(*ours));

  for (const signature::CompiledKernel& kernel : ours->kernels) {
    if (kernel.signature.isGatherForm || kernel.plain.empty()) continue;
    const signature::CompiledKernel theirs = withShadersAt(prefix, kernel);
    for (const bool isTranslated : {false, true}) {
      const double difference = differenceBetween(kernel, theirs, isTranslated);
      (difference == 0 ? tally.equal : difference <= tolerance ? tally.close : tally.different) += kernel.plain.size();
      if (difference == 0) continue;
      fmt::print("{}: {}{} differs by {:.1e}\n", file.filename().string(), kernel.signature.name,
                 isTranslated ? ", translated," : "", difference);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: compare_shaders CORPUS BASELINE");
  const bench::WorkFolder work;
  Tally tally;
  for (const fs::path& file : bench::sourcesUnder(argv[1])) compareFile(file, argv[2], work.path() / "theirs", tally);
  fmt::print("{} shaders: {} equal, {} close, {} different\n", tally.equal + tally.close + tally.different, tally.equal,
             tally.close, tally.different);
  return tally.different == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "compare_shaders: %s\n", error.what());
  return 2;
}
