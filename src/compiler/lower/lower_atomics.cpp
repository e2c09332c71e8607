// Atomics. A vector's components are updated one by one. What IL has no instruction for becomes a loop that exchanges
// the value until no other thread came between.
#include "compiler/lower/arithmetic.h"
#include "compiler/lower/builtins.h"
#include "compiler/lower/lowerer.h"

namespace brcc::lower {
namespace {

using ir::Op;
using sema::Builtin;
using sema::Expr;
using sema::Operator;

std::optional<AtomicKind> kindOf(Builtin atomic, sema::Scalar scalar) {
  using enum Builtin;
  if (atomic == AtomicAdd || atomic == AtomicSub) return isReal(scalar) ? AtomicKind::FAdd : AtomicKind::Add;
  if (atomic == AtomicCAS) return AtomicKind::CompareExchange;
  if (bitsOf(scalar) == 64) return std::nullopt;
  if (atomic == AtomicExch) return AtomicKind::Exchange;
  if (isReal(scalar)) return std::nullopt;
  if (atomic == AtomicMin) return isSigned(scalar) ? AtomicKind::SMin : AtomicKind::UMin;
  if (atomic == AtomicMax) return isSigned(scalar) ? AtomicKind::SMax : AtomicKind::UMax;
  return atomic == AtomicAnd ? AtomicKind::And : atomic == AtomicOr ? AtomicKind::Or : AtomicKind::Xor;
}

}  // namespace

Values Lowerer::atomic(const Expr& expr) {
  const sema::Scalar scalar = expr.type.scalar;
  const Place whole = place(*expr.operands[0]);
  const ir::Value expected =
      expr.operands.size() > 2 ? value(*expr.operands[1])[0] : b_.function().constant(typeOf(bitsTypeOf(scalar)), 0);
  Values operands = value(*expr.operands.back());
  if (expr.builtin == Builtin::AtomicSub) operands = apply(b_, Operator::Negate, scalar, operands);
  locate(expr.range);
  Values old;
  for (std::uint8_t lane = 0; lane < expr.type.width; ++lane) {
    Place target = whole;
    if (expr.type.width > 1) Places::selectLanes(target, {&lane, 1});
    old.push_back(kindOf(expr.builtin, scalar) ? updateInOneStep(expr, target, operands[lane], expected)
                                               : updateByExchanging(expr, target, operands[lane]));
  }
  return reinterpret(b_, old, scalar);
}

ir::Value Lowerer::updateInOneStep(const Expr& expr, const Place& target, ir::Value operand, ir::Value expected) {
  const sema::Scalar scalar = expr.type.scalar;
  return places_.update(target, {*kindOf(expr.builtin, scalar), reinterpret(b_, {operand}, bitsTypeOf(scalar))[0],
                                 expected, !expr.isDropped});
}

/// The first guess is 0, which is also what an exchange gives outside the memory. Once the value has been seen, an
/// update that changes nothing is done.
ir::Value Lowerer::updateByExchanging(const Expr& expr, const Place& target, ir::Value operand) {
  const Visit visit(*this, true);
  const sema::Scalar scalar = expr.type.scalar, bits = bitsTypeOf(scalar);
  const auto updated = [&](ir::Value old) {
    return reinterpret(b_, combine(expr, reinterpret(b_, {old}, scalar), {operand}), bits)[0];
  };
  const auto areEqual = [&](ir::Value a, ir::Value b) { return apply(b_, Operator::Equal, bits, {a}, {b})[0]; };

  const ir::Value zero = b_.function().constant(typeOf(bits), 0);
  const std::vector<ir::Variable> state = b_.declare({zero, updated(zero)});
  const Label loop = b_.beginLoop();
  const ir::Value guess = b_.get(state[0]);
  const ir::Value found =
      places_.update(target, {AtomicKind::CompareExchange, b_.get(state[1]), guess, !expr.isDropped});
  const ir::Value next = updated(found), hasWon = areEqual(found, guess);
  b_.setAll(state, {found, next});
  b_.breakIf(b_.op(Op::Or, hasWon, areEqual(found, next)), loop);
  b_.endLoop();
  return b_.get(state[0]);
}

Values Lowerer::combine(const Expr& atomic, const Values& old, const Values& operand) {
  using enum Builtin;
  const Builtin builtin = atomic.builtin;
  if (builtin == AtomicExch) return operand;
  if (builtin != AtomicMin && builtin != AtomicMax)
    return apply(b_,
                 builtin == AtomicAnd  ? Operator::BitAnd
                 : builtin == AtomicOr ? Operator::BitOr
                                       : Operator::BitXor,
                 atomic.type.scalar, old, operand);
  Expr call = atomic;
  call.builtin = builtin == AtomicMin ? Min : Max;
  return lowerBuiltin(b_, call, std::array{old, operand}, std::bind_front(&Lowerer::callRoutine, this));
}

}  // namespace brcc::lower
