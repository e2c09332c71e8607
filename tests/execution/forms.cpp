#include "execution/forms.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "harness/environment.h"

namespace brcc::execution {

namespace {

using Verify = std::function<void(const std::vector<Data>&)>;

void runForms(const std::string& source, const std::vector<Data>& arguments, const Verify& verify,
              std::string_view flags, bool scans, bool isThorough) {
  const char* chosen = std::getenv("BRT_RUNTIME");
  const std::string_view engine = chosen != nullptr ? chosen : "";
  for (const std::string_view level : {"-O2", "-O0"}) {
    const auto compilation = harness::compile(source, fmt::format("-w0 -p cpu {} {}", level, flags));
    ASSERT_TRUE(compilation->succeeded()) << harness::messagesOf(*compilation);
    ASSERT_EQ(harness::faultsInIl(*compilation), "");
    const auto isK = [](const signature::CompiledKernel& each) { return each.signature.name == "k"; };
    const signature::CompiledKernel& kernel = *std::ranges::find_if(compilation->kernels, isK);
    const auto library = engine == "source" ? std::optional<harness::SourceLibrary>(*compilation) : std::nullopt;
    using enum harness::Technique;
    for (const harness::Technique technique : {RuntimesChoice, Translated, Grouped}) {
      if (technique == Grouped && (engine == "check" || (kernel.grouped.empty() && kernel.parts.empty()))) continue;
      if (technique == Translated && kernel.translated.empty()) continue;
      // Compiling is most of the cost on the engines that compile, so they skip the form that adds least.
      if (engine != "check" && level == "-O0" && technique == Translated) continue;
      if (!isThorough && technique != RuntimesChoice && (technique != Grouped || !scans)) continue;
      // `source` runs no shader.
      if (library && technique != RuntimesChoice) continue;
      SCOPED_TRACE(fmt::format("{}{}", level, harness::techniqueNames[static_cast<int>(technique)]));
      std::vector<Data> results = arguments;
      harness::run(kernel, results, {"", technique, library ? library->entry("k") : nullptr, {}, scans});
      verify(results);
    }
    if (library || !isThorough) return;
  }
}

}  // namespace

void runEachForm(const std::string& source, const std::vector<Data>& arguments, const Verify& verify,
                 std::string_view flags, bool scans) {
  runForms(source, arguments, verify, flags, scans, true);
}

void runCheapForms(const std::string& source, const std::vector<Data>& arguments, const Verify& verify, bool scans) {
  runForms(source, arguments, verify, "", scans, test::runsOn("check"));
}

}  // namespace brcc::execution
