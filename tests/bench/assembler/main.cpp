// compare_assembler ASSEMBLER CORPUS...
//
// Gives IL to the command ASSEMBLER (see assembler.h), decodes its tokens, and requires that they mean what our reader
// takes the text to mean. The status is 1 if any do not. Each CORPUS is one of:
//
//   a folder       its .il files as they are, and its .br files compiled under each set of flags below
//   kernels=N      the first N random kernels of the differential tester, compiled likewise
//   statements=N   N random statements. Whatever the assembler refuses, `brook-il check --target` must refuse too
#include <fmt/format.h>

#include <cstdio>
#include <set>
#include <utility>

#include "bench/assembler/decoder.h"
#include "bench/assembler/statements.h"
#include "compiler/driver/files.h"
#include "core/il/printer.h"
#include "core/il/reader.h"
#include "differential/generator.h"

namespace fs = std::filesystem;
using namespace brcc;
using namespace brcc::bench;

namespace {

constexpr std::array flagSets{"", "-O0", "--target=r700", "--target=evergreen"};
constexpr std::size_t batchBytes = 16 << 20;

std::optional<il::Program> read(const std::string& text, il::Syntax syntax) {
  il::Diagnostics diagnostics;
  return il::read(text, diagnostics, syntax);
}

/// Without what comments and the order of outputs say.
std::string meaningOf(il::Program program) {
  program.comments.clear();
  program.needsLockstep = true;
  std::ranges::sort(program.outputs, {}, &il::Output::number);
  for (il::Instruction& instruction : program.instructions) instruction.sourceLine = instruction.isGatherIndex = false;
  return il::print(program);
}

/// An expansion copies the operands in and out.
bool isExpandedIn(const CompositeUse& use, const il::Program& program) {
  const auto isCopiedIn = [&](const il::Source& source) {
    return std::ranges::count(program.instructions, source, [](const auto& each) { return each.sources[0]; }) != 0;
  };
  il::Destination written = use.destination;
  for (unsigned lane = 0; lane < 4; ++lane)
    if ((use.composite->lanes >> lane & 1) == 0 && written.mask[lane] == il::Write::Result) written.mask[lane] = {};
  // The sizes of matrices share one code, and differ in the lanes that they give.
  const auto isCopiedOut = [&](il::Destination copy) {
    if (use.composite->rows > 1) copy.mask = written.mask;
    return use.composite->is(il::Composite::GivesNothing) || copy == written;
  };
  return std::ranges::all_of(use.sources, isCopiedIn) &&
         std::ranges::any_of(program.instructions, isCopiedOut, &il::Instruction::destination);
}

std::string firstDifference(const std::string& ours, const std::string& theirs) {
  const std::size_t start = ours.rfind('\n', std::ranges::mismatch(ours, theirs).in1 - ours.begin() - 1) + 1;
  const auto lineOf = [&](const std::string& text) { return text.substr(start, text.find('\n', start) - start); };
  return fmt::format("we read '{}', and the tokens say '{}'", lineOf(ours), lineOf(theirs));
}

class Comparison {
public:
  explicit Comparison(const char* command) : assembler_(command), decoder_(assembler_) {}

  /// A shader that `mustBeTaken` fails if the assembler refuses it.
  void add(std::string name, std::string shader, bool mustBeTaken) {
    if (!seen_.insert(std::hash<std::string>()(shader)).second) return;
    bytes_ += shader.size();
    entries_.push_back({std::move(name), mustBeTaken});
    shaders_.push_back(std::move(shader));
    if (bytes_ > batchBytes) flush();
  }

  /// Says whether all agreed.
  bool finish(std::string_view corpus) {
    flush();
    fmt::print("{}: {} different texts\n", corpus, seen_.size());
    for (const auto& [outcome, count] : tally_) fmt::print("  {:7} {}\n", count, outcome);
    seen_.clear();
    return !std::exchange(tally_, {}).contains("faults");
  }

  void note(std::string_view outcome) { ++tally_[outcome]; }

private:
  struct Entry {
    std::string name;
    bool mustBeTaken;
  };

  void flush() {
    const std::vector<Assembled> results = assembler_.assemble(shaders_);
    for (std::size_t i = 0; i < results.size(); ++i) {
      try {
        note(judge(shaders_[i], results[i], entries_[i].mustBeTaken));
      } catch (const std::runtime_error& fault) {
        fmt::print("{}: {}\n", entries_[i].name, fault.what());
        note("faults");
      }
    }
    entries_.clear();
    shaders_.clear();
    bytes_ = 0;
  }

  std::string_view judge(const std::string& text, const Assembled& assembled, bool mustBeTaken) const {
    const bool isRefused = assembled.tokens.empty();
    if (isRefused && mustBeTaken) throw std::runtime_error("the assembler refuses it:" + assembled.refusal);
    std::optional<il::Program> ours = read(text, il::Syntax::Amd);
    if (!ours && mustBeTaken) throw std::runtime_error("our reader refuses it");
    if (isRefused && ours) throw std::runtime_error("only the assembler refuses it:" + assembled.refusal);
    if (isRefused) return "refused by both";
    const bool isTakenAsAmds = ours.has_value();
    if (!ours) ours = read(text, il::Syntax::Extended);
    if (!ours) return "taken only by the assembler, which does not validate";

    const auto isBeyondTokens = [](const il::Buffer& uav) { return uav.isTyped() && uav.number > 15; };
    if (!isTakenAsAmds && std::ranges::any_of(ours->uavs, isBeyondTokens))
      return "garbled by the assembler, and refused under --target";

    const Decoded theirs = decoder_.decode(assembled.tokens);
    for (const CompositeUse& use : theirs.composites)
      if (!isExpandedIn(use, *ours)) throw std::runtime_error("the operands of a composite differ");
    if (theirs.composites.empty()) {
      const std::string ourMeaning = meaningOf(*ours), theirMeaning = meaningOf(theirs.program);
      if (ourMeaning != theirMeaning) throw std::runtime_error(firstDifference(ourMeaning, theirMeaning));
    }
    return isTakenAsAmds ? "with one meaning" : "with one meaning, but refused under --target";
  }

  Assembler assembler_;
  Decoder decoder_;
  std::vector<Entry> entries_;
  std::vector<std::string> shaders_;
  std::size_t bytes_ = 0;
  std::set<std::size_t> seen_;
  std::map<std::string_view, std::size_t> tally_;
};

/// `arguments` are those of brcc, but for the flags that vary.
void addShaders(Comparison& comparison, const std::string& name, const Command& arguments,
                const syntax::FileContents& source) {
  for (const std::string_view flag : flagSets) {
    std::vector<std::string_view> flags(arguments.begin(), arguments.end());
    if (!flag.empty()) flags.push_back(flag);
    const auto compilation = driver::compile(driver::parseCommandLine(flags), source, driver::readInclude);
    if (!compilation->succeeded()) {
      comparison.note(flag.starts_with("--target") ? "compilations refused under a target" : "compilations failed");
      continue;
    }
    for (const signature::CompiledKernel& kernel : compilation->kernels) {
      for (const auto* shaders : {&kernel.plain, &kernel.translated})
        for (const std::string& shader : *shaders)
          comparison.add(fmt::format("{} {} {}", name, kernel.signature.name, flag), shader, true);
    }
  }
}

bool compiles(const Command& arguments, const syntax::FileContents& source) try {
  const std::vector<std::string_view> flags(arguments.begin(), arguments.end());
  return driver::compile(driver::parseCommandLine(flags), source, driver::readInclude)->succeeded();
} catch (const std::exception&) {
  return false;  // Its Makefile has flags of the other dialect.
}

void addFolder(Comparison& comparison, const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string path = entry.path().string();
    if (entry.path().extension() == ".il") comparison.add(path, driver::readInput(path).text, false);
    if (entry.path().extension() != ".br") continue;
    Command arguments = commandFor("", path, "out");
    arguments.erase(arguments.begin());
    const syntax::FileContents source = driver::readInput(path);
    if (!compiles(arguments, source)) arguments = {"--dialect=stanford", path};
    addShaders(comparison, path, arguments, source);
  }
}

void addKernel(Comparison& comparison, std::uint64_t seed) {
  const differential::Case test = differential::generate(seed, true);
  Command arguments{"test.br"};
  if (!test.flags.empty()) arguments.push_back(test.flags);
  addShaders(comparison, fmt::format("seed {}", seed), arguments, {test.source, "test.br"});
}

void addCorpus(Comparison& comparison, const std::string& corpus) {
  const bool isOfKernels = corpus.starts_with("kernels=");
  if (!isOfKernels && !corpus.starts_with("statements=")) return addFolder(comparison, corpus);
  for (std::uint64_t seed = 0, count = std::stoull(corpus.substr(corpus.find('=') + 1)); seed < count; ++seed) {
    if (isOfKernels) {
      addKernel(comparison, seed);
    } else {
      Statement statement = randomStatement(seed);
      comparison.add('`' + statement.text + '`', std::move(statement.shader), false);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: compare_assembler ASSEMBLER CORPUS...");
  Comparison comparison(argv[1]);
  bool agree = true;
  for (const char* corpus : std::span(argv + 2, argv + argc)) {
    addCorpus(comparison, corpus);
    agree &= comparison.finish(corpus);
  }
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "compare_assembler: %s\n", error.what());
  return 2;
}
