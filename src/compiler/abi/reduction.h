// What the laws that a reduction keeps mean for its signature.
#pragma once

#include <span>

#include "core/signature/signature.h"

namespace brcc::abi {

/// Drops the passes that would take the elements otherwise.
void setOrder(signature::KernelSignature& kernel, signature::Order order);

/// From the words of an element, if there are any.
void setIdentity(signature::KernelSignature& reduction, std::span<const std::uint32_t> words);

}  // namespace brcc::abi
