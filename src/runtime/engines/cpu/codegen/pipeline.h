// The passes of LLVM that kernels go through. The IR arrives optimised and vectorised, so few are needed.
#pragma once

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace brcc::cpu {

/// Puts the stack slots that are only loaded and stored in registers, but for `kept`.
void promoteSlots(llvm::Function& function, const llvm::Value* kept);

/// Removes dead and repeated instructions, and leaves the blocks as they are.
void simplifyBeforeSplitting(llvm::Function& function);

void optimize(llvm::Function& function);

}  // namespace brcc::cpu
