// There are two steps, so that memory is moved in long runs: each block of elements is transposed by itself, and its
// rows are then moved to their planes along the cycles of that permutation.
#include "runtime/engines/cpu/planes/transposition.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

namespace brcc::cpu {
namespace {

using Row = std::array<std::uint32_t, planeBlockWords>;

template <unsigned Lanes>
void transposeBlocks(Row* rows, std::size_t blocks, bool packs) {
  std::array<std::uint32_t, Lanes * planeBlockWords> packed;
  for (Row* block = rows; block != rows + blocks * Lanes; block += Lanes) {
    const auto forEachWord = [&](auto move) {
      for (std::size_t i = 0; i < planeBlockWords; ++i)
        for (unsigned lane = 0; lane < Lanes; ++lane) move(packed[i * Lanes + lane], block[lane][i]);
    };
    if (packs) {
      forEachWord([](std::uint32_t& inElement, std::uint32_t inRow) { inElement = inRow; });
      std::memcpy(block, packed.data(), sizeof packed);
    } else {
      std::memcpy(packed.data(), block, sizeof packed);
      forEachWord([](std::uint32_t inElement, std::uint32_t& inRow) { inRow = inElement; });
    }
  }
}

/// Takes the rows as the entries of a matrix of that width, and transposes it.
void permuteRows(Row* rows, std::size_t width, std::vector<bool>& isPlaced) {
  const std::size_t height = isPlaced.size() / width;
  const auto sourceOf = [&](std::size_t place) { return place % height * width + place / height; };
  for (std::size_t start = 0; start < isPlaced.size(); ++start) {
    if (isPlaced[start]) continue;
    const Row first = rows[start];
    for (std::size_t place = start; !isPlaced[place]; place = sourceOf(place)) {
      rows[place] = sourceOf(place) == start ? first : rows[sourceOf(place)];
      isPlaced[place] = true;
    }
  }
}

void transpose(std::byte* data, std::size_t elements, unsigned lanes, bool packs) {
  constexpr std::array byLanes{transposeBlocks<2>, transposeBlocks<3>, transposeBlocks<4>};
  const std::size_t blocks = planeBytesFor(elements) / sizeof(Row);
  auto* rows = reinterpret_cast<Row*>(data);
  std::vector<bool> isPlaced(blocks * lanes);
  if (packs) permuteRows(rows, blocks, isPlaced);
  byLanes[lanes - 2](rows, blocks, packs);
  if (!packs) permuteRows(rows, lanes, isPlaced);
}

}  // namespace

void makePlanes(std::byte* data, std::size_t elements, unsigned lanes) { transpose(data, elements, lanes, false); }
void packPlanes(std::byte* data, std::size_t elements, unsigned lanes) { transpose(data, elements, lanes, true); }

}  // namespace brcc::cpu
