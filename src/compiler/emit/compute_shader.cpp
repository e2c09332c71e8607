// A compute shader: thread t is element t of the domain, x fastest. Its groups share memory, and it only scatters.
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
    const Value isInside = locateThread();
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
    // A scatter of rank 1 may have a domain of rank 2.
    const unsigned rank = std::clamp(declaredRank, 2U, invocation_.addressing().highestRank());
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
