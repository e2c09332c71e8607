// Merrill and Garland's decoupled look-back takes whichever partial results happen to be ready, so its sums of reals
// vary from run to run. Here the totals form a fixed tree instead. Its leaves are the tiles, and each node is published
// by the last tile under it. A tile walks from its leaf to the root, and at each level waits for its earlier siblings
// and folds them. A node needs only what lies under it, so no chain of waits is longer than the tree is high.
//
// A tile waits only for earlier ones. Groups take their tiles from a counter, so those have all started.
//
// Each word is published beside its complement, in memory that starts as 0. A pair that matches has the right word,
// even if only half of it has arrived, so no fence is needed.
#include "compiler/emit/tile_look_back.h"

#include "core/signature/signature.h"
#include "core/signature/tiles.h"

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;
using lower::Values;
using signature::tiles::levelBits;

constexpr std::uint32_t children = 1 << levelBits;

class Walk {
public:
  Walk(lower::VectorBuilder& builder, const LookBack& chain, const SharedElements& shared, const Values& total)
      : b_(builder),
        chain_(chain),
        shared_(shared),
        total_(total),
        before_(b_.declare(total)),
        hasBefore_(b_.declare({b_.boolean(false)})[0]) {}

  Values run() {
    const Value me = b_.op(Op::ThreadInGroup), zero = b_.i32(0), lastChild = b_.i32(children - 1);
    const std::vector<ir::Variable> state = b_.declare({chain_.tile, chain_.tiles, zero, zero, b_.boolean(true)});
    const ir::Builder::Label levels = b_.beginLoop();
    const Values now = b_.getAll(state);
    const Value place = now[0], width = now[1], levelStart = now[2], firstSlot = now[3], endsNode = now[4];
    const Value node = b_.op(Op::IAdd, levelStart, place), siblings = b_.op(Op::And, place, lastChild);
    b_.beginIf(endsNode);
    inFirstThread(b_, [&] { publish(node); });
    b_.endIf();
    b_.breakIf(b_.op(Op::IEq, place, zero), levels);

    b_.beginIf(b_.op(Op::ULt, me, siblings));
    shared_.write(b_.op(Op::IAdd, firstSlot, me), await(b_.op(Op::IAdd, node, b_.op(Op::Not, me))));
    b_.endIf();
    b_.op(Op::Barrier);
    inFirstThread(b_, [&] {
      b_.count(firstSlot, b_.op(Op::IAdd, firstSlot, siblings), 1, [&](Value slot) {
        b_.setAll(before_, foldedWithBefore(shared_.read(slot), true));
        b_.set(hasBefore_, b_.boolean(true));
      });
    });
    b_.setAll(state, {b_.op(Op::UShr, place, b_.i32(levelBits)), b_.op(Op::UShr, width, b_.i32(levelBits)),
                      b_.op(Op::IAdd, levelStart, width), b_.op(Op::IAdd, firstSlot, b_.i32(children)),
                      b_.op(Op::And, endsNode, b_.op(Op::IEq, siblings, lastChild))});
    b_.endLoop();

    // No tree is so high that its levels reach this slot.
    const Value last = b_.i32(signature::threadsOfGroupedTile - 1);
    inFirstThread(b_, [&] { shared_.write(last, b_.getAll(before_)); });
    b_.op(Op::Barrier);
    return shared_.read(last);
  }

private:
  Values foldedWithBefore(const Values& other, bool isEarlier) {
    const std::vector<ir::Variable> result = b_.declare(other);
    b_.beginIf(b_.get(hasBefore_));
    const Values before = b_.getAll(before_);
    b_.setAll(result, isEarlier ? chain_.fold(other, before) : chain_.fold(before, other));
    b_.endIf();
    return b_.getAll(result);
  }

  Value update(AtomicKind kind, Value node, unsigned word, Value operand) {
    const Value first = b_.op(Op::IMul, node, b_.i32(2 * total_.size()));
    const Value index = b_.op(Op::IAdd, first, b_.i32(signature::tiles::firstTotalWord + word));
    return b_.access(Op::AtomicBuffer, chain_.uav, static_cast<unsigned>(kind), index, operand, b_.i32(0));
  }

  void publish(Value node) {
    const Values words = foldedWithBefore(total_, false);
    for (unsigned i = 0; i < words.size(); ++i) {
      update(AtomicKind::Or, node, 2 * i, words[i]);
      update(AtomicKind::Or, node, 2 * i + 1, b_.op(Op::Not, words[i]));
    }
  }

  Values await(Value node) {
    const std::vector<ir::Variable> words = b_.declare(total_);
    const ir::Builder::Label polling = b_.beginLoop();
    Value isWhole = b_.boolean(true);
    for (unsigned i = 0; i < words.size(); ++i) {
      const Value word = update(AtomicKind::Or, node, 2 * i, b_.i32(0));
      const Value complement = update(AtomicKind::Or, node, 2 * i + 1, b_.i32(0));
      b_.set(words[i], word);
      isWhole = b_.op(Op::And, isWhole, b_.op(Op::IEq, b_.op(Op::Not, word), complement));
    }
    b_.breakIf(isWhole, polling);
    b_.endLoop();
    return b_.getAll(words);
  }

  lower::VectorBuilder& b_;
  const LookBack& chain_;
  const SharedElements& shared_;
  const Values& total_;
  /// In the first thread: the fold of the earlier tiles under the node that the walk has reached.
  std::vector<ir::Variable> before_;
  ir::Variable hasBefore_;
};

}  // namespace

Values lookBack(lower::VectorBuilder& builder, const LookBack& chain, const SharedElements& shared,
                const Values& total) {
  return Walk(builder, chain, shared, total).run();
}

}  // namespace brcc::emit
