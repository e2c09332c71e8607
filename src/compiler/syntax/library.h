// The headers of include/brook/lib, which the compiler holds so that they are found with no flag.
#pragma once

#include <optional>
#include <string_view>

namespace brcc::syntax {

/// The text of one, by a name such as `brook/lib/matrix.br`.
std::optional<std::string_view> libraryHeader(std::string_view name);

}  // namespace brcc::syntax
