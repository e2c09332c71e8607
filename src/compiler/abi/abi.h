// Decides which argument sits in which slot. docs/bindings.md describes the result for people.
#pragma once

#include "compiler/sema/tree.h"
#include "core/signature/signature.h"

namespace brcc::abi {

enum class Arrays : std::uint8_t { AsDeclared, AsGathers };

signature::KernelSignature signatureOf(const sema::Function& kernel, Arrays arrays);

/// The lines that open a shader's text.
std::vector<std::string> describe(const signature::KernelSignature& kernel, const signature::Technique& technique,
                                  std::size_t pass);

/// One line of such a description.
std::string rowOf(std::string_view slot, std::string_view meaning);

}  // namespace brcc::abi
