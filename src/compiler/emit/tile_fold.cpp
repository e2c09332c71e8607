#include "compiler/emit/tile_fold.h"

#include <bit>

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;
using lower::Values;

/// A fold has no identity, so each thread starts from its first element, and one that has none takes no part.
class GroupFold {
public:
  GroupFold(lower::VectorBuilder& builder, const TileFold& tile)
      : b_(builder),
        tile_(tile),
        me_(b_.op(Op::ThreadInGroup)),
        first_(b_.op(Op::IAdd, tile.begin, me_)),
        total_(b_.declare(tile.load(first_))),
        shared_(b_, tile.threads, total_.size()) {}

  Values run() {
    foldOwnElements();
    foldAcrossThreads();
    return b_.getAll(total_);
  }

private:
  void addIf(Value condition, const Values& element) {
    b_.beginIf(condition);
    b_.setAll(total_, tile_.fold(b_.getAll(total_), element));
    b_.endIf();
  }

  void foldOwnElements() {
    const Value second = b_.op(Op::IAdd, tile_.begin, b_.i32(tile_.threads));
    b_.count(second, tile_.end, tile_.threads * tile_.batch, [&](Value start) {
      std::vector<std::pair<Value, Values>> batch;
      for (std::uint32_t i = 0; i < tile_.batch; ++i) {
        const Value index = b_.op(Op::IAdd, b_.op(Op::IAdd, start, me_), b_.i32(i * tile_.threads));
        batch.emplace_back(index, tile_.load(index));
      }
      for (const auto& [index, element] : batch) addIf(b_.op(Op::ULt, index, tile_.end), element);
    });
  }

  /// In each step the upper half of the threads that are left hand their totals to the lower.
  void foldAcrossThreads() {
    b_.count(b_.i32(1), b_.i32(std::bit_width(tile_.threads)), 1, [&](Value step) {
      const Value half = b_.op(Op::UShr, b_.i32(tile_.threads), step);
      b_.beginIf(b_.op(Op::ULt, b_.op(Op::ISub, me_, half), half));
      shared_.write(me_, b_.getAll(total_));
      b_.endIf();
      b_.op(Op::Barrier);
      b_.beginIf(b_.op(Op::ULt, me_, half));
      addIf(b_.op(Op::ULt, b_.op(Op::IAdd, first_, half), tile_.end), shared_.read(b_.op(Op::IAdd, me_, half)));
      b_.endIf();
    });
  }

  lower::VectorBuilder& b_;
  const TileFold& tile_;
  Value me_, first_;
  std::vector<ir::Variable> total_;
  SharedElements shared_;
};

}  // namespace

Values foldAsGroup(lower::VectorBuilder& builder, const TileFold& tile) { return GroupFold(builder, tile).run(); }

}  // namespace brcc::emit
