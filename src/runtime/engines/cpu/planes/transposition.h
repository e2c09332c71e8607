// Turns packed vectors of words into a plane for each lane, and back, in place.
#pragma once

#include <cstddef>

namespace brcc::cpu {

/// A plane is an odd number of these, which are an odd number of cache lines. So the same element of each plane falls
/// in another set of the cache, also where the count is a power of two.
inline constexpr std::size_t planeBlockWords = 17UL * 16;
/// The bytes that four planes may need beyond the packed elements.
inline constexpr std::size_t transpositionSlack = 2 * planeBlockWords * 16;

/// From the start of one plane to the next.
inline std::size_t planeBytesFor(std::size_t elements) {
  return ((elements + planeBlockWords - 1) / planeBlockWords | 1) * planeBlockWords * 4;
}

/// If these throw, nothing has changed.
void makePlanes(std::byte* data, std::size_t elements, unsigned lanes);
void packPlanes(std::byte* data, std::size_t elements, unsigned lanes);

}  // namespace brcc::cpu
