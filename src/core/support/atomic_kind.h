// What an atomic makes of a word in memory.
#pragma once

#include <cstdint>
#include <optional>

namespace brcc {

enum class AtomicKind : std::uint8_t { Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange, CompareExchange, FAdd };

/// The operand that changes no word, if there is one.
constexpr std::optional<std::uint32_t> identityOf(AtomicKind kind) {
  if (kind == AtomicKind::Exchange || kind == AtomicKind::CompareExchange) return std::nullopt;
  if (kind == AtomicKind::And || kind == AtomicKind::UMin) return ~0U;
  if (kind == AtomicKind::SMin) return 0x7FFFFFFF;
  // The least int, and -0.
  return kind == AtomicKind::SMax || kind == AtomicKind::FAdd ? 0x80000000 : 0;
}

}  // namespace brcc
