// The passes of LLVM that kernels go through. The IR arrives optimised and vectorised, so few are needed.
#pragma once

namespace llvm {
class Function;
}

namespace brcc::cpu {

/// Removes dead and repeated instructions, and leaves the blocks as they are.
void simplifyBeforeSplitting(llvm::Function& function);

void optimize(llvm::Function& function);

}  // namespace brcc::cpu
