// Reads what the signature puts in a shader's constant buffer and resources.
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/lower/vector_builder.h"

namespace brcc::emit {

using lower::Values;
using signature::ParameterId;
using signature::Role;
using signature::Usage;

class Slots {
public:
  Slots(const Shader& shader, lower::VectorBuilder& builder) : shader_(shader), b_(builder) {}

  /// The first words of a constant.
  Values constant(Usage usage, ParameterId parameter, std::size_t words, unsigned leaf = 0);
  Values domainOffset(std::size_t rank) { return constant(Usage::DomainOffset, signature::noParameter, rank); }
  /// With each 0 replaced by what is left of the leading output.
  Values domainSize(std::size_t rank);

  /// That of the first leaf of an input or gather.
  std::uint32_t resourceOf(ParameterId parameter) const;
  /// The words of a whole element, leaf after leaf.
  Values readTexel(ParameterId parameter, const Values& texel);
  ir::Value readWord(std::uint32_t resource, unsigned word, const Values& texel);

private:
  const Shader& shader_;
  lower::VectorBuilder& b_;
};

}  // namespace brcc::emit
