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

/// `a` and `b` are of `type`, or are what a comparison compares.
std::optional<double> apply(Operator op, double a, double b, Scalar type) {
  const bool isInteger = !isReal(type) && !isComparison(op) && op != Operator::Comma;
  const std::int64_t x = isInteger ? static_cast<std::int64_t>(a) : 0;
  const std::int64_t y = isInteger ? static_cast<std::int64_t>(b) : 0;
  const auto either = [&](double real, std::uint64_t integer) {
    return isReal(type) ? convertConstant(real, Scalar::Double, type) : wrap(integer, type);
  };
  switch (op) {
    case Operator::Add: return either(a + b, x + y);
    case Operator::Subtract: return either(a - b, x - y);
    case Operator::Multiply: return either(a * b, static_cast<std::uint64_t>(x) * y);
    case Operator::Negate: return either(-a, -x);
    case Operator::Divide:
      if (isReal(type)) return convertConstant(a / b, Scalar::Double, type);
      return y != 0 ? std::optional(wrap(x / y, type)) : std::nullopt;
    case Operator::Remainder: return y != 0 ? std::optional(wrap(x % y, type)) : std::nullopt;
    case Operator::BitAnd: return wrap(x & y, type);
    case Operator::BitOr: return wrap(x | y, type);
    case Operator::BitXor: return wrap(x ^ y, type);
    case Operator::ShiftLeft: return wrap(x << (y & 31), type);
    case Operator::ShiftRight: return wrap(x >> (y & 31), type);
    case Operator::Complement: return wrap(~x, type);
    case Operator::Less: return a < b;
    case Operator::Greater: return a > b;
    case Operator::LessEqual: return a <= b;
    case Operator::GreaterEqual: return a >= b;
    case Operator::Equal: return a == b;
    case Operator::NotEqual: return a != b;
    case Operator::And: return a != 0 && b != 0;
    case Operator::Or: return a != 0 || b != 0;
    case Operator::Not: return a == 0;
    case Operator::Comma: break;
  }
  return std::nullopt;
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
  if (expr.kind == ExprKind::Convert) return convertConstant(first, expr.operands[0]->type.scalar, expr.type.scalar);
  if (expr.kind == ExprKind::Conditional) return first != 0 ? *expr.operands[1]->constant : last;
  if (expr.kind == ExprKind::Binary && expr.op == Operator::Multiply && expr.zeroWins && (first == 0 || last == 0))
    return 0;
  const bool isOperator = expr.kind == ExprKind::Unary || expr.kind == ExprKind::Binary;
  return isOperator ? apply(expr.op, first, last, expr.type.scalar) : std::nullopt;
}

}  // namespace brcc::sema
