// Repeats instructions, with their nested blocks, at an editor's place.
#pragma once

#include <functional>

#include "core/ir/editor.h"

namespace brcc::ir {

class Copier {
public:
  /// Gives the value that stands for `original`. The operands of `inst` are already the copies.
  using Rule = std::function<Value(Value original, const Inst& inst)>;

  explicit Copier(Editor& editor, Rule rule = {}) : e_(editor), rule_(std::move(rule)) {}

  /// The latest copy of a value, or else the value itself.
  Value operator[](Value value) const {
    const auto found = copies_.find(value);
    return found != copies_.end() ? found->second : value;
  }

  void copy(Value value) {
    Inst inst = e_.function()[value];
    for (Value& arg : inst.operands()) arg = (*this)[arg];
    e_.setOrigin(inst.origin);
    if (inst.blockCount() != 0) return copyNested(inst);
    copies_[value] = rule_ ? rule_(value, inst) : e_.add(inst);
  }

  /// For an `If` or a `Loop`.
  void copyNested(const Inst& inst) {
    const BlockId first = e_.addNested(inst.op, inst.args[0]);
    for (unsigned i = 0; i < inst.blockCount(); ++i) {
      const BlockId outer = e_.appendTo(first + i);
      for (const Value value : Block(e_.function().blocks[inst.imm + i])) copy(value);
      e_.appendTo(outer);
    }
  }

private:
  Editor& e_;
  Rule rule_;
  std::unordered_map<Value, Value> copies_;
};

}  // namespace brcc::ir
