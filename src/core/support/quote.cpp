#include "core/support/quote.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace brcc {
namespace {

/// A table, since every byte of a stub's IL is looked up.
constexpr auto needsEscape = [] {
  std::array<bool, 256> table{};
  for (unsigned c = 0; c < table.size(); ++c) table[c] = c < ' ' || c >= 0x7F || c == '"' || c == '\\' || c == '?';
  return table;
}();

}  // namespace

void appendQuoted(std::string& output, std::string_view text) {
  const auto isSpecial = [](unsigned char c) { return needsEscape[c]; };
  output += '"';
  while (!text.empty()) {
    const std::size_t plain = std::ranges::find_if(text, isSpecial) - text.begin();
    output += text.substr(0, plain);
    if (plain == text.size()) break;
    const auto c = static_cast<unsigned char>(text[plain]);
    output += '\\';
    if (c == '\n' || (c >= ' ' && c < 0x7F)) {
      output += c == '\n' ? 'n' : text[plain];
    } else {
      output += fmt::format("{:03o}", c);
    }
    text.remove_prefix(plain + 1);
  }
  output += '"';
}

std::string quote(std::string_view text) {
  std::string result;
  appendQuoted(result, text);
  return result;
}

}  // namespace brcc
