#pragma once

#include "compiler/sema/tree.h"

namespace brcc::sema {

/// Whether it is plain from the source that each thread writes only the element of that scatter at its own position.
bool storesAtOwnPosition(const Function& kernel, std::string_view scatter);

}  // namespace brcc::sema
