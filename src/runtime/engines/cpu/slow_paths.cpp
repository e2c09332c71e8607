#include "runtime/engines/cpu/slow_paths.h"

namespace brcc::cpu {
namespace {

std::string at(const lift::Kernel& kernel, ir::Value value, const std::string& cause) {
  const std::string& line = kernel.sourceLines[kernel.function[value].origin];
  return line.empty() ? cause : line + ": " + cause;
}

std::string causeOf(ir::Op bottleneck) {
  switch (bottleneck) {
    case ir::Op::Loop: return "neighbouring threads leave this loop at different times";
    case ir::Op::Store: return "neighbouring threads store to elements that lie apart";
    case ir::Op::Atomic: return "atomics are done one at a time";
    default: return "neighbouring threads read elements that lie apart";
  }
}

}  // namespace

SlowPaths::SlowPaths(const lift::Kernel& kernel, const Candidates& candidates, const lift::Kernel& withAtomics,
                     const Atomics& atomics)
    : alone_("ran thread by thread, since it gains nothing by vectors") {
  if (const ir::Value bottleneck = candidates.bottleneck; bottleneck != ir::noValue) {
    const ir::Op op = kernel.function[bottleneck].op;
    alone_ = at(kernel, bottleneck, "ran thread by thread, since " + causeOf(op));
    // Vectors still gain in an uneven loop, and the runtime's own shaders have no line that a user could change.
    if (op != ir::Op::Loop && !kernel.sourceLines[kernel.function[bottleneck].origin].empty())
      ganged_ = at(kernel, bottleneck, "vectors gain little, since " + causeOf(op));
  }
  if (atomics.isEmpty()) return;
  locks_ = at(withAtomics, atomics.firstLocked(),
              atomics.onlyAccumulate()
                  ? "atomics take locks, since they are few beside the scatter's size"
                  : "atomics take locks, since the kernel uses their results or the scatter's elements");
}

std::string_view SlowPaths::of(Layout layout) const {
  if (layout.isQuick) return "ran untuned code, since the kernel is large and has had little to do";
  return layout.gangs == Gangs::None ? alone_ : ganged_;
}

}  // namespace brcc::cpu
