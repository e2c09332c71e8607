#include "runtime/engines/gpu/source/prelude.h"

#include <algorithm>
#include <bit>

#include "core/ir/editor.h"
#include "core/opt/fold.h"
#include "core/support/assert.h"

namespace brcc::gpu {
namespace {

using namespace ir;

/// What a derived parameter tells about the step that its `number` names; this is its `index`.
enum Aspect : std::uint8_t { Itself, Multiplier, FirstShift, SecondShift, IsZero };

/// After Granlund and Montgomery, "Division by Invariant Integers using Multiplication", figure 4.1.
std::uint32_t aspectOf(std::uint32_t value, Aspect aspect) {
  const std::uint32_t divisor = std::max(value, 1U);
  const std::uint32_t shift = std::bit_width(divisor - 1);
  switch (aspect) {
    case Itself: return value;
    case Multiplier: return (((std::uint64_t{1} << shift) - divisor) << 32) / divisor + 1;
    case FirstShift: return std::min(shift, 1U);
    case SecondShift: return shift - std::min(shift, 1U);
    case IsZero: return value == 0 ? ~0U : 0;
  }
  BRCC_UNREACHABLE("an aspect");
}

}  // namespace

class Prelude::Extractor {
public:
  Extractor(lift::Kernel& kernel, Prelude& prelude)
      : kernel_(kernel), e_(kernel.function), f_(kernel.function), prelude_(prelude) {}

  void run() {
    prelude_.inputs_ = kernel_.parameters;
    e_.rewrite([&](const Inst& inst) -> std::optional<Value> {
      if (isInvariant(inst)) return hoist(inst);
      const bool divides = inst.op == Op::UDiv || inst.op == Op::URem;
      return divides && f_[inst.args[1]].op == Op::Parameter ? std::optional(divide(inst)) : std::nullopt;
    });
  }

private:
  bool isKnown(Value value) const {
    return f_.isConstant(value) || f_[value].op == Op::Parameter || steps_.contains(value);
  }

  bool isInvariant(const Inst& inst) const {
    const auto isInteger = [](Type type) { return type == Type::I32 || type == Type::Bool; };
    return has(inst.op, Pure) && inst.op != Op::Fetch && isInteger(inst.type) && !inst.operands().empty() &&
           std::ranges::all_of(inst.operands(), [&](Value arg) { return isInteger(f_[arg].type) && isKnown(arg); });
  }

  Value addStep(const Inst& inst) {
    prelude_.steps_.push_back(inst);
    return prelude_.steps_.size() - 1;
  }

  Value stepOf(Value value) {
    const auto known = steps_.find(value);
    return known != steps_.end() ? known->second : steps_[value] = addStep(f_[value]);
  }

  Value derived(Value step, Aspect aspect) { return kernel_.read(e_, {lift::Parameter::Kind::Derived, step, aspect}); }

  Value hoist(Inst inst) {
    for (Value& arg : inst.operands()) arg = stepOf(arg);
    const Value step = addStep(inst);
    Value value = derived(step, Itself);
    if (inst.type == Type::Bool) value = e_.op(Op::INe, value, e_.i32(0));
    steps_[value] = step;
    return value;
  }

  Value divide(const Inst& division) {
    const Value dividend = division.args[0], divisor = division.args[1];
    const Value step = stepOf(divisor);
    const Value estimate = e_.op(Op::UMulHigh, dividend, derived(step, Multiplier));
    const Value firstShift = derived(step, FirstShift);
    const Value half = e_.op(Op::UShr, e_.op(Op::ISub, dividend, estimate), firstShift);
    const Value sum = e_.op(Op::IAdd, estimate, half);
    Value result = e_.op(Op::UShr, sum, derived(step, SecondShift));
    if (division.op == Op::URem) result = e_.op(Op::ISub, dividend, e_.op(Op::IMul, result, divisor));
    return e_.op(Op::Or, result, derived(step, IsZero));
  }

  lift::Kernel& kernel_;
  Editor e_;
  Function& f_;
  Prelude& prelude_;
  std::unordered_map<Value, Value> steps_;
};

Prelude Prelude::extractFrom(lift::Kernel& kernel) {
  Prelude prelude;
  Extractor(kernel, prelude).run();
  lift::tidy(kernel, "extract-prelude");
  return prelude;
}

void Prelude::evaluate(std::span<const lift::Parameter> parameters, const lift::OrderedLaunch& launch,
                       std::vector<std::uint32_t>& words) const {
  std::vector<std::uint32_t> results(steps_.size());
  for (std::size_t i = 1; i < steps_.size(); ++i) {
    const Inst& step = steps_[i];
    const auto [a, b, c, unused] = step.args;
    switch (step.op) {
      case Op::Const: results[i] = step.imm; break;
      case Op::Parameter: results[i] = lift::valueOf(inputs_[step.imm], launch); break;
      case Op::Select: results[i] = results[results[a] != 0 ? b : c]; break;
      default: results[i] = opt::fold(step.op, steps_[a].type, results[a], results[b]).value();
    }
  }
  for (const lift::Parameter& parameter : parameters) {
    const bool isDerived = parameter.kind == lift::Parameter::Kind::Derived;
    words.push_back(isDerived ? aspectOf(results[parameter.number], static_cast<Aspect>(parameter.index))
                              : lift::valueOf(parameter, launch));
  }
}

}  // namespace brcc::gpu
