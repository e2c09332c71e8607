// Tracks, during a walk in program order, which values may be used and what has replaced them.
#pragma once

#include "core/ir/ir.h"

namespace brcc::opt {

class Scopes {
public:
  explicit Scopes(const ir::Function& function)
      : function_(function), isOpen_(function.blocks.size()), entries_(function.insts.size()) {}

  void open(ir::BlockId block) { isOpen_[block] = true; }
  void close(ir::BlockId block) { isOpen_[block] = false; }
  void define(ir::Value value, ir::BlockId block) { entry(value).block = block; }

  bool isVisible(ir::Value value) const {
    return value != ir::noValue && (function_.isConstant(value) || isOpen_[entries_[value].block]);
  }

  void replace(ir::Value value, ir::Value replacement) { entry(value).replacement = replacement; }
  void updateOperands(ir::Inst& inst) const {
    for (ir::Value& arg : inst.operands()) {
      if (arg < entries_.size() && entries_[arg].replacement != ir::noValue) arg = entries_[arg].replacement;
    }
  }

private:
  struct Entry {
    ir::BlockId block = 0;
    ir::Value replacement = ir::noValue;
  };

  Entry& entry(ir::Value value) {
    if (value >= entries_.size()) entries_.resize(value + 1);
    return entries_[value];
  }

  const ir::Function& function_;
  std::vector<std::uint8_t> isOpen_;
  std::vector<Entry> entries_;
};

}  // namespace brcc::opt
