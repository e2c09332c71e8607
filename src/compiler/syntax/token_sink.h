// Receives the matches of grammar/lexer.l, each as a length, and makes tokens of them.
#pragma once

#include <utility>

#include "compiler/syntax/token.h"

namespace brcc::syntax {

class TokenSink {
public:
  TokenSink(std::string_view text, Location base, std::size_t limit, SourceManager& sources);

  /// False once there are too many tokens.
  bool add(TokenKind kind, std::size_t length);
  void skip(std::size_t length) { offset_ += length; }
  void space(std::size_t length) {
    skip(length);
    followsSpace_ = true;
  }
  void newline(std::size_t length) {
    space(length);
    if (!std::exchange(continuesMacro_, false)) startsLine_ = true;
  }
  void lineComment(std::size_t length);

  /// Begins something that spans several matches; `close` makes a token of it.
  void open(std::size_t length) {
    opener_ = text_.substr(offset_, length);
    skip(length);
  }
  void close(TokenKind kind);
  bool endsRawString(std::size_t length);

  std::vector<Token> finish() &&;
  const std::vector<BackslashComment>& backslashComments() const { return backslashComments_; }

private:
  /// The `#` of the `#define` that the current line belongs to, or null.
  const Token* openDefinition() const;

  std::string_view text_;
  Location base_;
  std::size_t limit_;
  SourceManager& sources_;
  std::vector<Token> tokens_;
  std::vector<BackslashComment> backslashComments_;
  std::size_t offset_ = 0;
  std::string_view opener_;
  bool startsLine_ = true;
  bool followsSpace_ = false;
  bool continuesMacro_ = false;
};

/// Runs the generated scanner.
void scan(std::string_view text, TokenSink& sink);

}  // namespace brcc::syntax
