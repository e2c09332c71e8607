#include "runtime/engines/cpu/codegen/values.h"

#include <bit>
#include <ranges>

#include "core/support/assert.h"
#include "runtime/engines/cpu/codegen/operations.h"
#include "runtime/engines/cpu/layouts/access_kinds.h"
#include "runtime/lift/analyses/ranges.h"
#include "runtime/lift/analyses/siblings.h"
#include "runtime/lift/analyses/stride_rules.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using llvm::Value;

/// A float with a stride is a whole number of halves, fewer than this, so that no thread's value is rounded.
constexpr std::uint32_t maxHalves = 1 << 23;
/// No gang spans the distance from here to where signed integers wrap.
constexpr std::int64_t farFromWrapping = 1 << 30;

/// Computes the base of a result, and the test of its `lift::StrideRule`. Most
/// operations are monotonic between wraps, so it is enough to look at the gang's first and last threads.
class LinearRules {
public:
  LinearRules(Gang& gang, Values& values, const lift::Kernel& kernel, const lift::Shapes& shapes, Value* lastThread,
              ir::Value value)
      : g_(gang),
        kernel_(kernel),
        shapes_(shapes),
        lastThread_(lastThread),
        inst_(kernel.function[value]),
        striding_(lift::stridingOf(inst_.op)),
        result_(shapes[value]),
        holds_(gang.getTrue()) {
    for (unsigned i = 0; i < inst_.operands().size(); ++i) {
      const Linear operand = values.linear(inst_.args[i]);
      first_[i] = operand.base;
      operandHalves_[i] = operand.halves;
      require(operand.holds);
    }
  }

  Linear apply() {
    base_ = emitOperation(g_, inst_.op, first_[0], first_[1], first_[2]);
    if (!result_.isCertain && (stride(0) != 0 || stride(1) != 0 || stride(2) != 0)) addTests();
    return {base_, holds_, halves_};
  }

private:
  /// The base counts only if the tests pass, so they may also simplify it.
  void addTests() {
    switch (striding_.rule) {
      using enum lift::StrideRule;
      case Sum:
      case Difference:
      case Complement:
      case Product:
      case ShiftLeft: return;
      case ShiftRight: return result_.stride == 0 ? endsAgree() : requireNoWrap();
      case Bitwise: return bitwise();
      case Quotient:
      case Remainder: return divide();
      case Least: return extreme(true);
      case Greatest: return extreme(false);
      case Choice: return select();
      case Equality: return equality();
      case Order: return endsAgree();
      case ToFloat: return toFloat();
      case FloatSum: return setHalves(g_.CreateAdd(halves(0), halves(1)));
      case FloatDifference: return setHalves(g_.CreateSub(halves(0), halves(1)));
      case FloatProduct: return scale();
      case Floor: halves_ = g_.CreateAnd(halves(0), ~1U); return;
      case ToInteger: return toInteger();
      case None: break;
    }
    BRCC_UNREACHABLE("an operation without a stride rule is varying");
  }

  std::int32_t stride(unsigned i) const { return shapes_[inst_.args[i]].stride; }
  bool isFloat(unsigned i) const { return first_[i]->getType()->isFloatTy(); }
  void require(Value* test) {
    holds_ = holds_ == g_.getTrue() ? test : test == g_.getTrue() ? holds_ : g_.CreateAnd(holds_, test);
  }

  Value* span(unsigned i) { return g_.CreateMul(lastThread_, g_.getInt32(stride(i))); }
  Value* last(unsigned i) {
    if (stride(i) == 0) return first_[i];
    return isFloat(i) ? g_.CreateFAdd(first_[i], g_.CreateSIToFP(span(i), g_.getFloatTy()))
                      : g_.CreateAdd(first_[i], span(i));
  }
  Value* atLast(Op op) {
    Value* a = last(0);
    return emitOperation(g_, op, a, last(1));
  }

  void requireNoWrap() {
    const bool isSigned = striding_.notLess == Op::SGe;
    for (unsigned i = 0; i < inst_.operands().size(); ++i) {
      if (stride(i) == 0 || isFloat(i)) continue;
      const lift::Range range = lift::rangeOf(kernel_, inst_.args[i]);
      if (isSigned ? range.isWithin(-farFromWrapping, farFromWrapping) : range.isNatural()) continue;
      Value* end = last(i);
      require(emitOperation(g_, striding_.notLess, stride(i) > 0 ? end : first_[i], stride(i) > 0 ? first_[i] : end));
    }
  }

  /// Whether `-limit <= value < limit`.
  Value* isSmall(Value* value, std::uint32_t limit) {
    return g_.CreateICmpULT(g_.CreateAdd(value, g_.getInt32(limit)), g_.getInt32(2 * limit));
  }

  /// Tests on floats are slow beside the vector work, so they are made on integers. A sum that wraps is not small.
  Value* halves(unsigned i) {
    if (operandHalves_[i] != nullptr) return operandHalves_[i];
    Value* twice = g_.CreateFAdd(first_[i], first_[i]);
    Value* whole = g_.CreateFreeze(g_.CreateFPToSI(twice, g_.getInt32Ty()));
    if (stride(i) == 0) require(g_.CreateFCmpOEQ(g_.CreateSIToFP(whole, g_.getFloatTy()), twice));
    return whole;
  }

  void setHalves(Value* halves) {
    halves_ = halves;
    require(isSmall(halves, maxHalves));
  }

  void toFloat() {
    requireNoWrap();
    require(inst_.op == Op::SToF ? isSmall(first_[0], maxHalves / 2)
                                 : g_.CreateICmpULT(first_[0], g_.getInt32(maxHalves / 2)));
    halves_ = g_.CreateShl(first_[0], 1);
  }

  void scale() {
    const std::uint32_t factor = result_.stride / stride(0);
    Value* operand = halves(0);
    require(isSmall(operand, maxHalves / factor));
    halves_ = g_.CreateMul(operand, g_.getInt32(factor));
  }

  void toInteger() {
    base_ = g_.CreateAShr(halves(0), 1);
    Value* atEnd = g_.CreateAdd(base_, span(0));
    require(g_.CreateIsNotNeg(stride(0) > 0 ? base_ : atEnd));
    if (inst_.op == Op::ToIndex) require(g_.CreateICmpSLE(stride(0) > 0 ? atEnd : base_, first_[1]));
  }

  void endsAgree() {
    requireNoWrap();
    require(g_.CreateICmpEQ(base_, atLast(inst_.op)));
  }

  /// The uniform operand must treat all the bits that change within the gang alike.
  void bitwise() {
    const unsigned moving = stride(0) != 0 ? 0 : 1;
    Value* different = g_.CreateXor(first_[moving], last(moving));
    Value* fixedAbove = g_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, g_.CreateOr(different, 1), g_.getTrue());
    const unsigned fixedBelow = std::countr_zero(static_cast<std::uint32_t>(stride(moving)));
    Value* changing = g_.CreateAnd(g_.CreateLShr(g_.getInt32(~0U), fixedAbove), ~0U << fixedBelow);
    Value* mask = first_[1 - moving];
    require(g_.CreateIsNull(
        g_.CreateAnd(changing, inst_.op == Op::And && result_.stride != 0 ? g_.CreateNot(mask) : mask)));
  }

  void divide() {
    requireNoWrap();
    Value* remainder = emitOperation(g_, Op::URem, first_[0], first_[1]);
    Value* atEnd = g_.CreateAdd(g_.CreateZExt(remainder, g_.getInt64Ty()), g_.CreateSExt(span(0), g_.getInt64Ty()));
    require(g_.CreateICmpULT(atEnd, g_.CreateZExt(first_[1], g_.getInt64Ty())));
  }

  void extreme(bool wantsLeast) {
    requireNoWrap();
    if (stride(0) == stride(1)) return;
    const unsigned chosen = lift::likelyChoice(shapes_[inst_.args[0]], shapes_[inst_.args[1]]);
    base_ = first_[chosen];
    const unsigned larger = wantsLeast ? 1 - chosen : chosen;
    // The two are closest at one end of the gang.
    const bool atEnd = stride(larger) < stride(1 - larger);
    Value* upper = atEnd ? last(larger) : first_[larger];
    require(emitOperation(g_, striding_.notLess, upper, atEnd ? last(1 - larger) : first_[1 - larger]));
  }

  void select() {
    if (stride(1) == stride(2)) return;
    const unsigned chosen = lift::likelyChoice(shapes_[inst_.args[1]], shapes_[inst_.args[2]]);
    base_ = first_[1 + chosen];
    require(chosen == 0 ? first_[0] : g_.CreateNot(first_[0]));
  }

  void equality() {
    requireNoWrap();
    Value* startsEqual = g_.CreateICmpEQ(first_[0], first_[1]);
    Value* startsBelow = g_.CreateICmpSLT(first_[0], first_[1]);
    require(g_.CreateNot(g_.CreateOr(startsEqual, atLast(Op::IEq))));
    require(g_.CreateICmpEQ(startsBelow, atLast(Op::SLt)));
  }

  Gang& g_;
  const lift::Kernel& kernel_;
  const lift::Shapes& shapes_;
  Value* lastThread_;
  const ir::Inst& inst_;
  lift::Striding striding_;
  lift::Shape result_;
  std::array<Value*, 3> first_{}, operandHalves_{};
  Value* halves_ = nullptr;
  Value* base_ = nullptr;
  Value* holds_;
};

/// By value: whether it serves for more than to find elements.
std::vector<bool> findData(const ir::Function& function) {
  std::vector<ir::Value> order;
  function.walk(ir::Function::entry, [&](ir::Value value) { order.push_back(value); });
  std::vector<bool> isData(function.insts.size());
  for (const ir::Value value : std::views::reverse(order)) {
    const ir::Inst& inst = function[value];
    const bool isAccess = lift::isAccess(inst.op);
    if (!isAccess && ir::has(inst.op, ir::Pure) && !isData[value]) continue;
    for (const ir::Value operand : inst.operands().subspan(isAccess ? 2 : 0)) isData[operand] = true;
  }
  return isData;
}

}  // namespace

Values::Values(Gang& gang, const lift::Kernel& kernel, const lift::Shapes& shapes, Value* lastThread,
               bool goesDownColumn)
    : g_(gang),
      kernel_(kernel),
      shapes_(shapes),
      lastThread_(lastThread),
      goesDownColumn_(goesDownColumn),
      isData_(findData(kernel.function)),
      linear_(shapes.values.size()),
      vectors_(shapes.values.size()) {}

void Values::define(ir::Value value, Parts parts) {
  vectors_[value] = std::move(parts);
  defined_.push_back(value);
}

void Values::compute(ir::Value value) {
  const ir::Inst& inst = kernel_.function[value];
  // LLVM cancels the shuffles that split and join the words of doubles only within a block, so they wait for their use.
  if (shapes_[value].isVarying && (inst.op == Op::LowWord || inst.op == Op::HighWord)) return;
  // An access needs the vectors of such an index only on its slow path.
  if (shapes_[value].isVarying && !isData_[value] && hasPattern(kernel_.function, shapes_, value)) return;
  if (shapes_[value].isVarying) return define(value, vectorOperation(inst));
  if (inst.op == Op::URem && goesDownColumn_ && shapes_[value].isUniform())
    return define(value,
                  Linear{emitLikelyWrap(g_, linear(inst.args[0]).base, linear(inst.args[1]).base), g_.getTrue()});
  define(value, LinearRules(g_, *this, kernel_, shapes_, lastThread_, value).apply());
}

Linear Values::linear(ir::Value value) {
  const ir::Inst& inst = kernel_.function[value];
  if (inst.op != Op::Const) {
    BRCC_ASSERT(linear_[value].base != nullptr);
    return linear_[value];
  }
  return {g_.constant(inst), g_.getTrue()};
}

/// A gang's consecutive dividends pass at most one multiple of a divisor that is no smaller than the gang, so one
/// scalar division serves it. That is how a kernel finds its row and column in a stream of rank 1.
Parts Values::divideConsecutive(const ir::Inst& inst) {
  const Linear dividend = linear(inst.args[0]);
  Value* divisor = linear(inst.args[1]).base;
  Value* isRegular = g_.CreateAnd(
      {dividend.holds, g_.CreateIsNotNeg(dividend.base), g_.CreateICmpSGE(divisor, g_.getInt32(g_.size()))});
  // Before the branch, where the quotient and the remainder can share it.
  Value* quotient = emitOperation(g_, Op::UDiv, dividend.base, divisor);
  const auto byScalar = [&] {
    const Parts rests = g_.sequence(g_.CreateSub(dividend.base, g_.CreateMul(quotient, divisor)), 1);
    Value *quotients = g_.splat(quotient)[0], *divisors = g_.splat(divisor)[0];
    return g_.each([&](unsigned i) {
      Value* excess = g_.CreateSub(rests[i], divisors);
      return inst.op == Op::URem
                 ? emitOperation(g_, Op::UMin, rests[i], excess)
                 : g_.CreateAdd(g_.CreateAdd(quotients, g_.splat(g_.getInt32(1))[0]), g_.CreateAShr(excess, 31));
    });
  };
  return g_.fastOrSlow(isRegular, byScalar, [&] {
    Parts results;
    inScope([&] { results = laneByLane(inst); });
    return results;
  });
}

Parts Values::vectorOperation(const ir::Inst& inst) {
  const bool divides = (inst.op == Op::UDiv || inst.op == Op::URem) && !goesDownColumn_;
  return divides && shapes_[inst.args[0]].stride == 1 && shapes_[inst.args[1]].isUniform() ? divideConsecutive(inst)
                                                                                           : laneByLane(inst);
}

Parts Values::laneByLane(const ir::Inst& inst) {
  std::array<Parts, 3> operands;
  for (unsigned i = 0; i < 3; ++i) operands[i] = i < inst.operands().size() ? vectors(inst.args[i]) : Parts(g_.parts);
  return g_.each([&](unsigned i) {
    return inst.op == Op::URem && !goesDownColumn_
               ? emitLikelyWrap(g_, operands[0][i], operands[1][i])
               : emitOperation(g_, inst.op, operands[0][i], operands[1][i], operands[2][i]);
  });
}

bool Values::isPending(ir::Value value) const { return vectors_[value].empty() && !shapes_[value].isCertain; }

Parts Values::vectors(ir::Value value) {
  // A chain of linear values can be too long for recursion.
  for (llvm::SmallVector<ir::Value> work{value}; !work.empty();) {
    const ir::Inst& inst = kernel_.function[work.back()];
    const auto operands = isPending(work.back()) ? inst.operands() : std::span<const ir::Value>();
    if (const auto next = std::ranges::find_if(operands, [&](ir::Value arg) { return isPending(arg); });
        next != operands.end()) {
      work.push_back(*next);
    } else if (const ir::Value ready = work.pop_back_val(); isPending(ready)) {
      define(ready, vectorOperation(inst));
    }
  }
  if (vectors_[value].empty()) {
    const std::int32_t stride = shapes_[value].stride;
    define(value, stride == 0 ? g_.splat(linear(value).base) : g_.sequence(linear(value).base, stride));
  }
  return vectors_[value];
}

}  // namespace brcc::cpu
