#include "compiler/syntax/token.h"

#include <algorithm>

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

const Token* TokenSink::openDefinition() const {
  if (startsLine_) return nullptr;
  const auto first =
      std::find_if(tokens_.rbegin(), tokens_.rend(), [](const Token& token) { return token.startsLine; });
  return first != tokens_.rbegin() && first->startsDirective() && std::prev(first)->is("define") ? &*first : nullptr;
}

/// In a `#define`, a backslash that is not the end of a word continues the macro; so does any after its first line.
void TokenSink::lineComment(std::size_t length) {
  const std::string_view comment = text_.substr(offset_, length);
  const std::size_t last = comment.find_last_not_of(" \t");
  if (comment[last] == '\\') {
    if (const Token* start = openDefinition()) {
      const std::string_view sofar = text_.substr(start->range.begin - base_, base_ + offset_ - start->range.begin);
      continuesMacro_ = comment.find_last_of(" \t/", last) == last - 1 || sofar.find_first_of("\r\n") != sofar.npos;
    }
    const auto begin = static_cast<Location>(base_ + offset_);
    backslashComments_.push_back({{begin, static_cast<Location>(begin + length)}, continuesMacro_});
  }
  space(length);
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

std::vector<Token> tokenize(std::string_view text, Location base, std::size_t limit, SourceManager& sources,
                            std::vector<BackslashComment>* comments) {
  TokenSink sink(text, base, limit, sources);
  scan(text, sink);
  if (comments != nullptr) *comments = sink.backslashComments();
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
