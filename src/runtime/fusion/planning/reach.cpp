#include "runtime/fusion/planning/reach.h"

#include <bit>
#include <cmath>
#include <map>

namespace brcc::fusion {
namespace {

using ir::Op;
using ir::Value;

/// Below this nothing wraps, and a float that is rounded stays between the whole numbers around it.
constexpr std::int64_t largest = 1 << 21;

/// Whole numbers that bound an integer or a float; or its distance from the thread's row, if it is relative.
struct Bounds {
  std::int64_t least, most;
  bool isRelative = false;
};
using MaybeBounds = std::optional<Bounds>;

MaybeBounds around(double number) {
  if (!(std::abs(number) < largest)) return std::nullopt;
  return Bounds{static_cast<std::int64_t>(std::floor(number)), static_cast<std::int64_t>(std::ceil(number))};
}

MaybeBounds ofWord(std::uint32_t word, ir::Type type) {
  return type == ir::Type::F32 ? around(std::bit_cast<float>(word)) : around(static_cast<std::int32_t>(word));
}

class Analysis {
public:
  Analysis(const Recipe& recipe, std::uint32_t height)
      : recipe_(recipe), code_(recipe.kernel->traits->module.lifted()), f_(code_.function), height_(height) {}

  std::optional<Reach> run(unsigned input) {
    std::optional<Reach> reach = Reach();
    f_.walk(ir::Function::entry, [&](Value value) {
      if (!reach || f_[value].op != Op::Sample || f_[value].imm != input) return;
      const MaybeBounds row = of(f_[value].args[1]);
      if (!row) return reach.reset();
      reach->above = std::max<std::int64_t>(reach->above, -relative(*row).least);
      reach->below = std::max<std::int64_t>(reach->below, relative(*row).most);
    });
    return reach;
  }

private:
  Bounds relative(const Bounds& bounds) const {
    return bounds.isRelative ? bounds : Bounds{bounds.least - (height_ - 1), bounds.most, true};
  }

  MaybeBounds of(Value value) {
    // A value that depends on itself finds that it has none.
    const auto [entry, isNew] = known_.try_emplace(value);
    if (!isNew) return entry->second;
    const MaybeBounds bounds = compute(f_[value]);
    if (bounds && bounds->least > -largest && bounds->most < largest) entry->second = bounds;
    return entry->second;
  }

  MaybeBounds compute(const ir::Inst& inst) {
    if (inst.type != ir::Type::I32 && inst.type != ir::Type::F32) return std::nullopt;
    switch (inst.op) {
      case Op::Const: return ofWord(inst.imm, inst.type);
      case Op::Parameter: return ofParameter(inst, inst.type);
      case Op::AsFloat:
        return f_[inst.args[0]].op == Op::Parameter ? ofParameter(f_[inst.args[0]], inst.type) : std::nullopt;
      case Op::Pixel: return inst.lane == 1 ? MaybeBounds({0, 0, true}) : std::nullopt;
      case Op::Get: return ofCounter(inst.imm);
      case Op::SToF:
      case Op::FToS:
      case Op::Floor:
      case Op::Ceil:
      case Op::Trunc:
      case Op::RoundEven: return of(inst.args[0]);
      case Op::FNeg: return combine(Op::FSub, Bounds{0, 0}, of(inst.args[0]));
      case Op::Select: return combine(inst.op, of(inst.args[1]), of(inst.args[2]));
      default: return inst.operands().size() == 2 ? combine(inst.op, of(inst.args[0]), of(inst.args[1])) : std::nullopt;
    }
  }

  MaybeBounds ofParameter(const ir::Inst& read, ir::Type type) const {
    const lift::Parameter& parameter = code_.parameters[read.imm];
    const auto& buffers = recipe_.constants;
    if (!parameter.isInConstants() || parameter.number >= buffers.size() ||
        parameter.index / 4 >= buffers[parameter.number].size())
      return std::nullopt;
    return ofWord(buffers[parameter.number][parameter.index / 4][parameter.index % 4], type);
  }

  MaybeBounds combine(Op op, MaybeBounds a, MaybeBounds b) const {
    if (!a || !b) return std::nullopt;
    const bool isRelative = a->isRelative || b->isRelative;
    if ((op == Op::IAdd || op == Op::FAdd) && !(a->isRelative && b->isRelative))
      return Bounds{a->least + b->least, a->most + b->most, isRelative};
    if ((op == Op::ISub || op == Op::FSub) && !b->isRelative)
      return Bounds{a->least - b->most, a->most - b->least, isRelative};
    if ((op == Op::IMul || op == Op::FMul || op == Op::FMulZero) && !isRelative) {
      const auto [least, most] =
          std::minmax({a->least * b->least, a->least * b->most, a->most * b->least, a->most * b->most});
      return Bounds{least, most};
    }
    const Bounds x = isRelative ? relative(*a) : *a, y = isRelative ? relative(*b) : *b;
    const auto [leastLow, leastHigh] = std::minmax(x.least, y.least);
    const auto [mostLow, mostHigh] = std::minmax(x.most, y.most);
    if (op == Op::SMin || op == Op::FMin) return Bounds{leastLow, mostLow, isRelative};
    if (op == Op::SMax || op == Op::FMax) return Bounds{leastHigh, mostHigh, isRelative};
    return op == Op::Select ? MaybeBounds({leastLow, mostHigh, isRelative}) : std::nullopt;
  }

  /// A variable that is set just before a loop, rises by a constant in it, and ends it at a limit.
  MaybeBounds ofCounter(ir::Variable variable) {
    std::vector<Value> sets;
    f_.walk(ir::Function::entry, [&](Value value) {
      if (f_[value].op == Op::Set && f_[value].imm == variable) sets.push_back(value);
    });
    if (sets.size() != 2) return std::nullopt;
    const ir::Inst& next = f_[f_[sets[1]].args[0]];
    const Value limit = limitOf(variable, sets[0], sets[1]);
    if (limit == ir::noValue || (next.op != Op::IAdd && next.op != Op::FAdd) || !isRead(next.args[0], variable))
      return std::nullopt;
    const MaybeBounds first = of(f_[sets[0]].args[0]), step = of(next.args[1]);
    if (!step || step->isRelative || step->least < 0) return std::nullopt;
    return combine(Op::Select, first, combine(Op::SMax, first, combine(Op::IAdd, of(limit), step)));
  }

  bool isRead(Value value, ir::Variable variable) const { return f_[value].op == Op::Get && f_[value].imm == variable; }

  /// What the counter is tested against in each round, before the one place where it rises.
  Value limitOf(ir::Variable variable, Value start, Value rise) const {
    const auto outer =
        std::ranges::find_if(f_.blocks, [&](const ir::Block& block) { return std::ranges::count(block, start); });
    for (auto loop = std::ranges::find(*outer, start); loop != outer->end(); ++loop) {
      if (f_[*loop].op != Op::Loop) continue;
      const ir::Block& body = f_.blocks[f_[*loop].imm];
      const auto rising = std::ranges::find(body, rise);
      for (auto value = body.begin(); rising != body.end() && value != rising; ++value) {
        if (f_[*value].op != Op::If || f_.blocks[f_[*value].imm].empty()) continue;
        if (f_[f_.blocks[f_[*value].imm].back()].op != Op::Break) continue;
        const ir::Inst& test = f_[f_[*value].args[0]];
        if ((test.op == Op::SGe || test.op == Op::FGe) && isRead(test.args[0], variable)) return test.args[1];
        if ((test.op == Op::SLt || test.op == Op::FLt) && isRead(test.args[1], variable)) return test.args[0];
      }
    }
    return ir::noValue;
  }

  const Recipe& recipe_;
  const lift::Code& code_;
  const ir::Function& f_;
  std::int64_t height_;
  std::map<Value, MaybeBounds> known_;
};

}  // namespace

std::optional<Reach> reachOf(const Recipe& recipe, unsigned input, std::uint32_t height) {
  return height < largest ? Analysis(recipe, height).run(input) : std::nullopt;
}

}  // namespace brcc::fusion
