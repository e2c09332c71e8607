// The constants of <math.h>, <float.h>, <limits.h> and <stdint.h>. We never read those headers, so kernels
// get these where the program has no such name of its own.
#pragma once

#include "compiler/sema/type.h"

namespace brcc::sema {

struct LibraryConstant {
  std::string_view name;
  Scalar type;
  long double value;
};

const LibraryConstant* findLibraryConstant(std::string_view name);

/// Whether a stub's own includes declare a function of this name, which a definition of the program's may clash with.
bool isLibraryFunction(std::string_view name);
/// Likewise of anything that they may declare.
bool isLibraryName(std::string_view name);

}  // namespace brcc::sema
