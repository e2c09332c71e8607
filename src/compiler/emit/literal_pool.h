// Packs a shader's constants into literal registers.
//
// A shader has at most 65,536 literals. The last quarter of them is kept for the 16-bit numbers, from two of which the
// shader can compute any constant that came too late for the others.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/il/program.h"

namespace brcc::emit {

class LiteralPool {
public:
  explicit LiteralPool(std::vector<il::Literal>& literals) : literals_(literals) {}

  /// A source whose lanes are these four words, unless there is no room for them.
  std::optional<il::Source> find(const std::array<std::uint32_t, 4>& words);
  /// The sources of a `umad` that gives the word in every lane.
  std::array<il::Source, 3> halvesOf(std::uint32_t word);

private:
  il::Source small(std::uint32_t number);
  bool fit(std::uint32_t number, const std::array<std::uint32_t, 4>& words, il::Swizzle& swizzle);

  std::vector<il::Literal>& literals_;
  std::vector<std::uint8_t> sizes_;
  std::unordered_map<std::uint64_t, std::uint32_t> homes_;  ///< By a hash of the words.
  std::unordered_set<std::uint32_t> declaredSmall_;
};

}  // namespace brcc::emit
