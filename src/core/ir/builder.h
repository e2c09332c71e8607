// Appends instructions to a function, and turns jumps out of several levels into the IR's one-level ones.
#pragma once

#include <bit>

#include "core/ir/ir.h"

namespace brcc::ir {

class Builder {
public:
  /// An open loop or region.
  using Label = std::uint32_t;

  explicit Builder(Function& function) : function_(function), open_{Function::entry} {}

  Function& function() { return function_; }
  Type typeOf(Value value) const { return function_[value].type; }

  /// Both apply to the instructions that follow.
  void setOrigin(std::uint32_t origin) { origin_ = origin; }
  void setPack(std::uint32_t pack) { pack_ = pack; }

  Value boolean(bool value) { return function_.constant(Type::Bool, value); }
  Value i32(std::uint32_t value) { return function_.constant(Type::I32, value); }
  Value f32(float value) { return function_.constant(Type::F32, std::bit_cast<std::uint32_t>(value)); }
  Value f64(double value) { return function_.constant(Type::F64, std::bit_cast<std::uint64_t>(value)); }

  Value op(Op op, Value a = noValue, Value b = noValue, Value c = noValue) { return access(op, 0, 0, a, b, c); }
  /// An operation that has an `imm` or a `lane`.
  Value access(Op op, std::uint64_t imm, unsigned lane, Value a = noValue, Value b = noValue, Value c = noValue);
  Value get(Variable variable);
  void set(Variable variable, Value value) { access(Op::Set, variable, 0, value); }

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

  Value append(const Inst& inst);
  bool isClosed() const;
  void jump(Label label, Op op);
  void forward(const Escape& escape);
  void closeFrame(bool isRegion);

  Function& function_;
  std::vector<BlockId> open_;
  std::vector<Frame> frames_;
  std::vector<BlockId> elses_;
  std::uint32_t origin_ = 0;
  std::uint32_t pack_ = 0;
};

}  // namespace brcc::ir
