// How consecutive steps would run as one shader.
#pragma once

#include "runtime/fusion/planning/outline.h"

namespace brcc::fusion {

/// The shader visits each element of the group's frame once: at its own position, or where a reduction reads it. A step
/// that runs there runs at home, once, and can store its results. It runs away from home for each other sample of a
/// result, such as a stencil's.
struct Group {
  struct Member {
    bool runsAtHome = false;
    /// The times that it runs away from home, in the whole launch, and those of them at places that come from data.
    double runsAway = 0, runsScattered = 0;
    unsigned copies = 0;  ///< In the code, once all calls are inlined.
    /// Set if it needs no position and all its readers see it in this frame. Its inputs are then seen in that too.
    std::optional<Frame> borrowedFrame;
    bool lingers = false;  ///< A result that is kept but not stored depends on its recipe.
  };
  struct Operand {
    unsigned step, number;
  };
  struct Store {
    Operand output;
    /// An input that is dead afterwards and whose memory can be written in place, unless others read it too.
    std::optional<Operand> replaced;
  };

  Group(const Outline& outline, unsigned begin, unsigned end);

  const Outline::Step& step(unsigned number) const { return outline->steps[number]; }
  const Member& member(unsigned number) const { return members[number - begin]; }
  const Outline::Access& input(Operand operand) const { return step(operand.step).inputs[operand.number]; }
  const Outline::Access& output(Operand operand) const { return step(operand.step).outputs[operand.number]; }
  bool hasSink() const { return step(end - 1).isSink; }
  /// Otherwise it can wait for the groups after it, and run in bands with them.
  bool runsAtOnce() const { return hasSink() && step(end - 1).outputs.empty(); }
  /// Null if the input is in memory by the time that the group runs.
  std::optional<Operand> sourceOf(Operand input) const;
  /// Whether the step reads that input in the frame that it has borrowed.
  bool isBorrowed(Operand input) const {
    return member(input.step).borrowedFrame && step(input.step).traits->input(input.number).isAtOwnPosition;
  }
  /// The frame in which the coordinates of the step's samples of that input count.
  Frame frameOf(Operand input) const;
  /// Whether the step, when at home, reads the same element of that input as the group visits.
  bool readsHome(Operand input) const;
  bool isStored(unsigned value) const;
  /// In operations, once all calls are inlined.
  std::size_t size() const;
  /// Whether some step runs more often than it would alone. The gain of that is much less sure.
  bool repeatsWork() const;

  void forEachInput(auto visit) const {
    for (unsigned number = begin; number < end; ++number) {
      for (unsigned i = 0; i < step(number).inputs.size(); ++i)
        if (step(number).traits->input(i).sites != 0) visit(Operand{number, i});
    }
  }

  const Outline* outline;
  unsigned begin, end;
  /// Why the steps cannot be one shader; empty if they can.
  std::string_view obstacle;
  std::optional<Frame> frame;
  unsigned leader = 0;  ///< The step whose threads are launched.
  std::vector<Member> members;
  std::vector<Store> stores;
  bool repeatsForStencil = false;  ///< A step runs for each of the neighbours that a later one reads.
};

}  // namespace brcc::fusion
