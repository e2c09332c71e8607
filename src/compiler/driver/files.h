// The disk.
#pragma once

#include "compiler/driver/compile.h"

namespace brcc::driver {

syntax::FileContents readInput(const std::string& path);

/// Nothing for a file that does not exist, or that brcc wrote: a .br file may include its own header. As on
/// Windows, a name in another letter case will do.
std::optional<syntax::FileContents> readInclude(const std::string& path);

/// Writes every file whole, or none. Refuses to replace one that the compilation read, or that a person wrote.
void writeOutputs(const Compilation& compilation, const Options& options);

}  // namespace brcc::driver
