// The generator of primitives.br, for both of its peers.
#pragma once

#include <cstdint>

namespace bench {

inline constexpr std::uint64_t splitmixSeed = 0x123456789ABCDEF, splitmixStep = 0x9E3779B97F4A7C15;

constexpr std::uint64_t mixed(std::uint64_t z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

constexpr std::uint64_t sumOfRounds(std::uint64_t state, int rounds) {
  std::uint64_t sum = 0;
  for (int i = 0; i < rounds; ++i) sum += mixed(state += splitmixStep);
  return sum;
}

}  // namespace bench
