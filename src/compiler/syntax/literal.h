// The values of number and character tokens.
#pragma once

#include "compiler/syntax/token.h"

namespace brcc::syntax {

struct Literal {
  enum class Kind : std::uint8_t { Invalid, Integer, Float, Double, UnsuffixedDouble };

  Kind kind = Kind::Invalid;
  bool isUnsigned = false;
  bool isLong = false;
  bool isLongLong = false;
  std::uint64_t integer = 0;  ///< Two's complement.
  double real = 0;
};

Literal readLiteral(std::string_view text);

/// The bytes that a string or character literal stands for.
std::string unescape(std::string_view literal);

}  // namespace brcc::syntax
