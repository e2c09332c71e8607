#include "compiler/emit/tile_scan.h"

#include <bit>

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;
using lower::Values;
using Variables = std::vector<ir::Variable>;

class GroupScan {
public:
  GroupScan(lower::VectorBuilder& builder, const TileScan& scan, std::uint32_t threads, std::uint32_t items)
      : b_(builder), scan_(scan), threads_(threads), items_(items), me_(builder.op(Op::ThreadInGroup)) {}

  void run() {
    const Running carry = startWith(scan_.carry, scan_.hasCarry);
    b_.count(scan_.begin, scan_.end, threads_ * items_, [&](Value first) {
      std::vector<Share> shares;
      for (std::uint32_t item = 0; scan_.isUnrolled && item < items_; ++item)
        shares.push_back(fetch(first, b_.i32(item * threads_)));
      forEachShare(first, shares,
                   [&](const Share& share) { write(share.slot, scan_.elementOf(share.index, share.fetched)); });
      b_.op(Op::Barrier);
      scanItems(carry);
      b_.op(Op::Barrier);
      forEachShare(first, shares,
                   [&](const Share& share) { scan_.store(share.index, share.fetched, read(share.slot)); });
    });
  }

private:
  /// A fold has no identity to start from.
  struct Running {
    Variables total;
    ir::Variable hasBegun;
  };

  Running startWith(const Values& total, Value hasBegun) { return {b_.declare(total), b_.declare({hasBegun})[0]}; }

  void add(const Running& running, const Values& element) {
    b_.beginIf(b_.get(running.hasBegun));
    b_.setAll(running.total, scan_.fold(b_.getAll(running.total), element));
    b_.beginElse();
    b_.setAll(running.total, element);
    b_.endIf();
    b_.set(running.hasBegun, b_.boolean(true));
  }

  /// An element that this thread moves between the streams and shared memory.
  struct Share {
    Value slot, index;
    TileScan::Fetched fetched;
  };

  /// Neighbouring threads take neighbouring elements, which is how a GPU wants its streams walked.
  Share fetch(Value first, Value row) {
    const Value slot = b_.op(Op::IAdd, me_, row), index = b_.op(Op::IAdd, b_.op(Op::IAdd, first, me_), row);
    return {slot, index, scan_.fetch(index)};
  }

  void forEachShare(Value first, const std::vector<Share>& fetched, auto visit) {
    for (const Share& share : fetched) visit(share);
    if (fetched.empty())
      b_.count(b_.i32(0), b_.i32(threads_ * items_), threads_, [&](Value row) { visit(fetch(first, row)); });
  }

  void forEachOwnItem(auto visit) {
    const Value first = b_.op(Op::IMul, me_, b_.i32(items_));
    b_.count(b_.i32(0), b_.i32(items_), 1, [&](Value item) { visit(b_.op(Op::IAdd, first, item)); });
  }

  /// Each word of an element has a plane of its own.
  Values addressesOf(Value slot) {
    const Value first = b_.op(Op::Shl, slot, b_.i32(2));
    const std::uint32_t planeBytes = 4 * sharedWordsOfScan(threads_, items_, 1);
    return b_.lanes(scan_.carry.size(),
                    [&](unsigned word) { return b_.op(Op::IAdd, first, b_.i32(word * planeBytes)); });
  }
  Values read(Value slot) { return b_.map(Op::LoadShared, addressesOf(slot)); }
  void write(Value slot, const Values& words) { b_.map(Op::StoreShared, addressesOf(slot), words); }

  /// Steps take turns with two rows after the items, and so need one barrier each.
  Value partialsOf(Value step) {
    return b_.op(Op::IAdd, b_.i32(threads_ * items_),
                 b_.op(Op::IMul, b_.op(Op::And, step, b_.i32(1)), b_.i32(threads_)));
  }

  /// After Hillis and Steele. Gives the slot from which the threads' inclusive results lie.
  Value scanAcrossThreads(const Variables& total) {
    const Value steps = b_.i32(std::countr_zero(threads_));
    const auto share = [&](Value step) {
      const Value row = partialsOf(step);
      write(b_.op(Op::IAdd, row, me_), b_.getAll(total));
      b_.op(Op::Barrier);
      return row;
    };
    b_.count(b_.i32(0), steps, 1, [&](Value step) {
      const Value mine = b_.op(Op::IAdd, share(step), me_), distance = b_.op(Op::Shl, b_.i32(1), step);
      b_.beginIf(b_.op(Op::UGe, me_, distance));
      const Values earlier = read(b_.op(Op::ISub, mine, distance));
      b_.setAll(total, scan_.fold(earlier, b_.getAll(total)));
      b_.endIf();
    });
    return share(steps);
  }

  void scanItems(const Running& carry) {
    const Values carried = b_.getAll(carry.total);
    const Value isFirst = b_.op(Op::IEq, me_, b_.i32(0)), hasCarry = b_.get(carry.hasBegun);
    const Running own = startWith(carried, b_.op(Op::And, isFirst, hasCarry));
    forEachOwnItem([&](Value slot) { add(own, read(slot)); });
    const Value results = scanAcrossThreads(own.total);

    const Running running = startWith(carried, hasCarry);
    b_.beginIf(b_.op(Op::Not, isFirst));
    b_.setAll(running.total, read(b_.op(Op::IAdd, results, b_.op(Op::ISub, me_, b_.i32(1)))));
    b_.set(running.hasBegun, b_.boolean(true));
    b_.endIf();
    forEachOwnItem([&](Value slot) {
      const Values before = b_.getAll(running.total);
      add(running, read(slot));
      write(slot, b_.map(Op::Select, {scan_.isExclusive}, before, b_.getAll(running.total)));
    });
    b_.setAll(carry.total, read(b_.op(Op::IAdd, results, b_.i32(threads_ - 1))));
    b_.set(carry.hasBegun, b_.boolean(true));
  }

  lower::VectorBuilder& b_;
  const TileScan& scan_;
  std::uint32_t threads_, items_;
  Value me_;
};

}  // namespace

void scanSerially(lower::VectorBuilder& b, const TileScan& scan) {
  const Variables total = b.declare(scan.carry), first = b.declare({scan.begin});
  b.beginIf(b.op(Op::Not, scan.hasCarry));
  const TileScan::Fetched head = scan.fetch(scan.begin);
  b.setAll(total, scan.elementOf(scan.begin, head));
  scan.store(scan.begin, head, b.getAll(total));
  b.set(first[0], b.op(Op::IAdd, scan.begin, b.i32(1)));
  b.endIf();
  const auto scanRest = [&](bool isExclusive) {
    b.count(b.get(first[0]), scan.end, 1, [&](Value index) {
      const Values before = b.getAll(total);
      const TileScan::Fetched fetched = scan.fetch(index);
      const Values after = scan.fold(before, scan.elementOf(index, fetched));
      b.setAll(total, after);
      scan.store(index, fetched, isExclusive ? before : after);
    });
  };
  b.beginIf(scan.isExclusive);
  scanRest(true);
  b.beginElse();
  scanRest(false);
  b.endIf();
}

void scanAsGroup(lower::VectorBuilder& builder, const TileScan& scan, std::uint32_t threads, std::uint32_t items) {
  GroupScan(builder, scan, threads, items).run();
}

}  // namespace brcc::emit
