// Mark and sweep from the stores that outlive the thread. As in C, a loop without effects is assumed to end.
#include <utility>

#include "core/opt/passes.h"

namespace brcc::opt {
namespace {

using namespace ir;

class DeadCode {
public:
  explicit DeadCode(Function& function)
      : function_(function),
        nodes_(function.insts.size()),
        firstSet_(function.variables.size()),
        firstStore_(function.arrays.size()) {}

  bool run() {
    index(Function::entry, noValue, noValue);
    while (!work_.empty()) {
      const Value value = work_.back();
      work_.pop_back();
      const Inst& inst = function_[value];
      mark(nodes_[value].parent);
      for (const Value arg : inst.operands()) mark(arg);
      if (inst.op == Op::Get) markChain(firstSet_[inst.imm]);
      if (inst.op == Op::LoadArray) markChain(firstStore_[inst.imm]);
      if (inst.op == Op::Loop) markChain(nodes_[value].firstJump);
    }
    return sweep(Function::entry);
  }

private:
  /// Sets, array stores and jumps are chained to their variable, array or loop, and live when that is.
  struct Node {
    Value parent = noValue;
    Value next = noValue;
    Value firstJump = noValue;
    bool isLive = false;
  };

  void index(BlockId id, Value parent, Value loop) {
    for (const Value value : function_.blocks[id]) {
      const Inst& inst = function_[value];
      Node& node = nodes_[value];
      node.parent = parent;
      if (inst.op == Op::Set) {
        node.next = std::exchange(firstSet_[inst.imm], value);
      } else if (inst.op == Op::StoreArray) {
        node.next = std::exchange(firstStore_[inst.imm], value);
      } else if (has(inst.op, Terminator)) {
        node.next = std::exchange(nodes_[loop].firstJump, value);
      } else if (inst.blockCount() != 0) {
        for (unsigned i = 0; i < inst.blockCount(); ++i) index(inst.imm + i, value, inst.op == Op::Loop ? value : loop);
      } else if (has(inst.op, Writes)) {
        mark(value);
      }
    }
  }

  void mark(Value value) {
    if (value != noValue && !std::exchange(nodes_[value].isLive, true)) work_.push_back(value);
  }

  void markChain(Value& first) {
    for (; first != noValue; first = nodes_[first].next) mark(first);
  }

  bool sweep(BlockId id) {
    bool changed = std::erase_if(function_.blocks[id], [&](Value value) { return !nodes_[value].isLive; }) != 0;
    for (const Value value : function_.blocks[id]) {
      for (unsigned i = 0; i < function_[value].blockCount(); ++i) changed |= sweep(function_[value].imm + i);
    }
    return changed;
  }

  Function& function_;
  std::vector<Node> nodes_;
  std::vector<Value> firstSet_, firstStore_;
  std::vector<Value> work_;
};

}  // namespace

bool removeDeadCode(ir::Function& function) { return DeadCode(function).run(); }

}  // namespace brcc::opt
