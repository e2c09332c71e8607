#include "compiler/sema/constants.h"

#include <algorithm>
#include <cmath>

namespace brcc::sema {
namespace {

double wrap(std::uint64_t bits, Scalar to) {
  const unsigned unused = 64 - bitsOf(to);
  return isSigned(to) ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
                      : static_cast<double>(bits << unused >> unused);
}

std::optional<double> integerArithmetic(Operator op, std::int64_t a, std::int64_t b, Scalar type) {
  switch (op) {
    case Operator::Add: return wrap(a + b, type);
    case Operator::Subtract: return wrap(a - b, type);
    case Operator::Multiply: return wrap(static_cast<std::uint64_t>(a) * b, type);
    case Operator::Divide: return b != 0 ? std::optional(wrap(a / b, type)) : std::nullopt;
    case Operator::Remainder: return b != 0 ? std::optional(wrap(a % b, type)) : std::nullopt;
    case Operator::BitAnd: return wrap(a & b, type);
    case Operator::BitOr: return wrap(a | b, type);
    case Operator::BitXor: return wrap(a ^ b, type);
    case Operator::ShiftLeft: return wrap(a << (b & 31), type);
    case Operator::ShiftRight: return wrap(a >> (b & 31), type);
    case Operator::Negate: return wrap(-a, type);
    case Operator::Complement: return wrap(~a, type);
    default: return std::nullopt;
  }
}

double realArithmetic(Operator op, double a, double b) {
  switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    default: return -a;
  }
}

std::optional<double> apply(Operator op, double a, double b, Scalar type) {
  switch (op) {
    case Operator::Less: return a < b;
    case Operator::Greater: return a > b;
    case Operator::LessEqual: return a <= b;
    case Operator::GreaterEqual: return a >= b;
    case Operator::Equal: return a == b;
    case Operator::NotEqual: return a != b;
    case Operator::And: return a != 0 && b != 0;
    case Operator::Or: return a != 0 || b != 0;
    case Operator::Not: return a == 0;
    case Operator::Comma: return std::nullopt;
    default: break;
  }
  if (isReal(type)) return convertConstant(realArithmetic(op, a, b), Scalar::Double, type);
  return integerArithmetic(op, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b), type);
}

}  // namespace

std::optional<double> convertConstant(double value, Scalar from, Scalar to) {
  if (to == Scalar::Bool) return value != 0;
  if (isReal(to)) return to == Scalar::Float ? static_cast<float>(value) : value;
  if (!(std::abs(value) < 0x1p62)) return std::nullopt;
  const double wrapped = wrap(static_cast<std::int64_t>(value), to);
  return !isReal(from) || wrapped == std::trunc(value) ? std::optional(wrapped) : std::nullopt;
}

std::optional<double> evaluate(const Expr& expr) {
  const auto isKnown = [](const Expr* operand) { return operand->constant.has_value(); };
  if (!expr.type.isScalar() || expr.operands.empty() || !std::ranges::all_of(expr.operands, isKnown))
    return std::nullopt;
  const double first = *expr.operands.front()->constant;
  const double last = *expr.operands.back()->constant;
  switch (expr.kind) {
    case ExprKind::Convert: return convertConstant(first, expr.operands[0]->type.scalar, expr.type.scalar);
    case ExprKind::Unary:
    case ExprKind::Binary: return apply(expr.op, first, last, expr.type.scalar);
    case ExprKind::Conditional: return first != 0 ? *expr.operands[1]->constant : last;
    default: return std::nullopt;
  }
}

}  // namespace brcc::sema
