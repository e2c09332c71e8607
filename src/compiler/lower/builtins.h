// The intrinsics that compute on numbers.
#pragma once

#include <functional>
#include <span>

#include "compiler/lower/vector_builder.h"
#include "compiler/sema/tree.h"

namespace brcc::lower {

/// Applies a routine of the math library, such as `exp_double`, to each lane of the arguments.
using RoutineCaller = std::function<Values(std::string_view routine, std::span<const Values> arguments)>;

Values lowerBuiltin(VectorBuilder& builder, const sema::Expr& call, std::span<const Values> arguments,
                    const RoutineCaller& callRoutine);

}  // namespace brcc::lower
