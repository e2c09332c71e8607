#include "runtime/engines/cpu/codegen/patterns.h"

#include "runtime/engines/cpu/codegen/operations.h"
#include "runtime/engines/cpu/layouts/access_kinds.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using llvm::Value;

class Evaluator {
public:
  Evaluator(Gang& gang, Values& values, const ir::Function& function, const lift::Shapes& shapes, Value* column)
      : g_(gang), values_(values), f_(function), shapes_(shapes), column_(column) {}

  Pattern run(ir::Value index) {
    Pattern pattern = spreadOf(evaluate(index));
    Value* isAligned = g_.CreateIsNull(g_.CreateAnd(column_, g_.target.lanes - 1));
    pattern.isConsecutive = g_.all({g_.toCondition(g_.CreateICmpEQ(pattern.offsets, lanes()))});
    pattern.holds = g_.CreateAnd(holdsInRow_, g_.CreateAnd(isAligned, holds_));
    return pattern;
  }

private:
  struct Term {
    Parts firsts;   ///< f(X) of each part.
    Value* byLane;  ///< f(lane), but for what is added to all lanes.
  };

  Value* lanes() { return g_.sequence(g_.getInt32(0), 1)[0]; }

  Term evaluate(ir::Value value) {
    const ir::Inst& inst = f_[value];
    if (shapes_[value].isUniform()) return {Parts(g_.parts, values_.linear(value).base), g_.splat(g_.getInt32(0))[0]};
    if (lift::axisOf(inst))
      return {g_.each([&](unsigned i) { return g_.CreateAdd(column_, g_.getInt32(i * g_.target.lanes)); }), lanes()};
    if (inst.op == Op::IAdd || inst.op == Op::ISub) {
      const Term first = evaluate(inst.args[0]), second = evaluate(inst.args[1]);
      return {g_.each([&](unsigned i) { return emitOperation(g_, inst.op, first.firsts[i], second.firsts[i]); }),
              emitOperation(g_, inst.op, first.byLane, second.byLane)};
    }
    const unsigned moving = shapes_[inst.args[0]].isUniform() ? 1 : 0;
    const Term term = evaluate(inst.args[moving]);
    Value* shared = values_.linear(inst.args[1 - moving]).base;
    switch (inst.op) {
      case Op::SMin:
      case Op::UMin: return within(term, g_.getInt32(0), shared);
      case Op::SMax: return within(term, shared, g_.getInt32(INT32_MAX));
      case Op::UDiv:
      case Op::URem: return divided(inst.op, term, shared);
      default: return applied(inst.op, term, shared);
    }
  }

  Term applied(Op op, const Term& term, Value* shared) {
    return {g_.each([&](unsigned i) { return emitOperation(g_, op, term.firsts[i], shared); }),
            emitOperation(g_, op, term.byLane, g_.splat(shared)[0])};
  }

  Term divided(Op op, const Term& term, Value* divisor) {
    Value* mask = g_.CreateSub(divisor, g_.getInt32(1));
    holdsInRow_ = g_.CreateAnd(holdsInRow_, g_.CreateICmpUGT(g_.CreateXor(divisor, mask), mask));
    if (op == Op::URem) return applied(Op::And, term, mask);
    return applied(Op::UShr, term, g_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, divisor, g_.getFalse()));
  }

  /// Requires that of every thread, and that the bounds are natural.
  Term within(const Term& term, Value* least, Value* most) {
    const Pattern spread = spreadOf(term);
    Value* room = g_.CreateSub(most, least);
    holdsInRow_ = g_.CreateAnd(
        {holdsInRow_, g_.CreateIsNotNeg(g_.CreateOr({least, most, room})), g_.CreateICmpULE(spread.reach, room)});
    for (Value* start : spread.starts)
      holds_ = g_.CreateAnd(g_.CreateICmpULE(g_.CreateSub(start, least), g_.CreateSub(room, spread.reach)), holds_);
    return term;
  }

  Pattern spreadOf(const Term& term) {
    Value* least = g_.CreateIntMinReduce(term.byLane, true);
    Value* offsets = g_.CreateSub(term.byLane, g_.splat(least)[0]);
    Value* ofFirst = g_.CreateExtractElement(offsets, std::uint64_t{0});
    return {g_.each([&](unsigned i) { return g_.CreateSub(term.firsts[i], ofFirst); }), offsets,
            g_.CreateIntMaxReduce(offsets)};
  }

  Gang& g_;
  Values& values_;
  const ir::Function& f_;
  const lift::Shapes& shapes_;
  Value* column_;
  Value *holdsInRow_ = g_.getTrue(), *holds_ = g_.getTrue();  ///< Apart, so that the first can leave the loop.
};

}  // namespace

std::optional<Pattern> patternOf(Gang& gang, Values& values, const ir::Function& function, const lift::Shapes& shapes,
                                 Value* column, ir::Value index) {
  if (!hasPattern(function, shapes, index)) return std::nullopt;
  return Evaluator(gang, values, function, shapes, column).run(index);
}

}  // namespace brcc::cpu
