// What a launch compiles into a lifted shader, beyond what its engine does. It is recorded anew for each launch, and
// the record is the key of the varied shader.
#pragma once

#include <memory_resource>

#include "runtime/brook/descriptor.h"

namespace brcc::runtime {

class Variation {
public:
  Variation(const brook::PassData& pass, std::pmr::memory_resource* memory) : pass_(pass), changes_(memory) {}

  /// A word of the pass's constants has this value.
  void fix(std::uint32_t slot, unsigned lane, std::uint32_t value) {
    changes_.push_back({Kind::Fix, slot, lane, value});
  }

  /// Position p along the axis reads element p * `inputSize` / `outputSize` of the argument. Gives the constant that
  /// the shader then expects in `slot`.
  device::ConstantSlot resize(int argument, unsigned axis, std::uint32_t inputSize, std::uint32_t outputSize,
                              std::uint32_t slot);

  /// The pass's own shader, if nothing is changed.
  Shader& shader() const;

private:
  enum class Kind : std::uint32_t { Fix, Divide, Scale };
  struct Change {
    Kind kind;
    std::uint32_t subject, lane;  ///< A slot and its word, or an argument and its axis.
    std::uint32_t number;         ///< The value, the divisor, or the slot of the ratio.
  };

  lift::Shader apply() const;

  const brook::PassData& pass_;
  std::pmr::vector<Change> changes_;
};

}  // namespace brcc::runtime
