// From a checked kernel to AMD IL, by way of the IR.
#pragma once

#include "compiler/abi/layout.h"
#include "core/il/program.h"
#include "core/ir/ir.h"
#include "core/support/diagnostics.h"

namespace brcc::lower {
class MathLibrary;
}

namespace brcc::emit {

/// One shader of a kernel.
struct Shader {
  const abi::Layout& layout;
  const abi::Technique& technique;
  std::size_t passIndex;

  const sema::Function& kernel() const { return *layout.kernel; }
  const abi::Pass& pass() const { return layout.passes[passIndex]; }
};

/// The whole shader: finding the thread's position, reading the inputs, the kernel, and storing the results.
ir::Function buildShader(const Shader& shader, lower::MathLibrary& library, Diagnostics& diagnostics);

/// Without `optimizes`, every value and variable gets a place of its own, and no modifier is folded.
il::Program emitIl(const Shader& shader, const ir::Function& function, bool optimizes, const SourceManager& sources,
                   Diagnostics& diagnostics);

}  // namespace brcc::emit
