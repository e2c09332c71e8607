// Appends instructions to a function, and turns jumps out of several levels into the IR's one-level ones.
#pragma once

#include "core/ir/factory.h"

namespace brcc::ir {

class Builder : public Factory {
public:
  /// An open loop or region.
  using Label = std::uint32_t;

  explicit Builder(Function& function) : Factory(function), open_{Function::entry} {}

  /// Both apply to the instructions that follow.
  void setOrigin(std::uint32_t origin) { origin_ = origin; }
  void setPack(std::uint32_t pack) { pack_ = pack; }

  Value add(const Inst& inst) final;

  void beginIf(Value condition);
  void beginElse();
  void endIf();

  Label beginLoop();
  void endLoop();

  /// A region runs once and can be left early: the body of a function or of a `switch`.
  Label beginRegion();
  void endRegion();

  /// Jumps to just after a loop or region. What follows in the same block is dropped.
  void leave(Label label) { jump(label, Op::Break); }
  /// Jumps to the top of a loop.
  void repeat(Label label) { jump(label, Op::Continue); }

private:
  /// A jump on its way out through inner loops, each of which tests `flag` at its exit.
  struct Escape {
    Label target;
    Op op;
    Variable flag;
  };
  struct Frame {
    Value loop;
    std::vector<Escape> crossing;  ///< Jumps that pass through this loop.
    std::vector<Escape> arriving;  ///< Jumps from inner loops that target this one.
  };

  bool isClosed() const;
  void jump(Label label, Op op);
  void forward(const Escape& escape);
  void closeFrame(bool isRegion);

  std::vector<BlockId> open_;
  std::vector<Frame> frames_;
  std::vector<BlockId> elses_;
  std::uint32_t origin_ = 0;
  std::uint32_t pack_ = 0;
};

}  // namespace brcc::ir
