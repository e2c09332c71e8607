#include "core/signature/format.h"

#include <fmt/format.h>

namespace brcc::signature {

std::string FormatPiece::spell(std::string_view otherLength) const {
  return fmt::format("%{}{}{}", options, otherLength, std::string_view(&conversion, conversion != 0));
}

std::vector<FormatPiece> parseFormat(std::string_view format) {
  const auto take = [&](std::size_t count) {
    const std::string_view taken = format.substr(0, count);
    format.remove_prefix(taken.size());
    return taken;
  };
  for (std::vector<FormatPiece> pieces;;) {
    FormatPiece& piece = pieces.emplace_back(FormatPiece{take(format.find('%'))});
    piece.isLast = take(1).empty();
    if (piece.isLast) return pieces;
    const std::string_view start = format;
    take(format.find_first_not_of("-+ #0"));
    take(format.find_first_not_of("0123456789"));
    if (format.starts_with('.')) take(format.find_first_not_of("0123456789", 1));
    piece.options = start.substr(0, start.size() - format.size());
    piece.length = take(format.find_first_not_of("hljz"));
    piece.conversion = format.empty() ? 0 : take(1)[0];
  }
}

}  // namespace brcc::signature
