#include <algorithm>

#include "compiler/sema/checker/checker.h"

namespace brcc::sema {
namespace {

Operator binaryOperator(std::string_view spelling) {
  return static_cast<Operator>(std::ranges::find(operatorSpellings, spelling) - operatorSpellings.begin());
}

bool needsIntegers(Operator op) { return op >= Operator::BitAnd && op <= Operator::ShiftRight; }

/// A type that is sure to hold the result.
Scalar narrowestResult(Operator op, std::optional<Number> right) {
  if (op == Operator::BitAnd && right >= 0 && right <= 0xFFFFFFFF)
    return right == 0xFF ? Scalar::UChar : right == 0xFFFF ? Scalar::UShort : Scalar::UInt;
  const bool leavesOneWord =
      (op == Operator::ShiftRight && right >= 32) || (op == Operator::Remainder && right > 0 && right <= 0x1p31);
  return leavesOneWord ? Scalar::UInt : Scalar::ULongLong;
}

/// Of two constant ints.
bool overflows(const Expr& binary) {
  if (!binary.constant || binary.type.scalar != Scalar::Int || binary.op > Operator::Multiply) return false;
  const Number a = *binary.operands[0]->constant, b = *binary.operands[1]->constant;
  return binary.constant != (binary.op == Operator::Add ? a + b : binary.op == Operator::Subtract ? a - b : a * b);
}

}  // namespace

Expr* Checker::prefix(const syntax::Expr& source) {
  Expr* operand = value(*source.operands[0]);
  const char symbol = source.word.text[0];
  if (operand->type.isError()) return operand;
  if (Expr* call = callOperator(source.word.text, source.range, std::array{operand})) return call;
  if (!operand->type.isNumeric() || (symbol == '~' && !operand->type.isInteger())) {
    report<Diag::InvalidOperand>(source.word.range, source.word.text, spell(operand->type), "");
    return error(source.range);
  }
  // Such a literal is a uint here, and 64 bits in C. Only the least int needs no more.
  if (symbol == '-' && operand->longLiteral == LongLiteral::DecimalBeyondInt &&
      source.operands[0]->kind == syntax::ExprKind::Literal)
    return constant(-*operand->constant, operand->constant == 0x1p31 ? Scalar::Int : Scalar::LongLong, source.range);

  operand = convertScalar(operand, symbol == '!' ? Scalar::Bool : promoted(operand->type.scalar));
  const Operator op = symbol == '!' ? Operator::Not : symbol == '~' ? Operator::Complement : Operator::Negate;
  Expr* result = arithmetic({.kind = symbol == '+' ? ExprKind::Convert : ExprKind::Unary,
                             .op = op,
                             .range = source.range,
                             .type = operand->type,
                             .operands = {operand}});
  return symbol == '!' ? convertScalar(result, Scalar::Int) : result;
}

Expr* Checker::binaryExpression(const syntax::Expr& source) {
  const Operator op = binaryOperator(source.word.text);
  Expr* left = value(*source.operands[0]);
  Expr* right = value(*source.operands[1]);
  if (op != Operator::Comma) return binary(op, source.word, left, right, source.range);
  return make(
      {.kind = ExprKind::Binary, .op = op, .range = source.range, .type = right->type, .operands = {left, right}});
}

Expr* Checker::binary(Operator op, const syntax::Name& word, Expr* left, Expr* right, Range range) {
  if (left->type.isError() || right->type.isError()) return error(range);
  if (Expr* call = callOperator(spell(op), range, std::array{left, right})) return call;
  for (const Expr* operand : {left, right}) {
    if (operand->type.isNumeric() && (!needsIntegers(op) || operand->type.isInteger())) continue;
    report<Diag::InvalidOperand>(word.range, word.text, spell(operand->type), "");
    return error(range);
  }
  Type type = commonType(std::array{left, right});
  if (isShift(op)) type.scalar = promoted(left->type.scalar);
  if (op == Operator::And || op == Operator::Or) type.scalar = Scalar::Bool;
  if ((op == Operator::Divide || op == Operator::Remainder) && type.isInteger() && right->constant == 0) {
    report<Diag::DivisionByZero>(right->range);
  }
  const bool isFmod = op == Operator::Remainder && !type.isInteger();
  noteBrook(isFmod);

  Expr* result = arithmetic({.kind = isFmod ? ExprKind::Builtin : ExprKind::Binary,
                             .op = op,
                             .builtin = Builtin::Fmod,
                             .range = range,
                             .type = isComparison(op) ? Type::of(Scalar::Bool, type.width) : type,
                             .operands = {convert(left, type), convert(right, type)}});
  const unsigned bits = bitsOf(type.scalar);
  const bool shiftsTooFar = isShift(op) && right->constant && (*right->constant < 0 || *right->constant >= bits);
  if (result->longLiteral == LongLiteral::SuffixL && (shiftsTooFar || overflows(*result))) {
    report<Diag::SuffixL>(range);
  } else if (shiftsTooFar) {
    const std::uint64_t count = bitsOfInteger(*right->constant);
    report<Diag::ShiftCount>(right->range, spell(type), bits, static_cast<std::int64_t>(count), count % bits);
  }
  result->natural = std::min(result->natural, narrowestResult(op, right->constant));
  return result->type.scalar == Scalar::Bool ? convertScalar(result, Scalar::Int) : result;
}

Expr* Checker::conditional(const syntax::Expr& source) {
  Expr* test = value(*source.operands[0]);
  const std::array sides{value(*source.operands[1]), value(*source.operands[2])};
  if (test->type.isError() || sides[0]->type.isError() || sides[1]->type.isError()) return error(source.range);
  const bool areNumeric = sides[0]->type.isNumeric() && sides[1]->type.isNumeric();
  if (!test->type.isNumeric() || (!areNumeric && !test->type.isScalar())) {
    report<Diag::InvalidCondition>(test->range, spell(test->type), "");
    return error(source.range);
  }

  Type type = areNumeric ? commonType(sides) : sides[0]->type;
  if (test->type.width > 1) type.width = std::max(type.width, test->type.width);
  test = convert(test, Type::of(Scalar::Bool, test->type.width > 1 ? type.width : 1));
  Expr expr{.kind = ExprKind::Conditional,
            .range = source.range,
            .type = type,
            .operands = {test, convert(sides[0], type), convert(sides[1], type)}};
  noteBrook(test->type.width > 1);
  return areNumeric ? arithmetic(std::move(expr)) : make(std::move(expr));
}

Expr* Checker::assignment(const syntax::Expr& source) {
  const bool isStep = source.kind != syntax::ExprKind::Assign;
  const std::string_view spelling = source.word.text.substr(0, source.word.text.size() - 1);
  Expr* target = expression(*source.operands[0]);
  if (target->type.isArray()) {
    report<Diag::NotAssignable>(target->range, "a whole array");
    target = error(target->range);
  }
  if (Variable* variable = target->root()) variable->isRead |= !spelling.empty();

  noteBrook(isStep && target->type.scalar == Scalar::Bool);
  Expr* result = isStep ? constant(1, Scalar::Int, source.word.range) : value(*source.operands[1]);
  if (!spelling.empty()) {
    Expr* current = make({.kind = ExprKind::Current, .range = target->range, .type = target->type});
    result = binary(binaryOperator(spelling), source.word, current, result, source.range);
  }
  Expr* stored = assign(target, result, source.range);
  stored->yieldsOld = source.kind == syntax::ExprKind::Postfix;
  return stored;
}

Expr* Checker::assign(Expr* target, Expr* value, Range range) {
  value = convert(value, target->type);
  markWritten(*target);
  return make({.kind = ExprKind::Assign, .range = range, .type = target->type, .operands = {target, value}});
}

}  // namespace brcc::sema
