// A compute shader: thread t is element t of the domain, x fastest, unless its groups are boxes. They share memory, and
// it only scatters.
#include <algorithm>

#include "compiler/emit/stage.h"

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;

class ComputeShader {
public:
  explicit ComputeShader(Invocation& invocation)
      : invocation_(invocation), shader_(invocation.shader()), slots_(invocation.slots()), b_(invocation.builder()) {}

  void build() {
    const Value isInside = shader_.signature.hasBoxGroups() ? locateThreadInBox() : locateThread();
    const bool worksAsGroup = shader_.kernel.groupUse != nullptr || !shader_.kernel.shared.variables.empty();
    if (worksAsGroup) {
      runWholeGroup(isInside);
    } else {
      runInsideDomain(isInside);
    }
  }

private:
  /// Says whether the thread is in the domain, and not one of those that fill the last group.
  Value locateThread() {
    const std::uint32_t declaredRank = shader_.parameter(shader_.signature.leadingOutput).rank();
    // A scatter of rank 1 may have a domain of rank 2, and an input declares no rank.
    const unsigned highestRank = invocation_.addressing().highestRank();
    const unsigned rank = declaredRank == 0 ? highestRank : std::clamp(declaredRank, 2U, highestRank);
    const Values size = slots_.domainSize(rank);

    // The outermost dimension in use does not wrap, so that a kernel's own test of `instance()` stops surplus threads.
    Values divisors = size;
    Value threads = size.back();
    for (std::size_t i = rank - 1; i-- > 0;) {
      const Value isOutermost = b_.op(Op::IEq, threads, b_.i32(1));
      divisors[i] = b_.op(Op::Select, isOutermost, b_.i32(largestIndex), size[i]);
      threads = b_.op(Op::IMul, size[i], threads);
    }

    const Value thread = b_.op(Op::Thread);
    const Values relative = decode(b_, thread, divisors);
    const Values position = b_.map(Op::IAdd, relative, slots_.domainOffset(rank));
    const Value isInside = b_.op(Op::ULt, thread, threads);
    invocation_.start(position);
    return isInside;
  }

  Value locateThreadInBox() {
    const auto [width, height, depth] = shader_.signature.groupShape;
    const Values box{b_.i32(width), b_.i32(height), b_.i32(depth), b_.i32(1)}, size = slots_.domainSize(4);
    const Values boxes = b_.map(Op::IAdd, b_.map(Op::UDiv, b_.map(Op::ISub, size, {b_.i32(1)}), box), {b_.i32(1)});
    const Values corner = b_.map(Op::IMul, decode(b_, b_.op(Op::Group), boxes), box);
    const Values inBox = decode(b_, b_.op(Op::ThreadInGroup), box);
    const Values relative = b_.map(Op::IAdd, corner, {inBox[0], inBox[1], inBox[2], b_.i32(0)});
    invocation_.start(b_.map(Op::IAdd, relative, slots_.domainOffset(4)));
    return b_.reduce(Op::And, b_.map(Op::ULt, relative, size));
  }

  Values read(ParameterId input) {
    return slots_.readTexel(input, invocation_.addressing().texelNear(input, invocation_.position()));
  }

  void runInsideDomain(Value isInside) {
    b_.beginIf(isInside);
    for (const ParameterId input : invocation_.parametersOf(Role::Input)) invocation_.argument(input) = read(input);
    invocation_.runKernel();
    b_.endIf();
  }

  /// The threads beyond the domain must still reach the barriers. Their inputs are zero, and they store nothing.
  void runWholeGroup(Value isInside) {
    for (const ParameterId input : invocation_.parametersOf(Role::Input)) {
      const Values zeros(shader_.kernel.parameters[input]->type.wordCount(), b_.i32(0));
      const std::vector<ir::Variable> element = b_.declare(zeros);
      b_.beginIf(isInside);
      b_.setAll(element, read(input));
      b_.endIf();
      invocation_.argument(input) = b_.getAll(element);
    }
    invocation_.guardStores(isInside);
    invocation_.runKernel();
  }

  Invocation& invocation_;
  const Shader& shader_;
  Slots& slots_;
  lower::VectorBuilder& b_;
};

class ComputeStage final : public Stage {
public:
  void build(Invocation& invocation) const override { ComputeShader(invocation).build(); }

  void declare(const Shader& shader, il::Program& program) const override {
    program.stage = il::Stage::Compute;
    program.threadsPerGroup = shader.signature.groupSize;
    const sema::SharedMemory& shared = shader.kernel.shared;
    if (shared.isSliced) {
      program.ldsDwordsPerThread = shared.words;
    } else if (shared.words != 0) {
      program.sharedArrays.push_back({0, 4 * shared.words});
    }
  }
};

}  // namespace

const Stage& computeStage() {
  static constexpr ComputeStage stage{};
  return stage;
}

}  // namespace brcc::emit
