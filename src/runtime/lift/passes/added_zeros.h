// Code for Radeons steps one lane of a vector of coordinates by adding zeros to the others.
#pragma once

#include "core/ir/ir.h"

namespace brcc::lift {

/// Replaces `x + 0` by `x` where nothing can tell them apart, which only the sign of a zero could. Returns whether it
/// replaced any.
bool removeAddedZeros(ir::Function& function);

}  // namespace brcc::lift
