#include "core/ir/ir.h"

namespace brcc::ir {

Value Function::constant(Type type, std::uint64_t bits) {
  Value& known = constants_[static_cast<std::size_t>(type)][bits];
  if (known == noValue) known = create({.op = Op::Const, .type = type, .imm = bits});
  return known;
}

BlockId Function::addBlocks(unsigned count) {
  blocks.resize(blocks.size() + count);
  return static_cast<BlockId>(blocks.size() - count);
}

Variable Function::addVariable(Type type) {
  variables.push_back(type);
  return static_cast<Variable>(variables.size() - 1);
}

bool Function::alwaysJumps(BlockId block) const {
  if (blocks[block].empty()) return false;
  const Inst& last = insts[blocks[block].back()];
  return has(last.op, Terminator) || (last.op == Op::If && alwaysJumps(last.imm) && alwaysJumps(last.imm + 1));
}

Type resultType(const Function& function, Op op, const Operands& operands) {
  const OpInfo& row = info(op);
  if (row.result < Pattern::Float) return static_cast<Type>(row.result);
  for (unsigned i = 0; i < row.arity; ++i) {
    if (row.operands[i] == row.result) return function[operands[i]].type;
  }
  return Type::Void;
}

}  // namespace brcc::ir
