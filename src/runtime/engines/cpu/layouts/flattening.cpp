#include "runtime/engines/cpu/layouts/flattening.h"

#include "core/opt/passes.h"
#include "runtime/lift/analyses/shapes.h"

namespace brcc::cpu {

void flattenDivergentBranches(lift::Kernel& kernel, const Target& target) {
  constexpr unsigned mostOperations = 16;
  // A kernel with loops may run thread by thread, and then a branch does skip work.
  if (!kernel.has(ir::Op::If) || kernel.has(ir::Op::Loop)) return;
  ir::Function& f = kernel.function;
  for (;; lift::optimize(f)) {
    const lift::Shapes shapes = lift::findShapes(kernel, lift::Axis::Columns, target.lanes);
    const auto isDivergent = [&](const ir::Inst& branch) { return !shapes[branch.args[0]].isUniform(); };
    // One that is clamped could be a gather for the very threads that the branch keeps from it.
    const auto isPlainVector = [&](const ir::Inst& load) {
      if (load.op != ir::Op::Fetch || f.bitsOf(load.args[1]) != 1) return false;
      const lift::Shape index = shapes[load.args[0]];
      return index.isCertain && (index.stride == 0 || index.stride == 1);
    };
    if (!opt::flattenBranchesBy(f, {mostOperations, isDivergent, isPlainVector})) return;
  }
}

}  // namespace brcc::cpu
