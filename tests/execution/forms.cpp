#include "execution/forms.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace brcc::execution {

void runEachForm(const std::string& source, const std::vector<Data>& arguments,
                 const std::function<void(const std::vector<Data>&)>& verify, std::string_view flags, bool scans) {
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
    for (const auto& [technique, name] :
         {std::pair{RuntimesChoice, ""}, {Translated, ", translated"}, {Direct, ", direct"}}) {
      const bool isTranslated = technique != RuntimesChoice;
      if (technique == Direct && kernel.direct.empty() && kernel.grouped.empty()) continue;
      if (technique == Translated && kernel.translated.empty()) continue;
      // Compiling is most of the cost on the engines that compile, so they skip the form that adds least.
      if (engine != "check" && level == "-O0" && !isTranslated) continue;
      // `source` runs no shader.
      if (library && isTranslated) continue;
      SCOPED_TRACE(fmt::format("{}{}", level, name));
      std::vector<Data> results = arguments;
      harness::run(kernel, results, {"", technique, library ? library->entry("k") : nullptr, {}, scans});
      verify(results);
    }
    if (library) return;
  }
}

}  // namespace brcc::execution
