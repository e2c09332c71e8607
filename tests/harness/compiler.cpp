#include "harness/compiler.h"

#include <llvm/ADT/StringExtras.h>

#include "core/il/reader.h"
#include "core/support/render.h"

namespace brcc::harness {
namespace {

std::string faultsIn(std::span<const signature::CompiledKernel> kernels) {
  for (const signature::CompiledKernel& kernel : kernels) {
    for (const auto* shaders : {&kernel.plain, &kernel.translated, &kernel.general, &kernel.serial, &kernel.grouped}) {
      for (const std::string& text : *shaders) {
        il::Diagnostics diagnostics;
        if (!il::read(text, diagnostics)) return diagnostics.errorText() + '\n' + text;
      }
    }
    if (std::string faults = faultsIn(kernel.parts); !faults.empty()) return faults;
  }
  return {};
}

}  // namespace

std::unique_ptr<driver::Compilation> compile(std::string_view source, std::string_view flags, const Headers& headers) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(flags, words);
  std::vector<std::string_view> arguments(words.begin(), words.end());
  arguments.insert(arguments.end(), {"--verify-ir", "test.br"});
  const auto readFile = [&](const std::string& path) -> std::optional<syntax::FileContents> {
    const auto found = headers.find(path);
    return found == headers.end() ? std::nullopt : std::optional<syntax::FileContents>({found->second, path});
  };
  return driver::compile(driver::parseCommandLine(arguments), {std::string(source), "test.br"}, readFile);
}

std::string messagesOf(const driver::Compilation& compilation) {
  return render(compilation.diagnostics, compilation.sources);
}

std::string faultsInIl(const driver::Compilation& compilation) { return faultsIn(compilation.kernels); }

}  // namespace brcc::harness
