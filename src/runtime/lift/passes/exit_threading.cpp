//     flag = false                       if (!a) break
//     if (a) { flag = b }       ->       flag = b
//     if (!flag) break                   if (!flag) break
#include "runtime/lift/passes/exit_threading.h"

#include <algorithm>

#include "core/ir/editor.h"
#include "runtime/lift/pass_table.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Each round takes one term off every condition.
constexpr int mostRounds = 8;

struct ShortCircuit {
  BlockId rest;      ///< It computes the later terms.
  bool restIsFirst;  ///< It runs if the branch's condition holds.
  BlockId exit;
};

/// `next` starts at the Set of the flag.
std::optional<ShortCircuit> shortCircuitAt(const Function& f, std::span<const Value> next) {
  if (next.size() < 4) return std::nullopt;
  const Inst &set = f[next[0]], &branch = f[next[1]], &get = f[next[2]];
  if (set.op != Op::Set || !f.isConstant(set.args[0]) || branch.op != Op::If || get.op != Op::Get ||
      get.imm != set.imm || get.type != Type::Bool)
    return std::nullopt;
  const bool isNegated = f[next[3]].op == Op::Not && f[next[3]].args[0] == next[2] && next.size() > 4;
  const Inst& test = f[next[3 + isNegated]];
  const bool exitsByDefault = (f[set.args[0]].imm != 0) != isNegated;
  if (test.op != Op::If || test.args[0] != next[2 + isNegated] || !exitsByDefault || !f.alwaysJumps(test.imm))
    return std::nullopt;
  const auto canBeCopied = [&](Value value) {
    const Inst& inst = f[value];
    return has(inst.op, Terminator) || (inst.op == Op::Set && inst.args[0] != next[2] && inst.args[0] != test.args[0]);
  };
  const bool restIsFirst = f.blocks[branch.imm + 1].empty();
  const auto rest = static_cast<BlockId>(branch.imm + !restIsFirst);
  if (!f.blocks[branch.imm + restIsFirst].empty() || f.alwaysJumps(rest) ||
      !std::ranges::all_of(f.blocks[test.imm], canBeCopied))
    return std::nullopt;
  return ShortCircuit{rest, restIsFirst, static_cast<BlockId>(test.imm)};
}

bool threadIn(Function& f, BlockId id) {
  const Block old = std::exchange(f.blocks[id], {});
  Editor e(f);
  bool changed = false;
  for (std::size_t i = 0; i < old.size(); ++i) {
    const Inst inst = f[old[i]];
    for (unsigned side = 0; side < inst.blockCount(); ++side) changed |= threadIn(f, inst.imm + side);
    const auto found = i != 0 ? shortCircuitAt(f, std::span(old).subspan(i - 1)) : std::nullopt;
    if (!found) {
      f.blocks[id].push_back(old[i]);
      continue;
    }
    e.appendTo(id);
    e.appendTo(e.addNested(Op::If, found->restIsFirst ? e.op(Op::Not, inst.args[0]) : inst.args[0]));
    for (const Value value : Block(f.blocks[found->exit])) e.add(Inst(f[value]));
    const Block rest = std::exchange(f.blocks[found->rest], {});
    f.blocks[id].insert(f.blocks[id].end(), rest.begin(), rest.end());
    changed = true;
  }
  return changed;
}

}  // namespace

void threadExits(Code& code) {
  for (int round = 0; round < mostRounds && threadIn(code.function, Function::entry); ++round) {
    finishPass(code, "thread-exits");
    optimize(code.function);
  }
}

}  // namespace brcc::lift
