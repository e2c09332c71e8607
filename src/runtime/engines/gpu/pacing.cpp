#include "runtime/engines/gpu/pacing.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brcc::gpu {

Pacing::Magnitude::Magnitude(std::uint32_t word)
    : asInteger(std::abs(static_cast<double>(std::bit_cast<std::int32_t>(word)))),
      asFloat(std::fmax(std::abs(std::bit_cast<float>(word)), 0)) {}

std::size_t Pacing::nextSlice(std::size_t groups, Seconds time, std::size_t fillingGroups) {
  // The threads so far may have been the cheap ones.
  constexpr double mostGrowth = 4;
  const double growth = time * mostGrowth < sliceTime ? mostGrowth : sliceTime / time;
  return std::max(static_cast<std::size_t>(static_cast<double>(groups) * growth), fillingGroups);
}

bool Pacing::isBrief(std::size_t groups, std::span<const std::uint32_t> words) const {
  const auto isCovered = [](std::uint32_t word, const Magnitude& timed) {
    const Magnitude given(word);
    return given.asInteger <= 2 * timed.asInteger && given.asFloat <= 2 * timed.asFloat;
  };
  const std::scoped_lock lock(mutex_);
  return std::ranges::equal(words, largestTimed_, isCovered) && perGroup_ * groups <= sliceTime;
}

void Pacing::record(std::size_t groups, std::span<const std::uint32_t> words, Seconds time) {
  const std::scoped_lock lock(mutex_);
  // After a long launch, a brief one with smaller arguments must not vouch for the larger.
  if (perGroup_ * groups > sliceTime) largestTimed_.clear();
  perGroup_ = std::max(time / groups, largestTimed_.empty() ? Seconds() : perGroup_);
  largestTimed_.resize(words.size(), Magnitude(0));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Magnitude given(words[i]);
    largestTimed_[i].asInteger = std::max(largestTimed_[i].asInteger, given.asInteger);
    largestTimed_[i].asFloat = std::max(largestTimed_[i].asFloat, given.asFloat);
  }
}

}  // namespace brcc::gpu
