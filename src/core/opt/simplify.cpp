// One walk that rebuilds every block, replacing each pure instruction by the simplest visible value equal to it.
#include <algorithm>
#include <tuple>
#include <utility>

#include "core/opt/fold.h"
#include "core/opt/passes.h"
#include "core/opt/rules.h"
#include "core/opt/scopes.h"
#include "core/support/standard_arithmetic.h"

namespace brcc::opt {
namespace {

using namespace ir;

/// The latest instruction for each computation. Each is chained to its newest operand, which is nearly always close
/// by, so that a look-up stays in the cache however long the function is. Crowded chains move to a hash table.
class ValueTable {
public:
  explicit ValueTable(const Function& function) : function_(function) {}

  /// Holds `noValue` if the computation is new; the caller then fills it.
  Value& slotFor(const Inst& inst) {
    Value anchor = noValue;
    for (const Value arg : inst.operands()) {
      if (!function_.isConstant(arg)) anchor = std::max(anchor, arg);
    }
    // With room for the instruction that the caller may create.
    if (links_.size() <= function_.insts.size()) links_.resize(function_.insts.size() * 9 / 8 + 1);
    Value* slot = &links_[anchor].firstUser;
    for (int length = 0; length < longestChain; ++length, slot = &links_[*slot].nextUser) {
      if (*slot == noValue || keyOf(function_[*slot]) == keyOf(inst)) return *slot;
    }
    return crowded_[keyOf(inst)];
  }

  /// Puts `value` in a slot that `slotFor` has just given.
  void fill(Value& slot, Value value) {
    const Value replaced = std::exchange(slot, value);
    if (replaced != noValue) links_[value].nextUser = links_[replaced].nextUser;
  }

private:
  using Key = std::tuple<Op, std::uint8_t, Operands, std::uint64_t>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      const auto& [op, lane, args, imm] = key;
      std::uint64_t hash = static_cast<std::uint64_t>(op) << 8 | lane | imm << 16;
      for (const Value arg : args) hash = (hash ^ arg) * 0x9E3779B97F4A7C15;
      return hash;
    }
  };
  struct Links {
    Value firstUser = noValue, nextUser = noValue;
  };

  /// Few values have more users, and a longer walk would cost more than hashing does.
  static constexpr int longestChain = 8;
  static Key keyOf(const Inst& inst) { return {inst.op, inst.lane, inst.args, inst.imm}; }

  const Function& function_;
  std::vector<Links> links_;
  std::unordered_map<Key, Value, Hash> crowded_;
};

class Simplifier final : public Factory {
public:
  explicit Simplifier(Function& function) : Factory(function), scopes_(function), table_(function) {}

  bool run() {
    rebuild(Function::entry);
    return changed_;
  }

  Value add(const Inst& made) override {
    Inst inst = made;
    inst.origin = rewriting_.origin;
    // The n-th instructions made for the lanes of one vector operation form a vector operation too.
    if (rewriting_.pack != 0) {
      std::uint32_t& pack = derivedPacks_[std::uint64_t{rewriting_.pack} << 32 | madeCount_++];
      inst.pack = pack != 0 ? pack : pack = function_.newPack();
    }
    return simplest(inst, noValue);
  }

private:
  void place(Value value) {
    scopes_.define(value, target_);
    function_.blocks[target_].push_back(value);
  }

  /// `self` is the instruction to use if nothing better is found, or `noValue` to create one.
  Value simplest(Inst inst, Value self) {
    if (has(inst.op, Commutative)) {
      const auto rank = [&](Value value) { return std::pair(function_.isConstant(value), value); };
      if (rank(inst.args[1]) < rank(inst.args[0])) std::swap(inst.args[0], inst.args[1]);
    }
    if (const Value constant = foldToConstant(function_, inst)) return constant;
    if (const Value simpler = applyIdentities(*this, inst)) return simpler;

    Value& known = table_.slotFor(inst);
    if (scopes_.isVisible(known)) return known;
    table_.fill(known, self != noValue ? self : function_.create(inst));
    function_[known] = inst;
    place(known);
    return known;
  }

  void rebuild(BlockId id) {
    const BlockId outer = std::exchange(target_, id);
    scopes_.open(id);
    moveInstructions(id);
    scopes_.close(id);
    target_ = outer;
  }

  /// Simplifies the instructions of `source` into the block being rebuilt.
  void moveInstructions(BlockId source) {
    const Block values = std::exchange(function_.blocks[source], {});
    if (source == target_) function_.blocks[target_].reserve(values.size());
    for (const Value value : values) {
      scopes_.updateOperands(function_[value]);
      const Inst inst = function_[value];
      if (has(inst.op, Pure)) {
        rewriting_ = inst;
        madeCount_ = 0;
        const Value replacement = simplest(inst, value);
        if (replacement != value) scopes_.replace(value, replacement);
        changed_ |= replacement != value;
      } else if (inst.op == Op::If && function_.isConstant(inst.args[0])) {
        changed_ = true;
        moveInstructions(function_[inst.args[0]].imm != 0 ? inst.imm : inst.imm + 1);
      } else {
        for (unsigned i = 0; i < inst.blockCount(); ++i) rebuild(inst.imm + i);
        place(value);
      }
      if (has(inst.op, Writes) && function_.alwaysJumps(target_)) return;
    }
  }

  Scopes scopes_;
  ValueTable table_;
  BlockId target_ = Function::entry;
  Inst rewriting_;
  std::uint32_t madeCount_ = 0;
  std::unordered_map<std::uint64_t, std::uint32_t> derivedPacks_;
  bool changed_ = false;
};

}  // namespace

bool simplify(ir::Function& function) {
  // The engines fold constants in the host's own threads.
  const StandardArithmetic arithmetic;
  return Simplifier(function).run();
}

}  // namespace brcc::opt
