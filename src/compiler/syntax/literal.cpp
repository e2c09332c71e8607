#include "compiler/syntax/literal.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace brcc::syntax {
namespace {

using Kind = Literal::Kind;

/// `strtod` would follow the host's locale and rounding mode.
Literal readReal(llvm::StringRef text) {
  const Kind kind = text.consume_back_insensitive("f")   ? Kind::Float
                    : text.consume_back_insensitive("l") ? Kind::Double
                                                         : Kind::UnsuffixedDouble;
  // LLVM takes an exponent without digits.
  if (!llvm::isDigit(text.back()) && text.back() != '.') return {};
  llvm::APFloat value(kind == Kind::Float ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble());
  if (llvm::errorToBool(value.convertFromString(text, llvm::APFloat::rmNearestTiesToEven).takeError())) return {};
  return {.kind = kind, .real = value.convertToDouble()};
}

}  // namespace

Literal readLiteral(std::string_view text) {
  if (text.ends_with('\'')) {
    const std::string bytes = unescape(text);
    if (bytes.size() != 1) return {};
    // Only a plain character is a signed char, and a wide one may have a code that no byte holds.
    const bool isWide = !text.starts_with('\'');
    if (isWide && (!llvm::isASCII(bytes[0]) || text.size() > std::string_view("u8'\\x7f'").size() - 1)) return {};
    return {.kind = Kind::Integer, .integer = static_cast<std::uint64_t>(static_cast<signed char>(bytes[0]))};
  }
  llvm::StringRef rest = text;
  const bool isHex = rest.starts_with_insensitive("0x");
  if (rest.find_first_of(isHex ? ".pP" : ".eEfF") != llvm::StringRef::npos) return readReal(rest);

  Literal literal{.kind = Kind::Integer};
  if (rest.consumeInteger(0, literal.integer)) return {};
  literal.isUnsigned = rest.consume_front_insensitive("u") || rest.consume_back_insensitive("u");
  literal.isLongLong = rest.equals_insensitive("ll");
  literal.isLong = rest.equals_insensitive("l");
  return rest.empty() || literal.isLong || literal.isLongLong ? literal : Literal{};
}

std::string unescape(std::string_view literal) {
  llvm::StringRef rest = literal;
  rest = rest.drop_front(rest.find_first_of("'\"") + 1).drop_back();
  std::string bytes;
  while (!rest.empty()) {
    if (!rest.consume_front("\\") || rest.empty()) {
      bytes += rest.take_front();
      rest = rest.substr(1);
      continue;
    }
    const bool isHex = rest.consume_front("x");
    const llvm::StringRef digits = isHex ? rest.take_while(llvm::isHexDigit)
                                         : rest.take_front(3).take_while([](char c) { return c >= '0' && c < '8'; });
    if (unsigned code = 0; !digits.getAsInteger(isHex ? 16 : 8, code)) {
      bytes += static_cast<char>(code);
      rest = rest.substr(digits.size());
    } else if (!rest.empty()) {
      const std::size_t control = llvm::StringRef("abfnrtv").find(rest[0]);
      bytes += control != llvm::StringRef::npos ? "\a\b\f\n\r\t\v"[control] : rest[0];
      rest = rest.substr(1);
    }
  }
  return bytes;
}

}  // namespace brcc::syntax
