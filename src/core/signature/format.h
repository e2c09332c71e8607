// The format of a `printf`. The compiler checks the arguments against it, and the runtime prints by it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace brcc::signature {

/// Some text, and the conversion that follows it.
struct FormatPiece {
  std::string_view text;
  std::string_view options;  ///< Flags, width and precision.
  std::string_view length;   ///< Such as `ll`.
  char conversion = 0;       ///< 0 after the last text, or if the format ends too soon; `%` for `%%`.
  bool isLast = false;

  bool isInteger() const { return std::string_view("diuoxXc").find(conversion) != std::string_view::npos; }
  bool isReal() const { return std::string_view("fFeEgGaA").find(conversion) != std::string_view::npos; }
  /// In the formats that the compiler writes, a double has the length `l` and a float has none.
  bool takesTwoWords() const { return length.starts_with('l'); }
  std::string spell(std::string_view otherLength) const;
};

std::vector<FormatPiece> parseFormat(std::string_view format);

}  // namespace brcc::signature
