// Rearranges bytes between arrays by a pattern that repeats, with the processor's vector permutations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace brcc::runtime {

class ByteShuffle {
public:
  /// A byte in the first block of an array.
  struct Place {
    std::size_t array, offset;
    bool operator==(const Place&) const = default;
  };

  /// Targets that start at a multiple of this are the quickest.
  static constexpr std::size_t lineBytes = 64;

  /// 0 if the processor cannot shuffle.
  static std::size_t vectorBytes();

  /// The size of a block in each array is a multiple of `vectorBytes`.
  explicit ByteShuffle(std::vector<std::size_t> blockBytes) : blockBytes_(std::move(blockBytes)) {}

  /// An array that is written at all needs this for each of its bytes.
  void move(const Place& from, const Place& to);
  /// Says how many of the blocks it has done, which may be a few less.
  std::size_t run(std::span<std::byte* const> arrays, std::size_t blocks) const;

private:
  class Runner;

  /// The bytes that a vector takes from one other. The rest have their highest bit set.
  struct Pick {
    alignas(lineBytes) std::array<std::uint8_t, lineBytes> bytes;
    Place source;
  };
  struct Target {
    Place place;
    std::vector<Pick> picks;
  };

  std::vector<std::size_t> blockBytes_;
  std::vector<Target> targets_;
};

}  // namespace brcc::runtime
