// A minimum or maximum of floats that ignores a NaN and orders the zeros takes six instructions on most CPUs, and
// `a < b ? a : b` takes one.
#include <map>
#include <utility>

#include "core/opt/passes.h"
#include "core/opt/rounded_values.h"

namespace brcc::opt {
namespace {

using namespace ir;

class Extremes {
public:
  explicit Extremes(Function& function) : f_(function), isRounded_(findRoundedValues(function)) {}

  bool relax(BlockId id) {
    bool changed = false;
    for (const Value value : std::exchange(f_.blocks[id], {})) {
      const Inst inst = f_[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) changed |= relax(inst.imm + i);
      if (gains(inst) && !isRounded_[value]) {
        const Value isFirst = f_.blocks[id].emplace_back(comparisonFor(inst));
        f_[value].op = Op::Select;
        f_[value].args = {isFirst, inst.args[0], inst.args[1]};
        changed = true;
      }
      f_.blocks[id].push_back(value);
    }
    return changed;
  }

private:
  /// With a constant the exact one is as cheap, unless the zeros can meet.
  bool gains(const Inst& inst) const {
    if (inst.op != Op::FMin && inst.op != Op::FMax) return false;
    return !f_.isConstant(inst.args[1]) || (inst.op == Op::FMin && f_[inst.args[1]].imm == 0);
  }

  Value comparisonFor(const Inst& extreme) {
    std::uint32_t& pack = packs_[extreme.pack];
    if (pack == 0 && extreme.pack != 0) pack = f_.newPack();
    const unsigned less = extreme.op == Op::FMin ? 0 : 1;
    return f_.create({.op = Op::FLt,
                      .type = Type::Bool,
                      .args = {extreme.args[less], extreme.args[1 - less]},
                      .origin = extreme.origin,
                      .pack = pack});
  }

  Function& f_;
  std::vector<bool> isRounded_;                   ///< Engines remove the clamps of indices.
  std::map<std::uint32_t, std::uint32_t> packs_;  ///< Of the comparisons, by that of the extremes.
};

}  // namespace

bool relaxExtremes(ir::Function& function) { return Extremes(function).relax(ir::Function::entry); }

}  // namespace brcc::opt
