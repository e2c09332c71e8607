// Preprocessing tokens, as grammar/lexer.l cuts them.
#pragma once

#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "core/support/source.h"

namespace brcc::syntax {

enum class TokenKind : std::uint8_t {
  End,
  Identifier,
  Number,
  Character,
  String,
  Punctuator,
  Other,        ///< A byte that begins no token.
  OpenComment,  ///< A `/*` that is never closed.
};

struct Token {
  std::string_view text;
  Range range;
  TokenKind kind = TokenKind::End;
  bool startsLine = false;
  bool followsSpace = false;
  bool isUnderDirective = false;  ///< An `#if` or a `#pragma pack` bears on it, so it means what it does only here.
  std::uint8_t packing = 0;       ///< Of the `#pragma pack` that it is under, if any.
  bool isPainted = false;         ///< Names a macro that must not be expanded here, or ever again.

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is(char c) const { return text.size() == 1 && text[0] == c; }
  bool isIdentifier() const { return kind == TokenKind::Identifier; }
  bool startsDirective() const { return startsLine && is('#'); }
  /// 1 for an opening bracket of any shape, -1 for a closing one.
  int nesting() const { return is('(') || is('[') || is('{') ? 1 : is(')') || is(']') || is('}') ? -1 : 0; }
};

using Tokens = std::span<const Token>;
using TypeNames = std::unordered_set<std::string_view>;

/// A `//` comment that ends in a backslash, as Windows paths and some Shift-JIS characters do. C adds the next line to
/// such a comment. AMD's brcc keeps that line, and so do we.
struct BackslashComment {
  Range range;
  bool continuesMacro = false;  ///< The next line is part of the `#define` that the comment is in.
};

/// Ends with an End token, which starts a line. Stops early, with `limit + 1` tokens before it, if there are more.
std::vector<Token> tokenize(std::string_view text, Location base, std::size_t limit, SourceManager& sources,
                            std::vector<BackslashComment>* comments = nullptr);

/// The tokens from `first` to the end of its line.
inline Tokens restOfLine(const Token* first) {
  const Token* last = first + 1;
  while (!last->startsLine) ++last;
  return {first, last};
}

/// The tokens' text, with one space wherever the source had any.
std::string spell(Tokens tokens);

}  // namespace brcc::syntax
