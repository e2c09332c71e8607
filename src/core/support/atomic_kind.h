// What an atomic makes of a word in memory.
#pragma once

#include <cstdint>

namespace brcc {

enum class AtomicKind : std::uint8_t { Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange, CompareExchange, FAdd };

}  // namespace brcc
