// Takes one statement of IL text apart. Letters match in either case, but for keywords under `Syntax::Amd`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/il/diagnostic.h"
#include "core/il/syntax.h"

namespace brcc::il {

/// Thrown to give up on a statement.
struct SyntaxError {
  std::uint32_t position = 0;  ///< In the scanner's text, from 1; 0 for the statement as a whole.
  std::string message;
};

/// For a fault in `text`, which starts on `line` and may have several.
Diagnostic locate(Severity severity, SyntaxError fault, std::string_view text, std::uint32_t line);

bool equalsIgnoringCase(std::string_view a, std::string_view b);

class Scanner {
public:
  explicit Scanner(std::string_view text, Syntax syntax = Syntax::Extended) : text_(text), syntax_(syntax) {}

  /// The next character in lower case, or 0 at the end.
  char peek() const;
  std::string_view rest() const { return text_.substr(position_); }
  void skip(std::size_t count) { position_ += count; }
  void skipSpace();
  /// Skips space first.
  bool atEnd();
  bool atLetter() const;
  /// Skips space first. A C string that lacks its newline glues two statements together.
  bool atAnotherStatement();
  bool atDigit() const;
  bool atCapital() const;
  /// Whether the text's first word is in capitals, even in part.
  bool startedInCapitals() const;

  bool startsWith(std::string_view word) const { return equalsIgnoringCase(rest().substr(0, word.size()), word); }
  /// Whether `word` comes next, and then no letter or digit.
  bool startsWithWord(std::string_view word) const;
  bool accept(std::string_view word);
  /// For a word that AMD's assembler takes only as it is spelt here.
  bool acceptKeyword(std::string_view word);
  /// For a word that AMD's assembler does not take.
  bool acceptExtension(std::string_view word);
  /// The index of the first of `words` that comes next. Empty words never match.
  std::optional<unsigned> acceptOneOf(std::span<const std::string_view> words);
  /// These skip space before the punctuation.
  bool acceptPunctuation(char c);
  void expectPunctuation(char c);

  /// The letters, digits and underscores that come next, which are not consumed.
  std::string_view peekWord() const;
  std::string_view takeLetters();
  /// Skips space in the brackets round a word, where AMD's assembler takes none.
  void skipSpaceInBrackets();
  /// One of `words`, then `)`.
  unsigned takeChoice(std::span<const std::string_view> words, std::string_view what);
  std::uint32_t takeUnsigned();
  /// A number, then `)`.
  std::uint32_t takeArgument();
  /// The bits of a hexadecimal, signed decimal or floating-point number.
  std::uint32_t takeLiteral();
  float takeFloat();

  /// Call this for a form that AMD's assembler refuses. It fails under `Syntax::Amd`.
  void noteExtension(std::string_view what) const;
  void warn(std::string message) { warning_ = {static_cast<std::uint32_t>(position_ + 1), std::move(message)}; }
  /// The last one, if any.
  const std::optional<SyntaxError>& warning() const { return warning_; }

  [[noreturn]] void fail(std::string message) const;
  /// Fails with "expected `what`, found ...".
  [[noreturn]] void failExpecting(std::string_view what) const;

private:
  std::uint32_t takeDigits(int base);

  std::string_view text_;
  Syntax syntax_;
  std::size_t position_ = 0;
  std::optional<SyntaxError> warning_;
};

}  // namespace brcc::il
