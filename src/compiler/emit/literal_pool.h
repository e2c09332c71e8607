// Packs a shader's constants into literal registers.
#pragma once

#include <span>
#include <unordered_map>

#include "core/il/program.h"

namespace brcc::emit {

class LiteralPool {
public:
  explicit LiteralPool(std::vector<il::Literal>& literals) : literals_(literals) {}

  /// A source whose lanes are these four words.
  il::Source find(const std::array<std::uint32_t, 4>& words);

private:
  bool fit(std::uint32_t number, const std::array<std::uint32_t, 4>& words, il::Swizzle& swizzle);

  std::vector<il::Literal>& literals_;
  std::vector<std::uint8_t> sizes_;
  std::unordered_map<std::uint64_t, std::uint32_t> homes_;  ///< By a hash of the words.
};

}  // namespace brcc::emit
