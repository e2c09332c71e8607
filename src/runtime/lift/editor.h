// Rebuilds a function in program order, letting a rule replace each instruction by others.
#pragma once

#include <optional>
#include <utility>

#include "runtime/lift/shader.h"

namespace brcc::lift {

class Editor {
public:
  explicit Editor(Code& code) : code(code), function(code.function) {}

  /// `rule(inst)` sees operands already replaced. It returns nothing to keep the instruction, else the value that
  /// takes its place (`noValue` if it has no result). What the rule makes goes before the instruction.
  template <class Rule>
  void rewrite(Rule&& rule) {
    replacements_.assign(function.insts.size(), ir::noValue);
    rewrite(ir::Function::entry, rule);
  }

  ir::BlockId block() const { return block_; }
  /// Directs what is made from now on to the end of `block`, and returns the block used until now.
  ir::BlockId appendTo(ir::BlockId block) { return std::exchange(block_, block); }

  ir::Value append(const ir::Inst& inst) {
    const ir::Value value = function.create(inst);
    function.blocks[block_].push_back(value);
    return value;
  }
  ir::Value access(ir::Op op, std::uint64_t imm, unsigned lane, ir::Value a = ir::noValue, ir::Value b = ir::noValue,
                   ir::Value c = ir::noValue) {
    return append({op, ir::resultType(function, op, {a, b, c}), static_cast<std::uint8_t>(lane), {a, b, c}, imm});
  }
  ir::Value op(ir::Op op, ir::Value a = ir::noValue, ir::Value b = ir::noValue, ir::Value c = ir::noValue) {
    return access(op, 0, 0, a, b, c);
  }
  ir::Value get(ir::Variable variable) {
    return append({.op = ir::Op::Get, .type = function.variables[variable], .imm = variable});
  }
  void set(ir::Variable variable, ir::Value value) { access(ir::Op::Set, variable, 0, value); }
  ir::Value parameter(const Parameter& parameter) { return access(ir::Op::Parameter, code.numberOf(parameter), 0); }
  ir::Value i32(std::uint32_t value) { return function.constant(ir::Type::I32, value); }
  ir::Value boolean(bool value) { return function.constant(ir::Type::Bool, value); }

  Code& code;
  ir::Function& function;

private:
  template <class Rule>
  void rewrite(ir::BlockId id, Rule& rule) {
    for (const ir::Value value : std::exchange(function.blocks[id], {})) {
      for (ir::Value& arg : function[value].operands()) {
        if (replacements_[arg] != ir::noValue) arg = replacements_[arg];
      }
      const ir::Inst inst = function[value];
      for (unsigned i = 0; i < inst.blockCount(); ++i) rewrite(inst.imm + i, rule);
      block_ = id;
      if (const std::optional<ir::Value> replacement = rule(inst)) {
        replacements_[value] = *replacement;
      } else {
        function.blocks[id].push_back(value);
      }
    }
  }

  ir::BlockId block_ = ir::Function::entry;
  std::vector<ir::Value> replacements_;
};

/// An operand of `value`, if `op` computes it; else `noValue`.
inline ir::Value operandOf(const ir::Function& function, ir::Value value, ir::Op op, unsigned index = 0) {
  return value != ir::noValue && function[value].op == op ? function[value].args[index] : ir::noValue;
}

/// The bits of a constant.
inline std::optional<std::uint64_t> bitsOf(const ir::Function& function, ir::Value value) {
  if (value == ir::noValue || !function.isConstant(value)) return std::nullopt;
  return function[value].imm;
}

}  // namespace brcc::lift
