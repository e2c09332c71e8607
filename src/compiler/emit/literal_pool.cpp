#include "compiler/emit/literal_pool.h"

#include <algorithm>

namespace brcc::emit {
namespace {

constexpr std::uint32_t halfRange = 1 << 16;
/// From here on literals hold 0 to `halfRange`, in order.
constexpr std::uint32_t firstSmall = il::radeon::literals - (halfRange / 4 + 1);

}  // namespace

/// Finds the words in the literal, adding those that it lacks if it has room for them all.
bool LiteralPool::fit(std::uint32_t number, const std::array<std::uint32_t, 4>& words, il::Swizzle& swizzle) {
  std::array<std::uint32_t, 4> held = literals_[number].value;
  unsigned size = sizes_[number];
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto lane = std::find(held.begin(), held.begin() + size, words[i]) - held.begin();
    if (lane == 4) return false;
    if (lane == size) held[size++] = words[i];
    swizzle[i] = static_cast<il::Lane>(lane);
  }
  literals_[number].value = held;
  sizes_[number] = size;
  return true;
}

std::optional<il::Source> LiteralPool::find(const std::array<std::uint32_t, 4>& words) {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : words) hash = (hash + word) * 0x9E3779B97F4A7C15;
  const auto count = static_cast<std::uint32_t>(sizes_.size());
  std::uint32_t& number = homes_.try_emplace(hash, count - 1).first->second;
  il::Source source;
  if (count == 0 || !fit(number, words, source.swizzle)) {
    if (count == firstSmall) return std::nullopt;
    number = count;
    literals_.push_back({number});
    sizes_.push_back(0);
    fit(number, words, source.swizzle);
  }
  source.reg = il::Register::of(il::File::Literal, number);
  return source;
}

il::Source LiteralPool::small(std::uint32_t number) {
  const std::uint32_t literal = firstSmall + number / 4, first = number / 4 * 4;
  if (declaredSmall_.insert(literal).second) literals_.push_back({literal, {first, first + 1, first + 2, first + 3}});
  return {il::Register::of(il::File::Literal, literal), il::replicate(static_cast<il::Lane>(number % 4))};
}

std::array<il::Source, 3> LiteralPool::halvesOf(std::uint32_t word) {
  return {small(word / halfRange), small(halfRange), small(word % halfRange)};
}

}  // namespace brcc::emit
