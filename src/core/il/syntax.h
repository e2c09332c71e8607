// How much the reader of IL text takes.
#pragma once

#include <cstdint>

namespace brcc::il {

/// Text that AMD's assembler takes has the assembler's meaning under both.
enum class Syntax : std::uint8_t {
  Extended,  ///< Also forms that the guide shows or that are plain enough, although the assembler refuses them.
  Amd,       ///< Those forms are errors.
};

}  // namespace brcc::il
