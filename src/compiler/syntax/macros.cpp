#include "compiler/syntax/macros.h"

#include <algorithm>
#include <optional>

#include "core/support/limits.h"
#include "core/support/quote.h"

namespace brcc::syntax {
namespace {

bool isBuiltin(std::string_view name) { return name == "__LINE__" || name == "__FILE__"; }

class SpanSource final : public TokenSource {
public:
  explicit SpanSource(Tokens tokens) : tokens_(tokens) {}
  Token next() override { return position_ < tokens_.size() ? tokens_[position_++] : Token{}; }

private:
  Tokens tokens_;
  std::size_t position_ = 0;
};

}  // namespace

/// Reads the replacements that are being rescanned, then the source. A macro is active while its replacement is open.
class Macros::Rescanner {
public:
  explicit Rescanner(TokenSource& source) : source_(source) {}

  Token next() {
    while (!open_.empty()) {
      Replacement& top = open_.back();
      if (top.position < top.tokens.size()) return top.tokens[top.position++];
      if (top.macro) top.macro->isActive = false;
      open_.pop_back();
    }
    return source_.next();
  }

  void push(std::vector<Token> tokens, std::shared_ptr<Macro> macro = nullptr) {
    if (macro) macro->isActive = true;
    open_.push_back({std::move(tokens), std::move(macro)});
  }

private:
  struct Replacement {
    std::vector<Token> tokens;
    std::shared_ptr<Macro> macro;
    std::size_t position = 0;
  };

  TokenSource& source_;
  std::vector<Replacement> open_;
};

int Macros::Macro::parameterIndex(const Token& token) const {
  const auto found = std::ranges::find(parameters, token.text);
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

bool Macros::isDefined(std::string_view name) const { return macros_.contains(name) || isBuiltin(name); }

void Macros::define(Tokens line) {
  Macro macro{.name = line[0]};
  Tokens rest = line.subspan(1);
  macro.isFunction = !rest.empty() && rest[0].is('(') && !rest[0].followsSpace;
  if (macro.isFunction && !readParameters(macro, rest)) return;
  macro.body = rest;
  if (!checkBody(macro)) return;

  std::shared_ptr<Macro>& slot = macros_[macro.name.text];
  if (slot && (slot->parameters != macro.parameters || spell(slot->body) != spell(macro.body))) {
    diagnostics_.report<Diag::MacroRedefined>(macro.name.range, macro.name.text)
        .note(slot->name.range, "the previous definition is here");
  }
  slot = std::make_shared<Macro>(std::move(macro));
}

bool Macros::readParameters(Macro& macro, Tokens& rest) {
  std::size_t i = 1;
  const auto accept = [&](std::string_view text) { return i < rest.size() && rest[i].is(text) && ++i != 0; };
  bool isClosed = accept(")");
  while (!isClosed && i < rest.size() && macro.parameters.size() < limits::macroNesting) {
    const bool isNamed = rest[i].isIdentifier() && macro.parameterIndex(rest[i]) < 0;
    macro.parameters.push_back(isNamed ? rest[i++].text : "__VA_ARGS__");
    macro.isVariadic = accept("...");
    if (!isNamed && !macro.isVariadic) break;
    isClosed = accept(")");
    if (macro.isVariadic || (!isClosed && !accept(","))) break;
  }
  if (!isClosed) {
    diagnostics_.report<Diag::MalformedDirective>(rest[std::min(i, rest.size() - 1)].range,
                                                  "distinct parameter names and then ')'", "define");
  }
  rest = rest.subspan(i);
  return isClosed;
}

bool Macros::checkBody(const Macro& macro) {
  for (std::size_t i = 0; i < macro.body.size(); ++i) {
    const Token& token = macro.body[i];
    const bool isLast = i + 1 == macro.body.size();
    const bool isBadPaste = token.is("##") && (i == 0 || isLast);
    if (isBadPaste || (macro.isFunction && token.is('#') && (isLast || macro.parameterIndex(macro.body[i + 1]) < 0))) {
      diagnostics_.report<Diag::MalformedDirective>(
          token.range, isBadPaste ? "a token on each side of '##'" : "a parameter after '#'", "define");
      return false;
    }
  }
  return true;
}

void Macros::spend(std::size_t tokens, Range where) {
  spent_ += tokens;
  if (spent_ > limits::tokens) diagnostics_.exceed(where, "the number of tokens in macro expansions", limits::tokens);
}

std::vector<Token> Macros::expand(Tokens tokens) {
  if (++depth_ > limits::macroNesting) {
    diagnostics_.exceed(tokens[0].range, "the nesting of macro arguments", limits::macroNesting);
  }
  SpanSource source(tokens);
  std::vector<Token> output;
  expand(source, output);
  --depth_;
  return output;
}

void Macros::expand(TokenSource& source, std::vector<Token>& output) {
  Rescanner input(source);
  for (Token token = input.next(); token.kind != TokenKind::End; token = input.next()) {
    const auto found = token.isIdentifier() && !token.isPainted ? macros_.find(token.text) : macros_.end();
    if (found == macros_.end()) {
      output.push_back(isBuiltin(token.text) ? expandBuiltin(token) : token);
      continue;
    }
    const std::shared_ptr<Macro> macro = found->second;
    token.isPainted = macro->isActive;
    bool isUse = !macro->isActive;
    if (isUse && macro->isFunction) {
      const Token following = input.next();
      isUse = following.is('(');
      if (!isUse) input.push({following});
    }
    Range use = token.range;
    if (Arguments arguments; !isUse) {
      output.push_back(token);
    } else if (!macro->isFunction || readArguments(*macro, input, use, arguments)) {
      std::vector<Token> replacement = substitute(*macro, arguments, use);
      if (!replacement.empty()) {
        replacement[0].followsSpace = token.followsSpace;
        replacement[0].startsLine = token.startsLine;
      }
      input.push(std::move(replacement), macro);
    }
  }
}

bool Macros::readArguments(const Macro& macro, Rescanner& input, Range& use, Arguments& arguments) {
  arguments.emplace_back();
  for (int depth = 0;;) {
    Token token = input.next();
    if (token.kind == TokenKind::End) {
      diagnostics_.report<Diag::UnterminatedMacroCall>(use, macro.name.text);
      return false;
    }
    spend(1, use);
    depth += token.is('(') - token.is(')');
    if (depth < 0) {
      use.end = token.range.end;
      break;
    }
    if (depth == 0 && token.is(',') && !(macro.isVariadic && arguments.size() == macro.parameters.size())) {
      arguments.emplace_back();
      continue;
    }
    const auto named = token.isIdentifier() ? macros_.find(token.text) : macros_.end();
    token.isPainted |= named != macros_.end() && named->second->isActive;
    token.startsLine = false;
    arguments.back().push_back(token);
  }
  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.isVariadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
  if (arguments.size() == macro.parameters.size()) return true;
  diagnostics_.report<Diag::MacroArguments>(use, macro.name.text, macro.parameters.size(), arguments.size())
      .note(macro.name.range, "the macro is defined here");
  return false;
}

std::vector<Token> Macros::substitute(const Macro& macro, const Arguments& arguments, Range use) {
  spend(macro.body.size() + 1, use);
  const std::uint32_t expansion = sources_.addExpansion(macro.name.text, use);
  std::vector<std::optional<std::vector<Token>>> expanded(arguments.size());
  std::vector<Token> output;
  bool leftIsEmpty = true;
  for (std::size_t i = 0; i < macro.body.size(); ++i) {
    const bool pastesLeft = macro.body[i].is("##");
    i += pastesLeft;
    Token token = macro.body[i];
    token.range = sources_.expand(token.range, expansion);
    const std::size_t start = output.size();
    if (macro.isFunction && token.is('#')) {
      output.push_back(stringify(arguments[macro.parameterIndex(macro.body[++i])], token));
    } else if (const int index = macro.parameterIndex(token); index >= 0) {
      const bool isRaw = pastesLeft || (i + 1 < macro.body.size() && macro.body[i + 1].is("##"));
      if (!isRaw && !expanded[index])
        expanded[index] = arguments[index].empty() ? arguments[index] : expand(arguments[index]);
      const std::vector<Token>& argument = isRaw ? arguments[index] : *expanded[index];
      spend(argument.size(), use);
      // GNU's `, ## __VA_ARGS__` drops the comma before no arguments, and pastes nothing.
      if (pastesLeft && macro.isVariadic && token.is(macro.parameters.back()) && macro.body[i - 2].is(',')) {
        if (argument.empty()) output.pop_back();
        output.insert(output.end(), argument.begin(), argument.end());
        leftIsEmpty = argument.empty();
        continue;
      }
      output.insert(output.end(), argument.begin(), argument.end());
      if (!argument.empty()) output[start].followsSpace = token.followsSpace;
    } else {
      output.push_back(token);
    }
    const bool isEmpty = output.size() == start;
    if (pastesLeft && !leftIsEmpty && !isEmpty) {
      output[start - 1].range = token.range;
      paste(output, start);
    }
    leftIsEmpty = isEmpty && (leftIsEmpty || !pastesLeft);
  }
  return output;
}

void Macros::paste(std::vector<Token>& output, std::size_t right) {
  Token& left = output[right - 1];
  const std::string_view text = sources_.save(std::string(left.text) += output[right].text);
  spend(text.size() / 8, left.range);
  const std::vector<Token> tokens = tokenize(text, 0, 2, sources_);
  if (tokens[0].text != text || tokens[0].kind == TokenKind::OpenComment) {
    diagnostics_.report<Diag::InvalidPaste>(left.range, text);
    return;
  }
  left.text = text;
  left.kind = tokens[0].kind;
  left.isPainted = false;
  output.erase(output.begin() + static_cast<std::ptrdiff_t>(right));
}

Token Macros::stringify(Tokens tokens, Token hash) {
  std::string text = "\"";
  for (const Token& token : tokens) {
    spend(1 + token.text.size() / 8, hash.range);
    if (token.followsSpace && &token != tokens.data()) text += ' ';
    const bool isQuoted = token.kind == TokenKind::String || token.kind == TokenKind::Character;
    for (const char c : token.text) {
      if (isQuoted && (c == '"' || c == '\\')) text += '\\';
      text += c;
    }
  }
  hash.text = sources_.save(text + '"');
  hash.kind = TokenKind::String;
  return hash;
}

Token Macros::expandBuiltin(Token token) {
  const Position position = sources_.position(token.range.begin);
  token.kind = token.is("__LINE__") ? TokenKind::Number : TokenKind::String;
  token.text = sources_.save(token.kind == TokenKind::Number ? std::to_string(position.line) : quote(position.file));
  return token;
}

}  // namespace brcc::syntax
