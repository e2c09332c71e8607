#include "runtime/lift/analyses/walks.h"

#include <bit>
#include <cmath>
#include <unordered_map>

#include "runtime/lift/analyses/counted_loops.h"
#include "runtime/lift/analyses/stride_rules.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// How much a value changes, or nothing if that is not constant. Old programs count in floats.
using Step = std::optional<double>;

constexpr double maxStep = 1024;
/// Each load is looked at from this many loops around it, which keeps the time linear.
constexpr unsigned maxLoopsAround = 3;

/// The steps of the values in a block, from one run of it to the next.
class Steps {
public:
  /// The entry block runs again for the next row.
  Steps(const Function& function, BlockId body) : f_(function), isRow_(body == Function::entry) {
    for (const auto& [variable, step] : stepsIn(f_, body))
      variables_[variable] = isRow_ ? std::nullopt : numberOf(step);
    f_.walk(body, [&](Value value) { values_[value] = compute(f_[value]); });
  }

  Step operator[](Value value) const {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : 0;
  }

private:
  Step numberOf(Value value) const {
    const auto bits = f_.bitsOf(value);
    if (!bits || isWide(f_[value].type)) return std::nullopt;
    const auto word = static_cast<std::uint32_t>(*bits);
    return f_[value].type == Type::F32 ? double{std::bit_cast<float>(word)} : static_cast<std::int32_t>(word);
  }

  Step compute(const Inst& inst) const {
    if (inst.op == Op::Get) return variables_.contains(inst.imm) ? variables_.at(inst.imm) : 0;
    if (inst.op == Op::Pixel) return isRow_ && inst.lane == 1 ? 1 : 0;
    if (std::ranges::all_of(inst.operands(), [&](Value arg) { return (*this)[arg] == 0; })) return 0;
    const Step a = (*this)[inst.args[0]], b = (*this)[inst.args[1]], constant = numberOf(inst.args[1]);
    const auto combined = [](Step x, Step y, auto combine) { return x && y ? Step(combine(*x, *y)) : std::nullopt; };
    switch (stridingOf(inst.op).rule) {
      using enum StrideRule;
      case Sum:
      case FloatSum: return combined(a, b, std::plus());
      case Difference:
      case FloatDifference: return combined(a, b, std::minus());
      case Product:
      case FloatProduct: return combined(a, constant, std::multiplies());
      case ShiftLeft: return combined(a, constant, [](double x, double y) { return x * std::exp2(y); });
      case Least:
      case Greatest: return a != 0 ? a : b;
      case Choice: return b != 0 ? b : (*this)[inst.args[2]];
      case Quotient: return a && b == 0 ? Step(0) : std::nullopt;
      case Remainder: return b == 0 ? a : std::nullopt;
      case ToFloat:
      case Floor:
      case ToInteger: return a;
      default: return std::nullopt;
    }
  }

  const Function& f_;
  bool isRow_;
  std::unordered_map<Value, Step> values_;
  std::unordered_map<Variable, Step> variables_;
};

class Finder {
public:
  explicit Finder(const Kernel& kernel)
      : kernel_(kernel), f_(kernel.function), walks_(f_.insts.size()), isDecided_(f_.insts.size()) {}

  std::vector<Walk> run() {
    visit(Function::entry);
    if (!kernel_.isCompute()) follow(Function::entry);
    return std::move(walks_);
  }

private:
  /// Inner loops go first. Gives the depth of the loops in the block.
  unsigned visit(BlockId block) {
    unsigned deepest = 0;
    for (const Value value : f_.blocks[block]) {
      const Inst& inst = f_[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) {
        const unsigned depth = visit(inst.imm + i);
        if (inst.op == Op::Loop && depth < maxLoopsAround) follow(inst.imm);
        deepest = std::max(deepest, depth + (inst.op == Op::Loop));
      }
    }
    return deepest;
  }

  void follow(BlockId body) {
    const Steps steps(f_, body);
    f_.walk(body, [&](Value value) {
      if (f_[value].op != Op::Fetch || isDecided_[value]) return;
      const Step step = steps[f_[value].args[0]];
      isDecided_[value] = step != 0;
      if (step && std::abs(*step) <= maxStep && *step == std::floor(*step))
        walks_[value] = {static_cast<std::int32_t>(*step), body == Function::entry};
    });
  }

  const Kernel& kernel_;
  const Function& f_;
  std::vector<Walk> walks_;
  std::vector<bool> isDecided_;
};

}  // namespace

std::vector<Walk> findWalks(const Kernel& kernel) { return Finder(kernel).run(); }

}  // namespace brcc::lift
