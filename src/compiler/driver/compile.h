// The pipeline: text in, files out. It touches no disk but through the reader that it is given.
#pragma once

#include "compiler/driver/options.h"

namespace brcc::driver {

struct OutputFile {
  std::string path;
  std::string contents;
  bool isCpp = false;  ///< A person may have written a file of its name.
};

/// Everything that one run makes. The parts refer to each other, so it stays where it is.
struct Compilation {
  explicit Compilation(const WarningOptions& warnings) : diagnostics(warnings) {}

  bool succeeded() const { return diagnostics.errorCount() == 0; }

  SourceManager sources;
  Diagnostics diagnostics;
  syntax::Preprocessed source;
  std::optional<syntax::Outline> outline;
  sema::Module module;
  std::vector<signature::CompiledKernel> kernels;  ///< These refer to nothing. A gather form follows its kernel.
  std::vector<OutputFile> files;                   ///< Empty after an error.
  std::string listing;                             ///< Of `--emit`, `-f` and `-b`.
};

/// Where `-k` puts a shader.
std::string ilPath(std::string_view prefix, std::string_view kernel, std::size_t pass, bool isTranslated);

/// Deeply nested input needs the stack that `withDeepStack` gives.
std::unique_ptr<Compilation> compile(const Options& options, syntax::FileContents input,
                                     const syntax::FileReader& readFile = {});

}  // namespace brcc::driver
