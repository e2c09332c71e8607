#include "compiler/syntax/token.h"

#include "compiler/syntax/token_sink.h"

namespace brcc::syntax {
namespace {

std::string withoutSplices(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t next = text[i] == '\\' ? text.find_first_not_of(" \t", i + 1) : std::string_view::npos;
    if (next != std::string_view::npos && (text[next] == '\r' || text[next] == '\n')) {
      i = next + text.substr(next).starts_with("\r\n");
    } else {
      result += text[i];
    }
  }
  return result;
}

}  // namespace

TokenSink::TokenSink(std::string_view text, Location base, std::size_t limit, SourceManager& sources)
    : text_(text), base_(base), limit_(limit), sources_(sources) {
  tokens_.reserve(std::min(text.size() / 4, limit) + 2);
}

bool TokenSink::add(TokenKind kind, std::size_t length) {
  std::string_view text = text_.substr(offset_, length);
  if (kind != TokenKind::Punctuator && text.find('\\') != std::string_view::npos) {
    text = sources_.save(withoutSplices(text));
  }
  const auto begin = static_cast<Location>(base_ + offset_);
  tokens_.push_back({text, {begin, static_cast<Location>(begin + length)}, kind, startsLine_, followsSpace_});
  offset_ += length;
  startsLine_ = followsSpace_ = false;
  return tokens_.size() <= limit_;
}

void TokenSink::close(TokenKind kind) {
  const std::size_t end = offset_;
  offset_ = opener_.data() - text_.data();
  add(kind, end - offset_);
}

bool TokenSink::endsRawString(std::size_t length) {
  const std::string_view delimiter = text_.substr(offset_ + 1, length - 2);
  skip(length);
  const std::size_t start = opener_.find('"') + 1;
  if (delimiter != opener_.substr(start, opener_.size() - start - 1)) return false;
  close(TokenKind::String);
  return true;
}

std::vector<Token> TokenSink::finish() && {
  const auto end = static_cast<Location>(base_ + text_.size());
  tokens_.push_back({.range = {end, end}, .startsLine = true});
  return std::move(tokens_);
}

std::vector<Token> tokenize(std::string_view text, Location base, std::size_t limit, SourceManager& sources) {
  TokenSink sink(text, base, limit, sources);
  scan(text, sink);
  return std::move(sink).finish();
}

std::string spell(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.followsSpace && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

}  // namespace brcc::syntax
