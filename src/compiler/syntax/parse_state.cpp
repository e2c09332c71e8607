#include "compiler/syntax/parse_state.h"

#include <algorithm>

namespace brcc::syntax {
namespace {

using Symbol = Grammar::symbol_kind_type;
using enum Grammar::symbol_kind::symbol_kind_type;
using enum Grammar::token::token_kind_type;

bool contains(std::span<const Symbol> symbols, Symbol symbol) {
  return std::ranges::find(symbols, symbol) != symbols.end();
}

std::string describe(std::span<const Symbol> expected) {
  if (contains(expected, S_IF)) return "a statement";
  if (contains(expected, S_LITERAL)) return "an expression";
  if (contains(expected, S_RPAREN) && contains(expected, S_TYPE)) return "a parameter or ')'";
  for (const Symbol symbol : {S_IDENTIFIER, S_TYPE, S_RPAREN, S_RBRACKET, S_LBRACE, S_SEMICOLON, S_COLON, S_RBRACE,
                              S_LPAREN, S_WHILE, S_LBRACKET}) {
    if (contains(expected, symbol)) return Grammar::symbol_name(symbol);
  }
  return "the end of the declaration";
}

std::string describe(const Terminal& found) {
  if (found.kind == T_YYEOF) return "the end of the kernel";
  const auto first = static_cast<unsigned char>(found.token.text[0]);
  if (first < ' ' || first >= 0x7F) return fmt::format("the byte 0x{:02X}, which is not printable ASCII", first);
  return fmt::format("'{}'", found.token.text.substr(0, 40));
}

}  // namespace

Specifiers* ParseState::addType(Specifiers* specifiers, Range range, const Token* keyword, const Token* name,
                                const Body* body) {
  if (specifiers == nullptr) specifiers = make(Specifiers{});
  specifiers->range = range;
  if (!specifiers->type.empty() || !specifiers->keyword.empty()) {
    const Token& second = keyword != nullptr ? *keyword : *name;
    diagnostics_.report<Diag::Syntax>(second.range, fmt::format("expected a name, found the type '{}'", second.text));
    result.hasErrors = true;
    return specifiers;
  }
  specifiers->keyword = nameOf(keyword);
  specifiers->type = nameOf(name);
  specifiers->body = body;
  return specifiers;
}

bool ParseState::tryRepair(std::size_t at, std::span<const Symbol> expected) {
  if (at == 0) return false;
  const Terminal& found = terminals_[at];
  const auto insert = [&](bool isLikely, Symbol symbol, std::string_view text) {
    if (!isLikely || !contains(expected, symbol)) return false;
    const Token& before = terminals_[at - 1].token;
    const Range range =
        SourceManager::isInMacro(before.range.end) ? before.range : Range{before.range.end, before.range.end};
    diagnostics_.report<Diag::Syntax>(range, text == "}" ? "expected '}' to end the kernel"
                                                         : fmt::format("expected '{}' after '{}'", text, before.text));
    repair = {at, {static_cast<Grammar::token_kind_type>(symbol), {text, range, TokenKind::Punctuator}}};
    return true;
  };
  const bool endsStatement = found.kind == T_SEMICOLON || found.kind == T_LBRACE;
  const bool beginsStatement = (found.token.startsLine && found.token.isIdentifier()) || found.kind == T_RBRACE;
  if (contains(expected, S_LITERAL)) return insert(found.kind == T_YYEOF, S_RBRACE, "}");
  return insert(endsStatement || beginsStatement, S_RPAREN, ")") ||
         insert(endsStatement || found.kind == T_RPAREN, S_RBRACKET, "]") ||
         insert(beginsStatement || found.kind == T_YYEOF, S_SEMICOLON, ";");
}

void ParseState::noteDamage(std::size_t at) {
  const auto isBoundary = [&](std::size_t i) {
    return terminals_[i].kind == T_SEMICOLON || terminals_[i].kind == T_YYEOF ||
           (terminals_[i].kind == T_LBRACE && i > 0 && terminals_[i - 1].kind == T_RPAREN);
  };
  while (at > 0 && !isBoundary(at - 1)) --at;
  for (; !isBoundary(at); ++at) {
    if (terminals_[at].token.isIdentifier()) result.damagedNames.push_back(terminals_[at].token.text);
  }
}

void ParseState::reportError(std::span<const Symbol> expected) {
  const std::size_t at = std::min(position_, terminals_.size()) - 1;
  result.hasErrors = true;
  if (repair) return;
  // A second error on a line is nearly always an echo of the first.
  const bool isEcho = lastError_ && std::ranges::none_of(terminals_.subspan(*lastError_ + 1, at - *lastError_),
                                                         [](const Terminal& t) { return t.token.startsLine; });
  lastError_ = at;
  noteDamage(at);
  if (isEcho || tryRepair(at, expected)) return;
  diagnostics_.report<Diag::Syntax>(terminals_[at].token.range,
                                    fmt::format("expected {}, found {}", describe(expected), describe(terminals_[at])));
}

void Grammar::report_syntax_error(const context& where) const {
  std::array<Symbol, YYNTOKENS> expected{};
  const int count = where.expected_tokens(expected.data(), YYNTOKENS);
  state.reportError(std::span(expected).first(count));
}

void Grammar::error(const Range& /*range*/, const std::string& /*message*/) {
}  // Only for exceptions that we never throw.

TopLevel parse(Tokens tokens, const TypeNames& typeNames, SourceManager& sources, Diagnostics& diagnostics) {
  // Every repair parses the item again, so a large item gets few.
  constexpr std::size_t mostRepairs = 20;
  constexpr std::size_t mostTokensParsed = 1 << 20;
  std::vector<Terminal> terminals = classify(tokens, typeNames, sources);
  for (std::size_t repairs = 0;; ++repairs) {
    ParseState state(terminals, diagnostics);
    const bool isParsed = Grammar(state).parse() == 0;
    if (state.repair && repairs < mostRepairs && repairs * terminals.size() < mostTokensParsed) {
      terminals.insert(terminals.begin() + static_cast<std::ptrdiff_t>(state.repair->position), state.repair->terminal);
      continue;
    }
    if (!isParsed || state.repair) return {.hasErrors = true};
    state.result.hasErrors |= repairs != 0;
    return std::move(state.result);
  }
}

}  // namespace brcc::syntax
