#include "support/quote.h"

#include <fmt/core.h>

namespace brcc {

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && result.back() == '?')) result += '\\';
    if (c == '\n') {
      result += "\\n";
    } else if (c < ' ' || c >= 0x7F) {
      result += fmt::format("\\{:03o}", c);
    } else {
      result += static_cast<char>(c);
    }
  }
  return result + '"';
}

}  // namespace brcc
