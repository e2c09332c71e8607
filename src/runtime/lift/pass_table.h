// The names of the runtime's passes, and what happens after each: with `BRT_VERIFY=1` the IR is verified, and the
// observer of the code hears of it.
#pragma once

#include <algorithm>

#include "runtime/lift/shader.h"

namespace brcc::lift {

/// In the order in which they run. Each has a file in tests/files/runtime.
inline constexpr auto passTable = std::to_array<std::string_view>({
    // When a shader is loaded.
    "lift",
    "unroll-array-loops",
    "retype",
    "thread-exits",
    "fold-coordinates",
    "apply-ranges",
    // When it is specialised, on every engine.
    "lower-accesses",
    "insert-barriers",
    "predicate-barriers",
    "roll-up-fills",
    // As each engine chooses.
    "unroll-short-loops",
    "specialise-interior",
    "branch-on-interior",
    "tile",
    "split-groups",
    "hoist-invariant-exits",
    "add-unchecked-loops",
    "store-late",
    "widen-loads",
    "speculate-legacy-products",
    "extract-prelude",
});

/// A name that is not in the table does not compile.
struct Pass {
  consteval Pass(const char* text) : name(passTable.at(std::ranges::find(passTable, text) - passTable.begin())) {}

  std::string_view name;
};

/// Throws an internal error that names the step, if the IR is to be verified and is not valid.
void verifyAfter(std::string_view step, const ir::Function& function);

/// Every pass that may have changed the code ends with this.
void finishPass(const Code& code, Pass pass);

/// `opt::optimize`, verified.
void optimize(ir::Function& function);

}  // namespace brcc::lift
