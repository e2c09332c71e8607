// Making nodes, and bringing them to the types that their uses need.
#include <algorithm>
#include <cmath>

#include "compiler/sema/checker/checker.h"
#include "compiler/sema/constants.h"

namespace brcc::sema {
namespace {

bool isLossy(const Expr& expr, Scalar to) {
  const Scalar from = expr.type.scalar;
  if (to == Scalar::Bool || to == Scalar::Double) return false;
  if (to == Scalar::Float && expr.isWeak) {
    const auto value = static_cast<double>(expr.constant.value_or(1));
    const auto narrowed = static_cast<float>(value);
    return std::isnormal(value) && (narrowed == 0 || std::isinf(narrowed));
  }
  if (to == Scalar::Float && from != Scalar::Double) return false;
  if (!isReal(from) && bitsOf(std::min(from, expr.natural)) <= bitsOf(to)) return false;
  if (!expr.constant) return true;
  if (!isReal(from)) {
    // Either reading of the sign may be meant, as in `char c = 0xFF`.
    const auto limit = static_cast<Number>(1ULL << bitsOf(to));
    return *expr.constant >= limit || *expr.constant < -limit / 2;
  }
  return convertConstant(*expr.constant, from, to) != expr.constant;
}

/// Whether it may have another value where `long` has 64 bits.
bool dependsOnSizeOfLong(const Expr& expr) {
  const bool isArithmetic = expr.kind == ExprKind::Binary || expr.kind == ExprKind::Unary;
  if (expr.longLiteral == LongLiteral::None || !isArithmetic) return false;
  if (expr.constant && expr.longLiteral == LongLiteral::SuffixL) return std::abs(*expr.constant) >= 0x1p31;
  using enum Operator;
  constexpr std::array neverOverflow{BitAnd, BitOr, BitXor, Divide, Remainder, ShiftRight};
  const bool isSafe =
      std::ranges::count(neverOverflow, expr.op) != 0 && (isSigned(expr.type.scalar) || expr.op == BitAnd);
  return !isSafe ||
         std::ranges::any_of(expr.operands, [](const Expr* operand) { return dependsOnSizeOfLong(*operand); });
}

/// Whether it is an integer as a double, which holds it exactly.
bool isWidenedInt(const Expr& expr) {
  if (expr.kind != ExprKind::Convert || expr.type.scalar != Scalar::Double) return false;
  return expr.operands[0]->type.isInteger() && !isLong(expr.operands[0]->type.scalar);
}

}  // namespace

Expr* Checker::make(Expr expr) {
  if (!expr.constant) expr.constant = evaluate(expr);
  if (expr.type.isError()) context_->use->isValid = false;
  return &module_.expressions.emplace_back(std::move(expr));
}

Expr* Checker::constant(Number value, Scalar scalar, Range range) {
  return make({.kind = ExprKind::Constant, .range = range, .type = Type::of(scalar), .constant = value});
}

Expr* Checker::reference(Variable& variable, Range range) {
  return make({.kind = ExprKind::Variable, .range = range, .type = variable.type, .variable = &variable});
}

Expr* Checker::convertScalar(Expr* expr, Scalar to) {
  if (expr->type.scalar == to) return expr;
  const Type type = Type::of(to, expr->type.width);
  if (isLong(to) && dependsOnSizeOfLong(*expr)) report<Diag::SuffixL>(expr->range);
  if (expr->constant) {
    if (const auto known = convertConstant(*expr->constant, expr->type.scalar, to)) {
      Expr* converted = constant(*known, to, expr->range);
      // An integer does not make `1 / 3.0` any less a matter of literals.
      converted->isWeak = to == Scalar::Double && expr->type.isInteger() && !options_.isLenient;
      if (to == Scalar::UInt) converted->longLiteral = expr->longLiteral;
      return converted;
    }
  }
  // So that `c ? 1.0 : 0.0` beside a float needs no doubles.
  if (expr->isWeak && expr->kind == ExprKind::Conditional) {
    const std::vector<Expr*>& parts = expr->operands;
    return make({.kind = ExprKind::Conditional,
                 .range = expr->range,
                 .type = type,
                 .operands = {parts[0], convertScalar(parts[1], to), convertScalar(parts[2], to)}});
  }
  if (isWidenedInt(*expr)) {
    Expr* integer = expr->operands[0];
    // That of `fabs` was an int before it became unsigned.
    const bool wasInt = expr->isFunctionOfInts && integer->kind == ExprKind::Convert && to == Scalar::Int;
    if (to == Scalar::Float || to == promoted(integer->type.scalar) || wasInt) return convertScalar(integer, to);
  }
  if (expr->isFunctionOfInts && to == Scalar::Float) {
    Expr inFloats{.kind = expr->kind, .op = expr->op, .builtin = expr->builtin, .range = expr->range, .type = type};
    for (Expr* operand : expr->operands) inFloats.operands.push_back(convertScalar(operand, to));
    return arithmetic(std::move(inFloats));
  }
  if (expr->isWeak && expr->kind == ExprKind::Swizzle && expr->operands[0]->type.isScalar()) {
    return resize(convertScalar(expr->operands[0], to), type.width);
  }
  const Scalar natural = std::min({expr->type.scalar, expr->natural, Scalar::ULongLong});
  return make({.kind = ExprKind::Convert, .natural = natural, .range = expr->range, .type = type, .operands = {expr}});
}

Expr* Checker::resize(Expr* expr, unsigned width) {
  if (expr->type.width == width) return expr;
  Expr resized{.kind = ExprKind::Swizzle,
               .natural = expr->natural,
               .isWeak = expr->isWeak,
               .range = expr->range,
               .type = Type::of(expr->type.scalar, width),
               .operands = {expr}};
  if (expr->type.width > width) resized.lanes = {0, 1, 2, 3};
  if (expr->type.width > 1 && expr->type.width < width) resized.kind = ExprKind::Construct;
  noteBrook();
  return make(std::move(resized));
}

Expr* Checker::convert(Expr* expr, const Type& to, bool isExplicit) {
  const Type from = expr->type;
  if (from.isError() || to.isError()) return error(expr->range);
  noteBrook(to.isEnum && !from.isEnum && !isExplicit);
  if (from == to && !to.isArray()) return expr;
  if (!from.isNumeric() || !to.isNumeric()) {
    report<Diag::InvalidConversion>(expr->range, spell(from), spell(to));
    return error(expr->range);
  }
  if (!isExplicit && from.width > 1 && from.width != to.width) {
    report<Diag::WidthConversion>(expr->range, spell(from), spell(to),
                                  from.width > to.width ? "drops components" : "adds zero components");
  } else if (!isExplicit && isLossy(*expr, to.scalar)) {
    report<Diag::LossyConversion>(expr->range, spell(from), spell(to));
  }
  noteBrook(from.width > 1);
  return from.width > to.width ? convertScalar(resize(expr, to.width), to.scalar)
                               : resize(convertScalar(expr, to.scalar), to.width);
}

Type Checker::commonType(std::span<Expr* const> operands) const {
  Type common = Type::of(Scalar::Int);
  bool hasWeak = false;
  for (const Expr* operand : operands) {
    common.width = std::max(common.width, operand->type.width);
    hasWeak |= operand->isWeak;
    if (!operand->isWeak) common.scalar = std::max(common.scalar, operand->type.scalar);
  }
  // AMD's compiler had no double3 or double4 for integer vectors of those widths to become.
  if (hasWeak && common.scalar != Scalar::Float) {
    common.scalar = common.width > 2 && bitsOf(common.scalar) < 64 ? Scalar::Float : Scalar::Double;
  }
  return common;
}

/// Finishes a node that computes on its operands, passing on what they say of its precision.
Expr* Checker::arithmetic(Expr expr) {
  const auto inputs = std::span(expr.operands).subspan(expr.kind == ExprKind::Conditional ? 1 : 0);
  const bool isDouble = expr.type.scalar == Scalar::Double;
  const auto isWeakOrInt = [](const Expr* input) { return input->isWeak || isWidenedInt(*input); };
  expr.isFunctionOfInts |=
      isDouble && std::ranges::any_of(inputs, &Expr::isFunctionOfInts) && std::ranges::all_of(inputs, isWeakOrInt);
  expr.isWeak = expr.isFunctionOfInts || (isDouble && std::ranges::all_of(inputs, &Expr::isWeak));
  // The count of a shift has no bearing on its type.
  for (const Expr* input : isShift(expr.op) ? inputs.first(1) : inputs)
    if (expr.type.isInteger() && bitsOf(expr.type.scalar) == 32)
      expr.longLiteral = std::max(expr.longLiteral, input->longLiteral);
  expr.natural = Scalar::Bool;
  expr.zeroWins = options_.zeroWins && expr.type.scalar == Scalar::Float;
  expr.isApproximate = options_.fastMath;
  expr.type.isEnum = expr.kind == ExprKind::Conditional && inputs[0]->type.isEnum && inputs[1]->type.isEnum;
  for (const Expr* operand : inputs) {
    noteBrook(operand->type.width > 1);
    if (!operand->constant) expr.natural = std::max(expr.natural, std::min(operand->natural, operand->type.scalar));
  }
  if (std::ranges::all_of(inputs, [](const Expr* operand) { return operand->constant.has_value(); })) {
    expr.natural = expr.kind == ExprKind::Conditional ? Scalar::Bool : Scalar::ULongLong;
  }
  return make(std::move(expr));
}

}  // namespace brcc::sema
