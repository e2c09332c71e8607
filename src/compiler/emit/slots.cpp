#include "compiler/emit/slots.h"

#include <algorithm>

#include "core/support/assert.h"

namespace brcc::emit {

using ir::Op;

Values Slots::constant(Usage usage, ParameterId parameter, std::size_t words, unsigned leaf) {
  const std::optional<std::uint32_t> first = shader_.technique.slotOf(usage, parameter);
  BRCC_ASSERT(first.has_value() && "the signature has each constant that its shaders read");
  const ir::Value slot = b_.i32(*first + leaf);
  return b_.lanes(words, [&](unsigned i) { return b_.access(Op::LoadConstant, shader_.constantBuffer(), i, slot); });
}

Values Slots::domainSize(std::size_t rank) {
  const Values shape = constant(Usage::StreamShape, shader_.signature.leadingOutput, rank);
  const Values rest = b_.map(Op::ISub, shape, domainOffset(rank));
  const Values size = constant(Usage::DomainSize, signature::noParameter, rank);
  const Values isGiven = b_.map(Op::INe, size, {b_.i32(0)});
  return b_.map(Op::Select, isGiven, size, rest);
}

std::uint32_t Slots::resourceOf(ParameterId parameter) const {
  const std::vector<signature::Field>& inputs = shader_.signature.inputs;
  const auto found = std::ranges::find(inputs, parameter, &signature::Field::parameter);
  BRCC_ASSERT(found != inputs.end() && "the signature has each resource that its shaders read");
  return found - inputs.begin();
}

ir::Value Slots::readWord(std::uint32_t resource, unsigned word, const Values& texel) {
  if (!shader_.technique.isGeneral()) return b_.access(Op::Sample, resource, word, texel[0], texel[1]);
  ir::Operands position{};
  for (std::size_t i = 0; i < position.size(); ++i) position[i] = i < texel.size() ? texel[i] : b_.i32(0);
  return b_.read(resource, word, position);
}

Values Slots::readTexel(ParameterId parameter, const Values& texel) {
  Values words;
  std::uint32_t resource = resourceOf(parameter);
  for (const signature::Leaf& leaf : shader_.parameter(parameter).element.leaves) {
    words.append(b_.lanes(leaf.type.words(), [&](unsigned word) { return readWord(resource, word, texel); }));
    ++resource;
  }
  return words;
}

}  // namespace brcc::emit
