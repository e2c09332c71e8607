#include "runtime/lift/passes/fills.h"

#include <algorithm>
#include <utility>

#include "core/ir/editor.h"
#include "runtime/lift/analyses/tables.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// A shorter run is no more code than its loop.
constexpr std::size_t leastElements = 32;
/// The words stored in a round, which a processor can merge into a vector.
constexpr unsigned wordsPerRound = 8;

/// Stores to the same lanes of one element after another.
struct Fill {
  std::size_t memory = 0;
  std::uint32_t first = 0;
  std::vector<unsigned> lanes;
  Table values;
};

class Roller {
public:
  explicit Roller(Kernel& kernel) : kernel_(kernel), f_(kernel.function), e_(f_) {}

  bool run(BlockId id) {
    const Block old = std::exchange(f_.blocks[id], {});
    bool changed = false;
    for (std::span<const Value> rest = old; !rest.empty();) {
      const Inst inst = f_[rest.front()];
      for (unsigned i = 0; i < inst.blockCount(); ++i) changed |= run(inst.imm + i);
      Fill fill = fillAt(rest);
      if (fill.values.size() < leastElements) {
        f_.blocks[id].push_back(rest.front());
        rest = rest.subspan(1);
        continue;
      }
      fill.values.resize(fill.values.size() / elementsPerRound(fill) * elementsPerRound(fill));
      e_.appendTo(id);
      emitLoop(fill);
      rest = rest.subspan(fill.values.size() * fill.lanes.size());
      changed = true;
    }
    return changed;
  }

private:
  static unsigned elementsPerRound(const Fill& fill) { return wordsPerRound / fill.lanes.size(); }

  bool storesConstant(const Inst& inst, std::size_t memory, std::uint64_t index) const {
    return inst.op == Op::Store && inst.imm == memory && kernel_.memories[memory].space == Space::Private &&
           f_.bitsOf(inst.args[0]) == index && f_.bitsOf(inst.args[1]) == 1 && f_.isConstant(inst.args[2]);
  }

  Fill fillAt(std::span<const Value> code) const {
    const Inst& first = f_[code.front()];
    Fill fill{first.imm, static_cast<std::uint32_t>(f_[first.args[0]].imm)};
    for (const Value value : code.first(std::min<std::size_t>(code.size(), 4))) {
      if (!storesConstant(f_[value], fill.memory, fill.first)) break;
      fill.lanes.push_back(f_[value].lane);
    }
    for (; !fill.lanes.empty() && code.size() >= fill.lanes.size(); code = code.subspan(fill.lanes.size())) {
      device::ConstantSlot slot{};
      for (std::size_t i = 0; i < fill.lanes.size(); ++i) {
        const Inst& store = f_[code[i]];
        if (!storesConstant(store, fill.memory, fill.first + fill.values.size()) || store.lane != fill.lanes[i])
          return fill;
        slot[store.lane] = f_[store.args[2]].imm;
      }
      fill.values.push_back(slot);
    }
    return fill;
  }

  std::size_t addTable(const Table& values) {
    const auto number = static_cast<std::uint32_t>(il::limits::constantBuffers + f_.arrays.size() + tables_++);
    kernel_.memories.push_back({Space::Constants, number, {}, static_cast<std::uint32_t>(values.size()), values});
    return kernel_.memories.size() - 1;
  }

  void emitLoop(const Fill& fill) {
    const bool isConstant = std::ranges::count(fill.values, fill.values.front()) == std::ssize(fill.values);
    const std::size_t table = isConstant ? 0 : addTable(fill.values);
    const Variable counter = f_.addVariable(Type::I32);
    e_.set(counter, e_.i32(0));
    const BlockId body = e_.addNested(Op::Loop);
    e_.appendTo(body);
    const Value done = e_.get(counter);
    e_.appendTo(e_.addNested(Op::If, e_.op(Op::SGe, done, e_.i32(fill.values.size()))));
    e_.op(Op::Break);
    e_.appendTo(body);
    // The mask changes nothing, but shows that the sums below do not wrap.
    const Value start = e_.op(Op::And, done, e_.i32(~0U >> 2));
    for (unsigned i = 0; i < elementsPerRound(fill); ++i) {
      const Value index = e_.op(Op::IAdd, start, e_.i32(fill.first + i));
      for (const unsigned lane : fill.lanes) {
        const Value word = isConstant
                               ? e_.i32(fill.values.front()[lane])
                               : e_.access(Op::Fetch, table, lane, e_.op(Op::IAdd, start, e_.i32(i)), e_.boolean(true));
        e_.access(Op::Store, fill.memory, lane, index, e_.boolean(true), word);
      }
    }
    e_.set(counter, e_.op(Op::IAdd, done, e_.i32(elementsPerRound(fill))));
  }

  Kernel& kernel_;
  Function& f_;
  Editor e_;
  std::size_t tables_ = 0;
};

}  // namespace

bool rollUpFills(Kernel& kernel) { return Roller(kernel).run(Function::entry); }

}  // namespace brcc::lift
