// From a checked kernel to AMD IL, by way of the IR.
//
// A shader's form has two axes. Its stage (stage.h) finds the thread's position and feeds the kernel; its addressing
// (addressing.h) says where the element at a position is kept.
#pragma once

#include "compiler/sema/tree.h"
#include "core/il/program.h"
#include "core/ir/ir.h"
#include "core/signature/signature.h"
#include "core/support/diagnostics.h"

namespace brcc::lower {
class MathLibrary;
}

namespace brcc::emit {

/// One shader of a kernel.
struct Shader {
  const sema::Function& kernel;
  const signature::KernelSignature& signature;
  const signature::Technique& technique;
  std::size_t passIndex;

  const signature::Pass& pass() const { return technique.passes[passIndex]; }
  const signature::Parameter& parameter(signature::ParameterId id) const { return signature.parameters[id]; }
  /// The buffer of the technique's constants follows those of the arrays.
  std::uint32_t constantBuffer() const { return static_cast<std::uint32_t>(signature.constantArrays.size()); }
};

/// The whole shader: finding the thread's position, reading the inputs, the kernel, and storing the results.
ir::Function buildShader(const Shader& shader, lower::MathLibrary& library, Diagnostics& diagnostics);

/// Finds the `parts` and the `accumulation` of a technique's UAVs, by a trial. One that is tiled in order to
/// accumulate loses its passes if it cannot.
void surveyUavs(const sema::Function& kernel, signature::KernelSignature& signature, signature::Technique& technique,
                lower::MathLibrary& library, Diagnostics& diagnostics);

/// Without `optimizes`, every value and variable gets a place of its own, and no modifier is folded.
il::Program emitIl(const Shader& shader, const ir::Function& function, bool optimizes, const SourceManager& sources,
                   Diagnostics& diagnostics);

}  // namespace brcc::emit
