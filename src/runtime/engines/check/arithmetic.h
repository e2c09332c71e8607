// What IL instructions and modifiers compute, written from the IL guide. The optimiser shares none of it.
#pragma once

#include "core/il/program.h"
#include "runtime/engines/check/value.h"

namespace brcc::check {

/// The result of an instruction that depends on its sources alone.
Value compute(const il::Instruction& instruction, const Value& a, const Value& b, const Value& c);

/// What an atomic instruction leaves in a dword that held `old`.
Word computeAtomic(const il::Instruction& instruction, Word old, Word b, Word c);

bool holds(il::Relation relation, float a, float b);

/// Applies the modifiers of `source` to its swizzled value.
Value modify(Value value, const il::Source& source, il::Data data);

/// Applies the scale and saturation of `destination`.
Value modify(Value value, const il::Destination& destination);

}  // namespace brcc::check
