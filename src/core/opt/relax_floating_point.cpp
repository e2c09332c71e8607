#include <utility>

#include "core/opt/fold.h"
#include "core/opt/passes.h"

namespace brcc::opt {
namespace {

using namespace ir;

class Relaxer {
public:
  explicit Relaxer(Function& function) : function_(function), uses_(function.insts.size()) {
    function.walk(Function::entry, [&](Value value) {
      for (const Value arg : function[value].operands()) ++uses_[arg];
    });
  }

  bool run(BlockId id) {
    bool changed = false;
    for (const Value value : std::exchange(function_.blocks[id], {})) {
      for (unsigned i = 0; i < function_[value].blockCount(); ++i) changed |= run(function_[value].imm + i);
      changed |= regroup(value) || fuse(value, function_.blocks[id]);
      function_.blocks[id].push_back(value);
    }
    return changed;
  }

private:
  /// (x op k1) op k2 becomes x op (k1 op k2).
  bool regroup(Value value) {
    const Inst outer = function_[value];
    if (outer.op != Op::FAdd && outer.op != Op::FMul) return false;
    const Inst inner = function_[outer.args[0]];
    if (inner.op != outer.op || !function_.isConstant(inner.args[1]) || !function_.isConstant(outer.args[1]))
      return false;
    const auto bits = fold(outer.op, outer.type, function_[inner.args[1]].imm, function_[outer.args[1]].imm);
    const Value combined = function_.constant(outer.type, *bits);
    function_[value].args = {inner.args[0], combined};
    return true;
  }

  bool fuse(Value value, Block& before) {
    const Inst sum = function_[value];
    if (sum.op != Op::FAdd && sum.op != Op::FSub) return false;
    for (unsigned side = 0; side < 2; ++side) {
      const Inst product = function_[sum.args[side]];
      if (product.op != Op::FMul || uses_[sum.args[side]] != 1) continue;
      Operands args{product.args[0], product.args[1], sum.args[1 - side]};
      if (sum.op == Op::FSub) {
        Value& subtracted = args[side == 0 ? 2 : 0];
        subtracted = before.emplace_back(function_.create({.op = Op::FNeg, .type = sum.type, .args = {subtracted}}));
      }
      function_[value].op = Op::FMad;
      function_[value].args = args;
      return true;
    }
    return false;
  }

  Function& function_;
  std::vector<std::uint32_t> uses_;
};

}  // namespace

bool relaxFloatingPoint(ir::Function& function) { return Relaxer(function).run(ir::Function::entry); }

}  // namespace brcc::opt
