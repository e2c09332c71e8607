// The C preprocessor. It sees host code too, but only to find the kernels and what they use.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "compiler/syntax/token.h"
#include "core/support/diagnostics.h"

namespace brcc::syntax {

struct FileContents {
  std::string text;
  std::string identity;  ///< The same for every path to the file.
};

/// Nothing if there is no such file.
using FileReader = std::function<std::optional<FileContents>(const std::string& path)>;

struct MacroDefinition {
  std::string name;
  std::string value;
};

struct PreprocessorOptions {
  std::vector<std::string> includeFolders;
  std::vector<MacroDefinition> macros;
  FileReader readFile;
};

/// One reading of one file.
struct Inclusion {
  const SourceFile* file;
  std::string identity;
  std::vector<Token> tokens;  ///< As written, with directives and skipped groups.
  std::size_t parent = 0;     ///< The main file is inclusion 0.
  bool isBesideParent = false;
};

/// An `#include` that was not read.
struct SkippedInclude {
  Range directive;
  std::string name;
  std::size_t position;  ///< In `Preprocessed::tokens`.
  bool isQuoted;
  std::string identity;  ///< Set if `#pragma once` is the reason; empty if the file was not found.
};

struct Preprocessed {
  std::vector<Token> tokens;  ///< Ends with an End token.
  std::deque<Inclusion> inclusions;
  std::vector<SkippedInclude> skippedIncludes;
};

Preprocessed preprocess(const std::string& path, FileContents contents, const PreprocessorOptions& options,
                        SourceManager& sources, Diagnostics& diagnostics);

}  // namespace brcc::syntax
