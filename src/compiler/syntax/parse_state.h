// What the actions of grammar/parser.y work with.
#pragma once

#include <optional>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/token_feed.h"
#include "core/support/diagnostics.h"

namespace brcc::syntax {

/// One run of the grammar over the terminals of one item.
class ParseState {
public:
  /// A terminal whose absence explains a syntax error. The item is parsed again with it in place.
  struct Repair {
    std::size_t position;
    Terminal terminal;
  };

  ParseState(std::span<const Terminal> terminals, Diagnostics& diagnostics)
      : terminals_(terminals), diagnostics_(diagnostics) {}

  const Terminal& next() { return terminals_[std::min(position_++, terminals_.size() - 1)]; }
  void reportError(std::span<const Grammar::symbol_kind_type> expected);

  template <class Node>
  Node* make(Node node) {
    return result.arena->make(std::move(node));
  }
  Expr* expr(ExprKind kind, Range range, const Token* word, std::initializer_list<const Expr*> operands = {}) {
    return make(Expr{kind, range, {word->text, word->range}, operands});
  }
  Expr* forbidden(Range range, std::string_view what) { return make(Expr{ExprKind::Forbidden, range, {what, range}}); }
  /// `specifiers`, `keyword` and `name` may each be null.
  Specifiers* addType(Specifiers* specifiers, Range range, const Token* keyword, const Token* name,
                      const Body* body = nullptr);

  TopLevel result;
  std::optional<Repair> repair;

private:
  bool tryRepair(std::size_t at, std::span<const Grammar::symbol_kind_type> expected);
  void noteDamage(std::size_t at);

  std::span<const Terminal> terminals_;

  Diagnostics& diagnostics_;
  std::size_t position_ = 0;
  std::optional<std::size_t> lastError_;
};

inline Name nameOf(const Token* token) { return token != nullptr ? Name{token->text, token->range} : Name{}; }

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

inline int yylex(Grammar::value_type* value, Range* range, ParseState& state) {
  const Terminal& terminal = state.next();
  value->T_IDENTIFIER = &terminal.token;
  *range = terminal.token.range;
  return terminal.kind;
}

/// Parses the tokens of one item, and recovers from its syntax errors as far as it can.
TopLevel parse(Tokens tokens, const TypeNames& typeNames, SourceManager& sources, Diagnostics& diagnostics);

}  // namespace brcc::syntax
