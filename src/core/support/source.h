// Source files, and locations in them and in macro expansions.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace brcc {

/// A byte of some file, or a token that a macro produced. 0 is nowhere.
using Location = std::uint32_t;

/// In a file, `end` is one past the last byte; in a macro expansion it is the last token.
struct Range {
  Location begin = 0;
  Location end = 0;
};

inline Range join(Range first, Range last) { return {first.begin, last.end}; }

/// One reading of a file: a header that is included twice is two of these.
struct SourceFile {
  struct LineDirective {
    std::uint32_t physicalLine, line;
    std::string name;
  };

  std::string name;
  std::string text;
  Location base = 0;
  Range includedBy;
  std::vector<LineDirective> lineDirectives;
  mutable std::vector<std::uint32_t> lineStarts;  ///< Filled on first use.

  std::string_view slice(Range range) const {
    return std::string_view(text).substr(range.begin - base, range.end - range.begin);
  }
  Range whole() const { return {base, base + static_cast<Location>(text.size())}; }
};

/// A location as the user counts it, after `#line`.
struct Position {
  std::string_view file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string_view lineText;
};

struct Expansion {
  std::string_view macro;
  Range use;      ///< May itself lie in an expansion.
  Range fileUse;  ///< The outermost use, in a file.
};

class SourceManager {
public:
  const SourceFile& addFile(std::string name, std::string text, Range includedBy = {});
  /// The line after the one that holds `directive` gets this number and file name.
  void renumber(Location directive, std::uint32_t line, std::string name);
  /// Keeps text that no file holds, such as a pasted token.
  std::string_view save(std::string text) { return saved_.emplace_back(std::move(text)); }

  std::uint32_t addExpansion(std::string_view macro, Range use);
  /// The location of a token of a macro's body in one expansion.
  Range expand(Range spelling, std::uint32_t expansion);

  static bool isInMacro(Location location) { return (location & macroBit) != 0; }
  const Expansion& expansionOf(Location location) const { return expansions_[macroToken(location).expansion]; }
  Range spellingOf(Location location) const { return macroToken(location).spelling; }
  /// The text in a file that gave rise to the range.
  Range inFile(Range range) const;

  const SourceFile& fileOf(Location location) const { return files_[indexOfFile(location)]; }
  Position position(Location location) const;

private:
  static constexpr Location macroBit = 1U << 31;
  struct MacroToken {
    Range spelling;
    std::uint32_t expansion;
  };

  const MacroToken& macroToken(Location location) const { return macroTokens_[location & ~macroBit]; }
  std::size_t indexOfFile(Location location) const;

  std::deque<SourceFile> files_;
  std::deque<std::string> saved_;
  std::vector<Expansion> expansions_;
  std::vector<MacroToken> macroTokens_;
};

}  // namespace brcc
