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
  std::string identity;    ///< The same for every path to the file.
  std::string actualPath;  ///< Empty unless it differs from the one asked for, in letter case.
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
  std::vector<BackslashComment> backslashComments;
  bool isLibrary = false;  ///< It is no file, but one of library.h.
};

/// An `#include` in a group that is taken.
struct Include {
  Range directive;
  std::string name;  ///< As written.
  bool isQuoted;
  std::string path;        ///< Empty if the file was not found.
  std::string identity;    ///< Likewise.
  bool isRead = false;     ///< Otherwise it was not found, or has `#pragma once`.
  std::string respelling;  ///< What the C++ compiler needs in its place; empty if the directive will do.
  bool isForeign = false;  ///< It needs that wherever it stands, and not only in a generated file.

  bool isMissing() const { return path.empty(); }
};

struct Preprocessed {
  std::vector<Token> tokens;  ///< Ends with an End token.
  std::deque<Inclusion> inclusions;
  std::vector<Include> includes;
  bool definesNdebug = false;
};

Preprocessed preprocess(const std::string& path, FileContents contents, const PreprocessorOptions& options,
                        SourceManager& sources, Diagnostics& diagnostics);

}  // namespace brcc::syntax
