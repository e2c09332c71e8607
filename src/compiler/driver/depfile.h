#pragma once

#include "compiler/syntax/preprocessor.h"

namespace brcc::driver {

/// A rule for Make or Ninja: the target depends on every file that was read.
std::string depfile(std::string_view target, const syntax::Preprocessed& source);

}  // namespace brcc::driver
