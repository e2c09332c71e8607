// A thread folds its block with x outermost, as in brcc 1.4.1, so that sums round alike. A body that is not
// associative takes the block row by row instead, as the language says.
#include "compiler/emit/reduction.h"

namespace brcc::emit {
namespace {

using ir::Op;

class BlockFolder {
public:
  explicit BlockFolder(Invocation& invocation)
      : invocation_(invocation),
        b_(invocation.builder()),
        input_(invocation.parametersOf(Role::Input).at(0)),
        result_(invocation.shader().signature.leadingOutput) {}

  void run() {
    const unsigned rank = invocation_.addressing().highestRank();
    const Values factor = invocation_.slots().constant(Usage::ReductionFactor, input_, rank);
    Values position = invocation_.position();
    position.resize(rank);
    start_ = b_.map(Op::IMul, position, factor);
    end_ = b_.map(Op::IAdd, start_, factor);

    Values first = read(start_);
    // If the two types differ, the runtime refuses the call.
    first.resize(invocation_.shader().kernel.parameters[result_]->type.wordCount(), b_.i32(0));
    total_ = b_.declare(first);
    Values second = start_;
    ir::Value& innermost = second[axisAt(rank - 1)];
    innermost = b_.op(Op::IAdd, innermost, b_.i32(1));
    cursor_ = b_.declare(second);
    foldDimension(0);
    invocation_.argument(result_) = b_.getAll(total_);
  }

private:
  Values read(const Values& position) {
    return invocation_.mapElement(
        invocation_.slots().readTexel(input_, invocation_.addressing().texelOf(input_, position)));
  }

  /// The axis of the loop at this depth.
  std::size_t axisAt(std::size_t depth) const {
    return invocation_.shader().signature.order == signature::Order::Sequential ? start_.size() - 1 - depth : depth;
  }

  void foldDimension(std::size_t depth) {
    const ir::Builder::Label loop = b_.beginLoop();
    const ir::Variable cursor = cursor_[axisAt(depth)];
    const auto leaveAtEnd = [&] { b_.breakIf(b_.op(Op::SGe, b_.get(cursor), end_[axisAt(depth)]), loop); };
    const bool isInnermost = depth + 1 == cursor_.size();
    if (isInnermost) {
      leaveAtEnd();
      foldElement();
    } else {
      foldDimension(depth + 1);
      b_.set(cursor_[axisAt(depth + 1)], start_[axisAt(depth + 1)]);
    }
    b_.set(cursor, b_.op(Op::IAdd, b_.get(cursor), b_.i32(1)));
    if (!isInnermost) leaveAtEnd();
    b_.endLoop();
  }

  void foldElement() {
    invocation_.argument(input_) = read(b_.getAll(cursor_));
    invocation_.argument(result_) = b_.getAll(total_);
    invocation_.runKernel();
    b_.setAll(total_, invocation_.argument(result_));
  }

  Invocation& invocation_;
  lower::VectorBuilder& b_;
  ParameterId input_, result_;
  Values start_, end_;
  std::vector<ir::Variable> total_, cursor_;
};

}  // namespace

void foldBlock(Invocation& invocation) { BlockFolder(invocation).run(); }

}  // namespace brcc::emit
