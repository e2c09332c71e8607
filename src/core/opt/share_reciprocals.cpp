// Turns a division into a product where the divisor's reciprocal costs less than the divisions that it replaces: it is
// a constant, serves several, can leave a loop or the whole launch, or is that of a square root.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/opt/fold.h"
#include "core/opt/passes.h"
#include "core/opt/rounded_values.h"

namespace brcc::opt {
namespace {

using namespace ir;

class Reciprocals {
public:
  explicit Reciprocals(Function& function)
      : f_(function), isRounded_(findRoundedValues(function)), facts_(function.insts.size()) {}

  bool run() {
    survey(Function::entry, 0);
    rewrite(Function::entry);
    return hasChanged_;
  }

private:
  struct Facts {
    bool isUniform = true;
    unsigned loopDepth = 0;
    unsigned divisions = 0;  ///< By it. One in a loop that it is outside counts twice.
    Value reciprocal = noValue;
  };

  bool isCandidate(Value value) const { return f_[value].op == Op::FDiv && !isRounded_[value]; }

  void survey(BlockId block, unsigned loopDepth) {
    for (const Value value : f_.blocks[block]) {
      const Inst& inst = f_[value];
      const bool computes =
          inst.op == Op::LoadConstant || (has(inst.op, Pure) && !inst.operands().empty() && inst.op != Op::Sample);
      facts_[value].isUniform =
          computes && std::ranges::all_of(inst.operands(), [&](Value operand) { return facts_[operand].isUniform; });
      facts_[value].loopDepth = loopDepth;
      if (isCandidate(value)) facts_[inst.args[1]].divisions += facts_[inst.args[1]].loopDepth < loopDepth ? 2 : 1;
      for (unsigned i = 0; i < inst.blockCount(); ++i) survey(inst.imm + i, loopDepth + (inst.op == Op::Loop));
    }
  }

  Value one(Type type) {
    return f_.constant(type,
                       type == Type::F64 ? std::bit_cast<std::uint64_t>(1.0) : std::bit_cast<std::uint32_t>(1.0F));
  }

  Value reciprocalOfConstant(Inst divisor) {
    const Value dividend = one(divisor.type);
    const std::uint64_t bits = *fold(Op::FDiv, divisor.type, f_[dividend].imm, divisor.imm);
    const bool isNormal = divisor.type == Type::F64
                              ? std::isnormal(std::bit_cast<double>(bits))
                              : std::isnormal(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    return isNormal ? f_.constant(divisor.type, bits) : noValue;
  }

  /// `noValue` if it would not pay.
  Value makeReciprocal(Value value) {
    const Inst divisor = f_[value];
    const Facts& facts = facts_[value];
    if (facts.divisions == 0) return noValue;
    if (divisor.op == Op::Sqrt && divisor.type == Type::F32)
      return f_.create({.op = Op::Rsqrt,
                        .type = divisor.type,
                        .args = divisor.args,
                        .origin = divisor.origin,
                        .pack = divisor.pack});
    if (facts.divisions == 1 && !facts.isUniform) return noValue;
    return f_.create(
        {.op = Op::FDiv, .type = divisor.type, .args = {one(divisor.type), value}, .origin = divisor.origin});
  }

  void rewrite(BlockId block) {
    for (const Value value : std::exchange(f_.blocks[block], {})) {
      for (unsigned i = 0; i < f_[value].blockCount(); ++i) rewrite(f_[value].imm + i);
      if (isCandidate(value)) multiplyInstead(value);
      f_.blocks[block].push_back(value);
      // It stands right after the divisor, so every division can see it.
      facts_[value].reciprocal = makeReciprocal(value);
      if (facts_[value].reciprocal != noValue) f_.blocks[block].push_back(facts_[value].reciprocal);
    }
  }

  void multiplyInstead(Value division) {
    const Value divisor = f_[division].args[1];
    const Value reciprocal = f_.isConstant(divisor) ? reciprocalOfConstant(f_[divisor]) : facts_[divisor].reciprocal;
    if (reciprocal == noValue) return;
    f_[division].op = Op::FMul;
    f_[division].args[1] = reciprocal;
    hasChanged_ = true;
  }

  Function& f_;
  std::vector<bool> isRounded_;
  std::vector<Facts> facts_;  ///< By value.
  bool hasChanged_ = false;
};

}  // namespace

bool shareReciprocals(ir::Function& function) { return Reciprocals(function).run(); }

}  // namespace brcc::opt
