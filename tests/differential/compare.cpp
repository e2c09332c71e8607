#include "differential/compare.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace brcc::differential {
namespace {

using harness::Data;

std::unique_ptr<driver::Compilation> mustCompile(std::string_view source, std::string_view flags) {
  auto compilation = harness::compile(source, flags);
  if (!compilation->succeeded()) throw std::invalid_argument(harness::messagesOf(*compilation));
  return compilation;
}

template <class Real>
bool isNan(const std::byte* bytes) {
  Real value;
  std::memcpy(&value, bytes, sizeof value);
  return std::isnan(value);
}

/// Any NaN is as good as another.
std::optional<std::string> difference(const signature::Parameter& parameter, const Data& expected, const Data& actual) {
  if (expected.bytes == actual.bytes) return std::nullopt;
  if (expected.shape != actual.shape)
    return fmt::format("{} has the shape {}, not {}", parameter.name, actual.shape, expected.shape);
  const std::size_t stride = parameter.element.bytes;
  for (std::size_t element = 0; element < expected.bytes.size() / stride; ++element) {
    for (const signature::Leaf& leaf : parameter.element.leaves) {
      const signature::Numeric type = leaf.type;
      const std::size_t size = type.componentBytes();
      for (std::size_t lane = 0; lane < type.width; ++lane) {
        const std::size_t at = element * stride + leaf.offset + lane * size;
        const auto isRealNan = [&](const Data& data) {
          return isReal(type.scalar) && size >= 4 && (size == 4 ? isNan<float> : isNan<double>)(&data.bytes[at]);
        };
        std::uint64_t wanted = 0, got = 0;
        std::memcpy(&wanted, &expected.bytes[at], size);
        std::memcpy(&got, &actual.bytes[at], size);
        if (wanted == got || (isRealNan(expected) && isRealNan(actual))) continue;
        return fmt::format("{}[{}]{}.{} is {:#x}, not {:#x}", parameter.name, element, leaf.path, "xyzw"[lane], got,
                           wanted);
      }
    }
  }
  return std::nullopt;
}

/// Gives what the kernel prints, and which of its assertions fail.
std::string runAndListen(const signature::CompiledKernel& kernel, std::vector<Data>& arguments,
                         const harness::Run& how) {
  if (kernel.signature.messages.empty()) {
    harness::run(kernel, arguments, how);
    return {};
  }
  harness::CapturedOutput output;
  try {
    harness::run(kernel, arguments, how);
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).find("assert(") == std::string_view::npos) throw;
    return output.text() + error.what();
  }
  return output.text();
}

using Lines = std::vector<std::string>;

/// Past the statement that starts at `first`, with its blocks.
std::size_t endOfStatement(const Lines& lines, std::size_t first) {
  std::ptrdiff_t depth = 0;
  do {
    depth += std::ranges::count(lines[first], '{') - std::ranges::count(lines[first], '}');
  } while (++first < lines.size() && depth > 0);
  return first;
}

class Shrinker {
public:
  Shrinker(Case test, const Ways& ways) : best_(std::move(test)), ways_(ways) {
    for (const llvm::StringRef line : llvm::split(best_.source, '\n')) lines_.emplace_back(line);
  }

  Case run() && {
    for (std::size_t size = 0; size != best_.source.size();) {
      size = best_.source.size();
      for (std::size_t i = lines_.size(); i-- > 0;) removeStatement(i);
      for (std::size_t i = 0; i < lines_.size(); ++i) simplifyLine(i);
    }
    return std::move(best_);
  }

private:
  bool accept(const Lines& lines) {
    Case candidate = best_;
    candidate.source = llvm::join(lines, "\n");
    try {
      const auto source = ways_.includesSource ? std::optional(buildSource({&candidate, 1})) : std::nullopt;
      if (!findMismatch(candidate, ways_, source ? &*source : nullptr)) return false;
    } catch (const std::invalid_argument&) {
      return false;
    }
    lines_ = lines;
    best_ = std::move(candidate);
    return true;
  }

  void removeStatement(std::size_t first) {
    const llvm::StringRef line = llvm::StringRef(lines_[first]).trim();
    if (line.empty() || line.starts_with("}") || (line.ends_with("//") && !line.ends_with("{ //")) ||
        line.contains(best_.kernel))
      return;
    Lines lines = lines_;
    lines.erase(lines.begin() + first, lines.begin() + endOfStatement(lines_, first));
    accept(lines);
  }

  /// Replaces the contents of each pair of brackets by 1.
  void simplifyLine(std::size_t index) {
    for (std::size_t open = 0;
         !lines_[index].ends_with("//") && (open = lines_[index].find('(', open)) != std::string::npos; ++open) {
      Lines lines = lines_;
      std::string& line = lines[index];
      std::size_t close = open;
      for (int depth = 1; depth > 0;) ++close, depth += (line[close] == '(') - (line[close] == ')');
      const bool isCast = line.find_first_of(" (.", open + 1) > close;
      // The index of a scatter or of shared memory is what keeps threads apart.
      if (isCast || line.compare(open + 1, 8, "instance") == 0) continue;
      line.replace(open + 1, close - open - 1, 1, '1');
      accept(lines);
    }
  }

  Case best_;
  const Ways& ways_;
  Lines lines_;
};

}  // namespace

Source buildSource(std::span<const Case> cases) {
  std::string source;
  for (const Case& test : cases) source += test.source;
  auto compilation = mustCompile(source, "-w0 -O0 -r -n l -p cpu " + cases[0].flags);
  const harness::SourceLibrary library(*compilation);
  return {library, std::move(compilation)};
}

std::optional<std::string> findMismatch(const Case& test, const Ways& ways, const Source* source) {
  const auto plain = ways.testsOnlyEngines ? nullptr : mustCompile(test.source, "-w0 -O0 " + test.flags);
  const auto optimized = mustCompile(test.source, "-w0 " + test.flags);
  const signature::KernelSignature& kernel = optimized->kernels.at(0).signature;
  const std::vector<Data> arguments = randomArguments(test, kernel);

  using enum harness::Technique;
  constexpr std::array onEngines{RuntimesChoice, Radeon, RuntimesChoice, Translated, Grouped};
  std::vector<std::pair<const driver::Compilation*, harness::Run>> runs = {{plain.get(), {"check"}},
                                                                           {optimized.get(), {"check"}},
                                                                           {optimized.get(), {"check", Translated}},
                                                                           {plain.get(), {"check", Translated}}};
  if (ways.testsOnlyEngines) {
    runs = {runs[1]};
  } else if (kernel.plain.passes.empty()) {
    runs.resize(2);
  }
  for (const std::string& engine : ways.engines)
    runs.push_back({optimized.get(), {engine, onEngines[test.seed / 3 % onEngines.size()]}});
  if (source != nullptr)
    runs.push_back({source->compilation.get(), {"source", RuntimesChoice, source->library.entry(test.kernel)}});

  std::vector<Data> expected;
  std::string expectedReport;
  for (auto& [compilation, how] : runs) {
    const std::string way = fmt::format("{}{} on {}", compilation == optimized.get() ? "optimised" : "-O0",
                                        harness::techniqueNames[static_cast<int>(how.technique)], how.engine);
    std::vector<Data> actual = arguments;
    how.domain = test.domain;
    std::string report;
    try {
      const auto nameOf = [](const signature::CompiledKernel& each) { return each.signature.name; };
      report = runAndListen(*std::ranges::find(compilation->kernels, test.kernel, nameOf), actual, how);
    } catch (const std::runtime_error& error) {
      return fmt::format("{}: {}", way, error.what());
    }
    if (expected.empty()) std::tie(expected, expectedReport) = std::tie(actual, report);
    if (report != expectedReport) return fmt::format("{}: it reports\n{}\nand not\n{}", way, report, expectedReport);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      if (const auto found = difference(kernel.parameters[i], expected[i], actual[i]))
        return fmt::format("{}: {}", way, *found);
    }
  }
  return std::nullopt;
}

Case shrink(Case test, const Ways& ways) { return Shrinker(std::move(test), ways).run(); }

}  // namespace brcc::differential
