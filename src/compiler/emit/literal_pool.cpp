#include "compiler/emit/literal_pool.h"

#include <algorithm>

namespace brcc::emit {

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

il::Source LiteralPool::find(const std::array<std::uint32_t, 4>& words) {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : words) hash = (hash + word) * 0x9E3779B97F4A7C15;
  const auto count = static_cast<std::uint32_t>(literals_.size());
  std::uint32_t& number = homes_.try_emplace(hash, count - 1).first->second;
  il::Source source;
  if (count == 0 || !fit(number, words, source.swizzle)) {
    number = count;
    literals_.push_back({number});
    sizes_.push_back(0);
    fit(number, words, source.swizzle);
  }
  source.reg = il::Register::of(il::File::Literal, number);
  return source;
}

}  // namespace brcc::emit
