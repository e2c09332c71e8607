// Takes one statement of IL text apart. Letters match in either case.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace brcc::il {

/// Thrown to give up on a statement.
struct SyntaxError {
  std::uint32_t column = 0;
  std::string message;
};

bool equalsIgnoringCase(std::string_view a, std::string_view b);

class Scanner {
public:
  explicit Scanner(std::string_view text) : text_(text) {}

  /// The next character in lower case, or 0 at the end.
  char peek() const;
  std::string_view rest() const { return text_.substr(position_); }
  void skip(std::size_t count) { position_ += count; }
  void skipSpace();
  /// Skips space first.
  bool atEnd();
  bool atLetter() const;

  bool startsWith(std::string_view word) const { return equalsIgnoringCase(rest().substr(0, word.size()), word); }
  /// Whether `word` comes next, and then no letter or digit.
  bool startsWithWord(std::string_view word) const;
  bool accept(std::string_view word);
  /// The index of the first of `words` that comes next. Empty words never match.
  std::optional<unsigned> acceptOneOf(std::span<const std::string_view> words);
  /// These skip space before the punctuation.
  bool acceptPunctuation(char c);
  void expectPunctuation(char c);

  /// The letters, digits and underscores that come next, which are not consumed.
  std::string_view peekWord() const;
  std::string_view takeLetters();
  /// One of `words`, then `)`.
  unsigned takeChoice(std::span<const std::string_view> words, std::string_view what);
  std::uint32_t takeUnsigned();
  /// A number, then `)`.
  std::uint32_t takeArgument();
  /// The bits of a hexadecimal, signed decimal or floating-point number.
  std::uint32_t takeLiteral();
  float takeFloat();

  [[noreturn]] void fail(std::string message) const;
  /// Fails with "expected `what`, found ...".
  [[noreturn]] void failExpecting(std::string_view what) const;

private:
  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace brcc::il
