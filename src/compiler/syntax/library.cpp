#include "compiler/syntax/library.h"

#include <algorithm>

namespace brcc::syntax {

std::optional<std::string_view> libraryHeader(std::string_view name) {
  struct Header {
    std::string_view name, text;
  };
  static constexpr Header headers[] = {
#include "compiler/syntax/library.inc"
  };
  const auto* found = std::ranges::find(headers, name, &Header::name);
  return found != std::end(headers) ? std::optional(found->text) : std::nullopt;
}

}  // namespace brcc::syntax
