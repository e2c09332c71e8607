// The atomic addition of floats, as far as the languages share it.
#pragma once

#include <fmt/format.h>

namespace brcc::gpu {

/// NVIDIA's instruction flushes denormal operands and sums to 0. Beside an addend of at least 2^-100, a denormal is
/// less than half an ulp, and a sum that cancels is a multiple of 2^-124, so there that changes nothing.
inline constexpr std::string_view tinyAddend = "#define TINY as_float(0x0d800000u)\n";

/// A function for any device. An addition that changes nothing need not win the word.
inline std::string floatAdditionByExchanging(std::string_view name, std::string_view addressSpace,
                                             bool isDouble = false) {
  return fmt::format(R"({2} {0}(volatile {1}{2}* word, {2} addend) {{
  {2} expected, found = *word;
  do {{
    expected = found;
    const {2} sum = as_{2}(as_{3}(expected) + as_{3}(addend));
    if (sum != expected) found = {4}_cmpxchg(word, expected, sum);
  }} while (found != expected);
  return found;
}}
)",
                     name, addressSpace, isDouble ? "ulong" : "uint", isDouble ? "double" : "float",
                     isDouble ? "atom" : "atomic");
}

}  // namespace brcc::gpu
