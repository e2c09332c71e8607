// Rebuilds a function in program order, letting a rule replace each instruction by others.
#pragma once

#include <optional>
#include <utility>

#include "core/ir/factory.h"

namespace brcc::ir {

class Editor final : public Factory {
public:
  using Factory::Factory;

  /// `rule(inst)` sees operands already replaced. It returns nothing to keep the instruction, else the value that
  /// takes its place (`noValue` if it has no result). What the rule makes goes before the instruction.
  template <class Rule>
  void rewrite(Rule&& rule) {
    replacements_.assign(function_.insts.size(), noValue);
    rewrite(Function::entry, rule);
  }

  BlockId block() const { return block_; }
  /// Directs what is made from now on to the end of `block`, and returns the block used until now.
  BlockId appendTo(BlockId block) { return std::exchange(block_, block); }

  /// For what is made from now on without an origin of its own. `rewrite` sets that of each instruction in turn.
  void setOrigin(std::uint32_t origin) { origin_ = origin; }

  Value add(const Inst& inst) override {
    const Value value = function_.create(inst);
    if (function_[value].origin == 0) function_[value].origin = origin_;
    return function_.blocks[block_].emplace_back(value);
  }
  /// Adds an `If` or a `Loop`, and gives the first of its blocks, which are empty.
  BlockId addNested(Op op, Value condition = noValue) {
    const BlockId first = function_.addBlocks(Inst{op}.blockCount());
    access(op, first, 0, condition);
    return first;
  }

private:
  template <class Rule>
  void rewrite(BlockId id, Rule& rule) {
    for (const Value value : std::exchange(function_.blocks[id], {})) {
      for (Value& arg : function_[value].operands()) {
        if (replacements_[arg] != noValue) arg = replacements_[arg];
      }
      const Inst inst = function_[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) rewrite(inst.imm + i, rule);
      block_ = id;
      origin_ = inst.origin;
      if (const std::optional<Value> replacement = rule(inst)) {
        replacements_[value] = *replacement;
      } else {
        function_.blocks[id].push_back(value);
      }
    }
  }

  BlockId block_ = Function::entry;
  std::uint32_t origin_ = 0;
  std::vector<Value> replacements_;
};

}  // namespace brcc::ir
