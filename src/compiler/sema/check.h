// The type checker.
#pragma once

#include "compiler/sema/tree.h"
#include "compiler/syntax/outline.h"
#include "core/support/dialect.h"
#include "core/support/target.h"

namespace brcc::sema {

struct Options {
  bool isLenient = false;         ///< `-a`: unsuffixed literals are doubles.
  bool hasConstantArrays = true;  ///< Off with `-c`.
  std::optional<Target> target;   ///< Without one, a kernel gets R7xx's forms where they will do.
  bool zeroWins = false;          ///< 0 times infinity or NaN is 0.
  bool fastMath = false;
  Dialect dialect = Dialect::BrookPlus;
};

/// Checks every kernel and all that they use. `hostItems` are checked too, but quietly: they may not be Brook+ at all.
/// The module is sound only if no error was reported.
Module check(syntax::Outline& outline, std::span<const syntax::Item* const> hostItems, const Options& options,
             Diagnostics& diagnostics);

}  // namespace brcc::sema
