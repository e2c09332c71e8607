#include "runtime/brook/streams/interleaving.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace brcc::runtime {
namespace {

/// The structs that are moved at a time stay in the nearest cache while each field takes its turn.
constexpr std::size_t tileBytes = 4096;

void copyStrided(const std::byte* source, std::size_t sourceStride, std::byte* target, std::size_t targetStride,
                 std::size_t count, std::size_t bytes) {
  const auto copyAll = [&](auto size) {
    for (std::size_t i = 0; i < count; ++i) std::memcpy(target + i * targetStride, source + i * sourceStride, size);
  };
  // With a size that the compiler knows, each copy is a move or two.
  const auto copiesAs = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
    return ((bytes == Sizes && (copyAll(std::integral_constant<std::size_t, Sizes>()), true)) || ...);
  };
  if (!copiesAs(std::index_sequence<1, 2, 3, 4, 6, 8, 12, 16>())) copyAll(bytes);
}

}  // namespace

Interleaving::Interleaving(const ElementType& type, Direction direction, std::size_t count)
    : type_(type), direction_(direction) {
  const std::size_t vectorBytes = ByteShuffle::vectorBytes();
  if (vectorBytes == 0) return;
  std::size_t commonBytes = vectorBytes;
  for (std::size_t array = 0; array <= type.fields.size(); ++array)
    commonBytes = std::gcd(commonBytes, elementBytes(array));
  blockLength_ = vectorBytes / commonBytes;
  // To plan a block takes about as long as to move this many without a plan.
  const std::size_t blocksWorthPlanning = 64 + 4 * type.hostSize;
  if (count >= blocksWorthPlanning * blockLength_) planShuffle();
}

std::size_t Interleaving::elementBytes(std::size_t array) const {
  return array == 0 ? type_.hostSize : type_.fields[array - 1].format.bytes();
}

void Interleaving::planShuffle() {
  std::vector<std::size_t> blockBytes(type_.fields.size() + 1);
  for (std::size_t array = 0; array < blockBytes.size(); ++array)
    blockBytes[array] = blockLength_ * elementBytes(array);
  ByteShuffle& shuffle = shuffle_.emplace(std::move(blockBytes));

  for (std::size_t byte = 0; byte < type_.hostSize; ++byte) {
    const auto holdsByte = [&](const Field& field) { return byte - field.hostOffset < field.format.bytes(); };
    const auto field = std::ranges::find_if(type_.fields, holdsByte);
    const std::size_t array = field - type_.fields.begin() + 1;
    for (std::size_t element = 0; element < blockLength_; ++element) {
      const ByteShuffle::Place joined{0, element * type_.hostSize + byte};
      if (field == type_.fields.end()) {
        if (direction_ == Direction::Join) shuffle.move(joined, joined);
        continue;
      }
      const ByteShuffle::Place apart{array, element * field->format.bytes() + byte - field->hostOffset};
      direction_ == Direction::Split ? shuffle.move(joined, apart) : shuffle.move(apart, joined);
    }
  }
}

void Interleaving::copyEach(std::span<std::byte* const> arrays, std::size_t begin, std::size_t end) const {
  const std::size_t size = type_.hostSize, tile = tileBytes / size + 1;
  for (; begin < end; begin += tile) {
    for (std::size_t array = 1; array < arrays.size(); ++array) {
      const std::size_t bytes = elementBytes(array), length = std::min(tile, end - begin);
      std::byte* joined = arrays[0] + begin * size + type_.fields[array - 1].hostOffset;
      std::byte* apart = arrays[array] + begin * bytes;
      direction_ == Direction::Split ? copyStrided(joined, size, apart, bytes, length, bytes)
                                     : copyStrided(apart, bytes, joined, size, length, bytes);
    }
  }
}

void Interleaving::run(std::span<std::byte* const> arrays, std::size_t count) const {
  constexpr std::size_t leastBlocks = 8;
  if (!shuffle_ || count < leastBlocks * blockLength_) return copyEach(arrays, 0, count);

  // The shuffle starts where the first target has a whole line, if it ever does.
  const std::size_t target = direction_ == Direction::Split ? 1 : 0;
  const auto address = reinterpret_cast<std::uintptr_t>(arrays[target]);
  std::size_t first = 0;
  while (first < blockLength_ && (address + first * elementBytes(target)) % ByteShuffle::lineBytes != 0) ++first;
  std::vector<std::byte*> starts(arrays.size());
  for (std::size_t array = 0; array < arrays.size(); ++array)
    starts[array] = arrays[array] + first * elementBytes(array);
  copyEach(arrays, 0, first);
  copyEach(arrays, first + shuffle_->run(starts, (count - first) / blockLength_) * blockLength_, count);
}

}  // namespace brcc::runtime
