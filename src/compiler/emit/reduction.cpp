// On a Radeon a thread folds its block with x outermost, as in brcc 1.4.1, so that sums round alike. A body that is not
// associative takes the block row by row instead, as the language says.
#include "compiler/emit/reduction.h"

namespace brcc::emit {
namespace {

using ir::Op;

/// A thread's running total.
class Total {
public:
  Total(Invocation& invocation, const Values& firstPosition)
      : invocation_(invocation),
        b_(invocation.builder()),
        input_(invocation.parametersOf(Role::Input).at(0)),
        result_(invocation.shader().signature.leadingOutput) {
    Values first = read(firstPosition);
    // If the two types differ, the runtime refuses the call.
    first.resize(invocation_.shader().kernel.parameters[result_]->type.wordCount(), b_.i32(0));
    total_ = b_.declare(first);
  }

  void add(const Values& position) {
    invocation_.argument(input_) = read(position);
    finish();
    invocation_.runKernel();
    b_.setAll(total_, invocation_.argument(result_));
  }

  void finish() { invocation_.argument(result_) = b_.getAll(total_); }

private:
  Values read(const Values& position) {
    return invocation_.mapElement(
        invocation_.slots().readTexel(input_, invocation_.addressing().texelOf(input_, position)));
  }

  Invocation& invocation_;
  lower::VectorBuilder& b_;
  ParameterId input_, result_;
  std::vector<ir::Variable> total_;
};

class BlockFolder {
public:
  explicit BlockFolder(Invocation& invocation) : invocation_(invocation), b_(invocation.builder()) {}

  void run() {
    const unsigned rank = invocation_.addressing().highestRank();
    const ParameterId input = invocation_.parametersOf(Role::Input).at(0);
    const Values factor = invocation_.slots().constant(Usage::ReductionFactor, input, rank);
    Values position = invocation_.position();
    position.resize(rank);
    start_ = b_.map(Op::IMul, position, factor);
    end_ = b_.map(Op::IAdd, start_, factor);

    Total total(invocation_, start_);
    Values second = start_;
    ir::Value& innermost = second[axisAt(rank - 1)];
    innermost = b_.op(Op::IAdd, innermost, b_.i32(1));
    cursor_ = b_.declare(second);
    foldDimension(0, total);
    total.finish();
  }

private:
  /// The axis of the loop at this depth.
  std::size_t axisAt(std::size_t depth) const {
    return invocation_.shader().signature.order == signature::Order::Sequential ? start_.size() - 1 - depth : depth;
  }

  void foldDimension(std::size_t depth, Total& total) {
    const ir::Builder::Label loop = b_.beginLoop();
    const ir::Variable cursor = cursor_[axisAt(depth)];
    const auto leaveAtEnd = [&] { b_.breakIf(b_.op(Op::SGe, b_.get(cursor), end_[axisAt(depth)]), loop); };
    const bool isInnermost = depth + 1 == cursor_.size();
    if (isInnermost) {
      leaveAtEnd();
      total.add(b_.getAll(cursor_));
    } else {
      foldDimension(depth + 1, total);
      b_.set(cursor_[axisAt(depth + 1)], start_[axisAt(depth + 1)]);
    }
    b_.set(cursor, b_.op(Op::IAdd, b_.get(cursor), b_.i32(1)));
    if (!isInnermost) leaveAtEnd();
    b_.endLoop();
  }

  Invocation& invocation_;
  lower::VectorBuilder& b_;
  Values start_, end_;
  std::vector<ir::Variable> cursor_;
};

}  // namespace

void foldBlock(Invocation& invocation) { BlockFolder(invocation).run(); }

/// The input's x runs along a line, and its z and w choose the line, as the thread's do. A line is cut into blocks of
/// `rows` rows of `rowLength` elements, and thread (column, block, z, w) folds a column of a block. If the blocks leave
/// a rest, `length` is that of the line, and the last block takes the rest too; otherwise it is 0. The runtime compiles
/// in the constants that make this simpler.
void foldAlongLine(Invocation& invocation) {
  lower::VectorBuilder& b = invocation.builder();
  const Values fold = invocation.slots().constant(Usage::Fold, invocation.parametersOf(Role::Input).at(0), 4);
  const ir::Value rows = fold[0], rowLength = fold[1], length = fold[2], lastBlock = fold[3];
  const Values thread = invocation.position();
  const ir::Value blockStart = b.op(Op::IMul, thread[1], b.op(Op::IMul, rows, rowLength));
  const ir::Value first = b.op(Op::IAdd, blockStart, thread[0]);
  const auto inRow = [&](ir::Value row) { return b.op(Op::IAdd, first, b.op(Op::IMul, row, rowLength)); };
  const auto inLine = [&](ir::Value x) { return Values{x, b.i32(0), thread[2], thread[3]}; };

  Total total(invocation, inLine(first));
  b.count(b.i32(1), rows, 1, [&](ir::Value row) { total.add(inLine(inRow(row))); });

  const ir::Value hasRest = b.op(Op::INe, length, b.i32(0));
  b.beginIf(b.op(Op::And, hasRest, b.op(Op::IEq, thread[1], lastBlock)));
  const ir::Variable row = b.declare({rows})[0];
  const ir::Builder::Label loop = b.beginLoop();
  const ir::Value current = b.get(row), x = inRow(current);
  b.breakIf(b.op(Op::UGe, x, length), loop);
  total.add(inLine(x));
  b.set(row, b.op(Op::IAdd, current, b.i32(1)));
  b.endLoop();
  b.endIf();
  total.finish();
}

}  // namespace brcc::emit
