#pragma once

#include "compiler/driver/options.h"

namespace brcc::driver {

/// Gives a new spelling to each `#include` by which the C++ compiler would find no file, or another than we did: one
/// that was written on Windows, or that names a file like one in the folder of the outputs.
void respellIncludes(std::span<syntax::Include> includes, const Options& options);

}  // namespace brcc::driver
