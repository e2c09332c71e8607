#include "core/opt/divergence.h"

#include <algorithm>

namespace brcc::opt {
namespace {

using namespace ir;

/// Even with equal operands: the thread's identity, whatever a change of memory gives back, and in a lifted kernel
/// what other threads can change between two threads' loads.
bool differsByThread(Op op) {
  return has(op, Writes) || op == Op::Load || (info(op).arity == 0 && op != Op::Group && op != Op::Parameter);
}

class Divergence {
public:
  explicit Divergence(const Function& function)
      : function_(function),
        varies_(function.insts.size()),
        variables_(function.variables.size()),
        arrays_(function.arrays.size()) {
    // Each round carries facts once more around the loops.
    constexpr int maxRounds = 16;
    for (int round = 0; round < maxRounds && changed_; ++round) {
      changed_ = false;
      barriers_.clear();
      visit(Function::entry, false, noValue, false);
    }
  }

  /// If the rounds ran out, some are missing, which can only lose a warning.
  std::vector<Value> barriers() && { return std::move(barriers_); }
  std::vector<bool> values() && { return changed_ ? std::vector(varies_.size(), true) : std::move(varies_); }

private:
  void raise(std::vector<bool>& facts, std::size_t index, bool holds) {
    if (holds && !facts[index]) changed_ = facts[index] = true;
  }

  /// A loop "varies" if its threads can leave it, or a round of it, apart.
  void visit(BlockId id, bool isDivergent, Value loop, bool isDivergentInLoop) {
    for (const Value value : function_.blocks[id]) {
      const Inst& inst = function_[value];
      const bool hasVaryingOperand = std::ranges::any_of(inst.operands(), [&](Value arg) { return varies_[arg]; });
      switch (inst.op) {
        case Op::If:
          raise(varies_, value, hasVaryingOperand);
          visit(inst.imm, isDivergent || hasVaryingOperand, loop, isDivergentInLoop || hasVaryingOperand);
          visit(inst.imm + 1, isDivergent || hasVaryingOperand, loop, isDivergentInLoop || hasVaryingOperand);
          break;
        case Op::Loop: visit(inst.imm, isDivergent || varies_[value], value, false); break;
        case Op::Break:
        case Op::Continue: raise(varies_, loop, isDivergentInLoop); break;
        case Op::Set: raise(variables_, inst.imm, isDivergent || hasVaryingOperand); break;
        case Op::StoreArray: raise(arrays_, inst.imm, isDivergent || hasVaryingOperand); break;
        case Op::Get: raise(varies_, value, variables_[inst.imm]); break;
        case Op::LoadArray: raise(varies_, value, arrays_[inst.imm] || hasVaryingOperand); break;
        case Op::Barrier:
          if (isDivergent) barriers_.push_back(value);
          break;
        default: raise(varies_, value, hasVaryingOperand || differsByThread(inst.op));
      }
    }
  }

  const Function& function_;
  std::vector<bool> varies_, variables_, arrays_;
  std::vector<Value> barriers_;
  bool changed_ = true;
};

}  // namespace

std::vector<bool> findDivergentValues(const ir::Function& function) { return Divergence(function).values(); }

std::vector<ir::Value> findDivergentBarriers(const ir::Function& function) { return Divergence(function).barriers(); }

}  // namespace brcc::opt
