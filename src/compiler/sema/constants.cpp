#include "compiler/sema/constants.h"

#include <algorithm>
#include <cmath>

namespace brcc::sema {
namespace {

Number wrap(std::uint64_t bits, Scalar to) {
  const unsigned unused = 64 - bitsOf(to);
  return isSigned(to) ? static_cast<Number>(static_cast<std::int64_t>(bits << unused) >> unused)
                      : static_cast<Number>(bits << unused >> unused);
}

/// `a` and `b` are of `type`, or are what a comparison compares.
std::optional<Number> apply(Operator op, Number a, Number b, Scalar type) {
  const bool isInteger = !isReal(type) && !isComparison(op) && op != Operator::Comma;
  const std::uint64_t x = isInteger ? bitsOfInteger(a) : 0, y = isInteger ? bitsOfInteger(b) : 0;
  const std::uint64_t count = y % std::max(bitsOf(type), 32U);
  // Rounded as doubles are, and not first to the wider `Number`.
  const auto p = static_cast<double>(a), q = static_cast<double>(b);
  const auto either = [&](double real, std::uint64_t integer) {
    return isReal(type) ? convertConstant(real, Scalar::Double, type) : wrap(integer, type);
  };
  switch (op) {
    case Operator::Add: return either(p + q, x + y);
    case Operator::Subtract: return either(p - q, x - y);
    case Operator::Multiply: return either(p * q, x * y);
    case Operator::Negate: return either(-p, -x);
    case Operator::Divide:
      if (isReal(type)) return convertConstant(p / q, Scalar::Double, type);
      return y != 0 ? std::optional(wrap(bitsOfInteger((a - std::fmod(a, b)) / b), type)) : std::nullopt;
    case Operator::Remainder: return y != 0 ? std::optional(wrap(bitsOfInteger(std::fmod(a, b)), type)) : std::nullopt;
    case Operator::BitAnd: return wrap(x & y, type);
    case Operator::BitOr: return wrap(x | y, type);
    case Operator::BitXor: return wrap(x ^ y, type);
    case Operator::ShiftLeft: return wrap(x << count, type);
    case Operator::ShiftRight: return wrap(a < 0 ? ~(~x >> count) : x >> count, type);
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

std::optional<Number> convertConstant(Number value, Scalar from, Scalar to) {
  if (to == Scalar::Bool) return value != 0;
  if (isReal(to)) return to == Scalar::Float ? static_cast<float>(value) : static_cast<double>(value);
  if (!(value >= -0x1p63 && value < 0x1p64)) return std::nullopt;
  const Number wrapped = wrap(bitsOfInteger(value), to);
  return !isReal(from) || wrapped == std::trunc(value) ? std::optional(wrapped) : std::nullopt;
}

std::optional<Number> evaluate(const Expr& expr) {
  const auto isKnown = [](const Expr* operand) { return operand->constant.has_value(); };
  if (!expr.type.isScalar() || expr.operands.empty() || !std::ranges::all_of(expr.operands, isKnown))
    return std::nullopt;
  const Number first = *expr.operands.front()->constant;
  const Number last = *expr.operands.back()->constant;
  if (expr.kind == ExprKind::Convert) return convertConstant(first, expr.operands[0]->type.scalar, expr.type.scalar);
  if (expr.kind == ExprKind::Conditional) return first != 0 ? *expr.operands[1]->constant : last;
  if (expr.kind == ExprKind::Binary && expr.op == Operator::Multiply && expr.zeroWins && (first == 0 || last == 0))
    return 0;
  const bool isOperator = expr.kind == ExprKind::Unary || expr.kind == ExprKind::Binary;
  return isOperator ? apply(expr.op, first, last, expr.type.scalar) : std::nullopt;
}

}  // namespace brcc::sema
