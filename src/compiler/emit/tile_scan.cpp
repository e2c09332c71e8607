#include "compiler/emit/tile_scan.h"

#include <bit>

#include "core/support/assert.h"

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;
using lower::Values;
using Variables = std::vector<ir::Variable>;

class GroupScan {
public:
  GroupScan(lower::VectorBuilder& builder, const TileScan& scan, const GroupPlan& plan)
      : b_(builder),
        scan_(scan),
        plan_(plan),
        threads_(plan.threads),
        shared_(b_, sharedWordsOfScan(threads_, plan.mostItems, 1), scan.carry.size()),
        me_(b_.op(Op::ThreadInGroup)) {}

  void run() {
    const Running carry = startWith(scan_.carry, scan_.hasCarry);
    const ir::Variable next = b_.declare({scan_.begin})[0];
    const ir::Builder::Label rounds = b_.beginLoop();
    const Value first = b_.get(next);
    b_.breakIf(b_.op(Op::And, b_.op(Op::Not, plan_.looksBack), b_.op(Op::UGe, first, scan_.end)), rounds);
    std::vector<Share> shares;
    for (std::uint32_t item = 0; plan_.isUnrolled && item < plan_.mostItems; ++item)
      shares.push_back(fetch(first, b_.i32(item)));
    forEachShare(first, shares,
                 [&](const Share& share) { shared_.write(share.slot, scan_.elementOf(share.index, share.fetched)); });
    b_.op(Op::Barrier);
    scanItems(carry);
    if (!plan_.keepsFetched) shares.clear();
    b_.op(Op::Barrier);
    forEachShare(first, shares,
                 [&](const Share& share) { scan_.store(share.index, share.fetched, shared_.read(share.slot)); });
    b_.breakIf(plan_.looksBack, rounds);
    b_.set(next, b_.op(Op::IAdd, first, b_.op(Op::IMul, plan_.items, b_.i32(threads_))));
    b_.endLoop();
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
  Share fetch(Value first, Value item) {
    const Value row = b_.op(Op::IMul, item, b_.i32(threads_));
    const Value slot = slotOfItem(b_.op(Op::IAdd, me_, row)), index = b_.op(Op::IAdd, b_.op(Op::IAdd, first, me_), row);
    return {slot, index, scan_.fetch(index)};
  }

  void forEachShare(Value first, const std::vector<Share>& fetched, auto visit) {
    for (std::uint32_t item = 0; item < fetched.size(); ++item) {
      b_.beginIf(b_.op(Op::ULt, b_.i32(item), plan_.items));
      visit(fetched[item]);
      b_.endIf();
    }
    if (fetched.empty()) b_.count(b_.i32(0), plan_.items, 1, [&](Value item) { visit(fetch(first, item)); });
  }

  void forEachOwnItem(auto visit) {
    const Value first = slotOfItem(b_.op(Op::IMul, me_, plan_.items));
    b_.count(b_.i32(0), plan_.items, 1, [&](Value item) { visit(b_.op(Op::IAdd, first, item)); });
  }

  /// Steps take turns with two rows before the items, and so need one barrier each.
  Value partialsOf(Value step) { return b_.op(Op::IMul, b_.op(Op::And, step, b_.i32(1)), b_.i32(threads_)); }
  Value slotOfItem(Value item) { return b_.op(Op::IAdd, item, b_.i32(2 * threads_)); }

  /// After Hillis and Steele. Gives the slot from which the threads' inclusive results lie.
  Value scanAcrossThreads(const Variables& total) {
    BRCC_ASSERT(std::countr_zero(threads_) % 2 == 1 && "the results leave the first row to the look-back");
    const Value steps = b_.i32(std::countr_zero(threads_));
    const auto share = [&](Value step) {
      const Value row = partialsOf(step);
      shared_.write(b_.op(Op::IAdd, row, me_), b_.getAll(total));
      b_.op(Op::Barrier);
      return row;
    };
    b_.count(b_.i32(0), steps, 1, [&](Value step) {
      const Value mine = b_.op(Op::IAdd, share(step), me_), distance = b_.op(Op::Shl, b_.i32(1), step);
      b_.beginIf(b_.op(Op::UGe, me_, distance));
      const Values earlier = shared_.read(b_.op(Op::ISub, mine, distance));
      b_.setAll(total, scan_.fold(earlier, b_.getAll(total)));
      b_.endIf();
    });
    return share(steps);
  }

  void scanItems(const Running& carry) {
    const Values carried = b_.getAll(carry.total);
    const Value isFirst = b_.op(Op::IEq, me_, b_.i32(0)), hasCarry = b_.get(carry.hasBegun);
    const Running own = startWith(carried, b_.op(Op::And, isFirst, hasCarry));
    forEachOwnItem([&](Value slot) { add(own, shared_.read(slot)); });
    const Value results = scanAcrossThreads(own.total);
    const Values total = shared_.read(b_.op(Op::IAdd, results, b_.i32(threads_ - 1)));

    const Running running = startWith(carried, b_.op(Op::And, isFirst, hasCarry));
    b_.beginIf(plan_.looksBack);
    const Values before = plan_.totalBefore(shared_, total);
    b_.beginIf(b_.op(Op::INe, scan_.begin, b_.i32(0)));
    b_.setAll(running.total, before);
    b_.set(running.hasBegun, b_.boolean(true));
    b_.endIf();
    b_.endIf();
    b_.beginIf(b_.op(Op::Not, isFirst));
    add(running, shared_.read(b_.op(Op::IAdd, results, b_.op(Op::ISub, me_, b_.i32(1)))));
    b_.endIf();
    forEachOwnItem([&](Value slot) {
      const Values earlier = b_.getAll(running.total);
      add(running, shared_.read(slot));
      shared_.write(slot, b_.map(Op::Select, {scan_.isExclusive}, earlier, b_.getAll(running.total)));
    });
    b_.setAll(carry.total, total);
    b_.set(carry.hasBegun, b_.boolean(true));
  }

  lower::VectorBuilder& b_;
  const TileScan& scan_;
  const GroupPlan& plan_;
  std::uint32_t threads_;
  SharedElements shared_;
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

void scanAsGroup(lower::VectorBuilder& builder, const TileScan& scan, const GroupPlan& plan) {
  GroupScan(builder, scan, plan).run();
}

}  // namespace brcc::emit
