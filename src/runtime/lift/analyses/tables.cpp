#include "runtime/lift/analyses/tables.h"

namespace brcc::lift {

std::vector<Table> findTables(const ir::Function& function) {
  std::vector<Table> tables;
  tables.reserve(function.arrays.size());
  for (const std::uint32_t size : function.arrays) tables.emplace_back(size);
  std::vector<bool> wasRead(tables.size());
  const auto visit = [&](const ir::Inst& inst, bool isNested) {
    if (inst.op == ir::Op::LoadArray) wasRead[inst.imm] = true;
    if (inst.op != ir::Op::StoreArray) return;
    Table& table = tables[inst.imm];
    const ir::Value index = inst.args[0], word = inst.args[1];
    if (isNested || wasRead[inst.imm] || !function.isConstant(index) || !function.isConstant(word)) table.clear();
    if (function[index].imm < table.size()) table[function[index].imm][inst.lane] = function[word].imm;
  };
  for (const ir::Value value : function.blocks[ir::Function::entry]) {
    visit(function[value], false);
    for (unsigned i = 0; i < function[value].blockCount(); ++i) {
      function.walk(function[value].imm + i, [&](ir::Value nested) { visit(function[nested], true); });
    }
  }
  return tables;
}

}  // namespace brcc::lift
