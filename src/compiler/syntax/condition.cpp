#include "compiler/syntax/condition.h"

#include <llvm/ADT/StringSwitch.h>

#include <algorithm>

#include "compiler/syntax/literal.h"
#include "core/support/limits.h"

namespace brcc::syntax {
namespace {

struct Number {
  std::uint64_t bits = 0;
  bool isUnsigned = false;
};

int precedenceOf(std::string_view op) {
  constexpr std::pair<std::string_view, int> precedences[] = {
      {"*", 10}, {"/", 10}, {"%", 10}, {"+", 9},  {"-", 9}, {"<<", 8}, {">>", 8}, {"<", 7},  {">", 7},
      {"<=", 7}, {">=", 7}, {"==", 6}, {"!=", 6}, {"&", 5}, {"^", 4},  {"|", 3},  {"&&", 2}, {"||", 1}};
  const auto* found = std::ranges::find(precedences, op, [](const auto& entry) { return entry.first; });
  return found != std::end(precedences) ? found->second : 0;
}

Number divide(Number a, Number b, bool isUnsigned) {
  if (b.bits == 0) return {0, isUnsigned};
  if (isUnsigned) return {a.bits / b.bits, true};
  if (b.bits == ~std::uint64_t{0}) return {0 - a.bits};
  return {static_cast<std::uint64_t>(static_cast<std::int64_t>(a.bits) / static_cast<std::int64_t>(b.bits))};
}

Number apply(std::string_view op, Number a, Number b) {
  const bool isUnsigned = a.isUnsigned || b.isUnsigned;
  const auto signedA = static_cast<std::int64_t>(a.bits);
  const bool isLess = isUnsigned ? a.bits < b.bits : signedA < static_cast<std::int64_t>(b.bits);
  const unsigned count = b.bits % 64;
  return llvm::StringSwitch<Number>(op)
      .Case("*", {a.bits * b.bits, isUnsigned})
      .Case("/", divide(a, b, isUnsigned))
      .Case("%", {a.bits - divide(a, b, isUnsigned).bits * b.bits, isUnsigned})
      .Case("+", {a.bits + b.bits, isUnsigned})
      .Case("-", {a.bits - b.bits, isUnsigned})
      .Case("<<", {a.bits << count, a.isUnsigned})
      .Case(">>", {a.isUnsigned ? a.bits >> count : static_cast<std::uint64_t>(signedA >> count), a.isUnsigned})
      .Case("<", {isLess})
      .Case(">", {!isLess && a.bits != b.bits})
      .Case("<=", {isLess || a.bits == b.bits})
      .Case(">=", {!isLess})
      .Case("==", {a.bits == b.bits})
      .Case("!=", {a.bits != b.bits})
      .Case("&", {a.bits & b.bits, isUnsigned})
      .Case("^", {a.bits ^ b.bits, isUnsigned})
      .Case("|", {a.bits | b.bits, isUnsigned})
      .Case("&&", {a.bits != 0 && b.bits != 0})
      .Default({a.bits != 0 || b.bits != 0});
}

class Evaluator {
public:
  Evaluator(Tokens directive, Macros& macros, bool hasUnreadHeaders, Diagnostics& diagnostics)
      : directive_(directive), macros_(macros), hasUnreadHeaders_(hasUnreadHeaders), diagnostics_(diagnostics) {}

  Condition run() {
    // The operand of `defined` must survive expansion.
    std::vector<Token> line(directive_.begin() + 2, directive_.end());
    for (std::size_t i = 1; i < line.size(); ++i) {
      line[i].isPainted = line[i - 1].is("defined") || (i > 1 && line[i - 1].is('(') && line[i - 2].is("defined"));
    }
    if (!line.empty()) tokens_ = macros_.expand(line);
    tokens_.push_back({.range = directive_.back().range});

    const Number value = conditional(true);
    if (peek().kind != TokenKind::End) fail("an operator");
    return {value.bits != 0 && !hasFailed_, dependsOnHost_};
  }

private:
  const Token& peek() const { return tokens_[position_]; }
  const Token& take() { return peek().kind == TokenKind::End ? peek() : tokens_[position_++]; }
  bool accept(std::string_view text) { return peek().is(text) && ++position_ != 0; }

  void fail(std::string_view expected) {
    if (!hasFailed_) diagnostics_.report<Diag::MalformedDirective>(peek().range, expected, directive_[1].text);
    hasFailed_ = true;
    position_ = tokens_.size() - 1;
  }

  void descend() {
    if (++depth_ > limits::nesting) diagnostics_.exceed(peek().range, "the nesting of this condition", limits::nesting);
  }

  Number conditional(bool isLive) {
    const Number condition = binary(1, isLive);
    if (!accept("?")) return condition;
    descend();
    const Number ifTrue = conditional(isLive && condition.bits != 0);
    if (!accept(":")) fail("':'");
    const Number ifFalse = conditional(isLive && condition.bits == 0);
    --depth_;
    return {(condition.bits != 0 ? ifTrue : ifFalse).bits, ifTrue.isUnsigned || ifFalse.isUnsigned};
  }

  Number binary(int minimum, bool isLive) {
    Number left = unary(isLive);
    while (precedenceOf(peek().text) >= minimum) {
      const std::string_view op = take().text;
      const bool isDecided = (op == "&&" && left.bits == 0) || (op == "||" && left.bits != 0);
      const Number right = binary(precedenceOf(op) + 1, isLive && !isDecided);
      if ((op == "/" || op == "%") && right.bits == 0 && isLive && !dependsOnHost_) fail("a divisor other than zero");
      left = apply(op, left, right);
    }
    return left;
  }

  Number unary(bool isLive) {
    descend();
    Number value;
    if (accept("(")) {
      value = conditional(isLive);
      if (!accept(")")) fail("')'");
    } else if (peek().is('!') || peek().is('~') || peek().is('-') || peek().is('+')) {
      const char op = take().text[0];
      value = unary(isLive);
      if (op == '!') value = {value.bits == 0};
      if (op == '~' || op == '-') value.bits = ~value.bits + (op == '-');
    } else {
      value = accept("defined") ? defined() : peek().isIdentifier() ? unknownName() : literal();
    }
    --depth_;
    return value;
  }

  Number defined() {
    const bool isBracketed = accept("(");
    if (!peek().isIdentifier()) fail("a macro's name after 'defined'");
    const std::string_view name = take().text;
    if (isBracketed && !accept(")")) fail("')'");
    dependsOnHost_ |= name.starts_with('_') && !macros_.isDefined(name);
    return {macros_.isDefined(name)};
  }

  Number unknownName() {
    const std::string_view name = take().text;
    const bool mayBeHosts = name.starts_with('_') || hasUnreadHeaders_;
    dependsOnHost_ |= mayBeHosts;
    // Such as __has_include(<file>).
    for (int depth = 0; mayBeHosts && (depth > 0 || peek().is('(')) && peek().kind != TokenKind::End;) {
      depth += take().nesting();
    }
    return {};
  }

  Number literal() {
    const bool isLiteral = peek().kind == TokenKind::Number || peek().kind == TokenKind::Character;
    const Literal value = isLiteral ? readLiteral(peek().text) : Literal{};
    if (value.kind != Literal::Kind::Integer) fail("an integer");
    const bool isHuge = take().kind == TokenKind::Number && static_cast<std::int64_t>(value.integer) < 0;
    return {value.integer, value.isUnsigned || isHuge};
  }

  Tokens directive_;
  Macros& macros_;
  bool hasUnreadHeaders_;
  Diagnostics& diagnostics_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
  bool hasFailed_ = false;
  bool dependsOnHost_ = false;
};

}  // namespace

Condition evaluateCondition(Tokens directive, Macros& macros, bool hasUnreadHeaders, Diagnostics& diagnostics) {
  return Evaluator(directive, macros, hasUnreadHeaders, diagnostics).run();
}

}  // namespace brcc::syntax
