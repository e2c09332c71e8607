#include "runtime/brook/calls/variation.h"

#include "core/ir/editor.h"

namespace brcc::runtime {

using ir::Op;
using ir::Value;

device::ConstantSlot Variation::resize(int argument, unsigned axis, std::uint32_t inputSize, std::uint32_t outputSize,
                                       std::uint32_t slot) {
  // Engines move whole vectors for a short ratio that they know. Longer ones are not worth a shader each.
  constexpr std::uint32_t longestLiteral = 4;
  const bool divides = outputSize % inputSize == 0 && outputSize / inputSize <= longestLiteral;
  changes_.push_back({divides ? Kind::Divide : Kind::Scale, static_cast<std::uint32_t>(argument), axis,
                      divides ? outputSize / inputSize : slot});
  // The ratio has 64 bits after the point, rounded up, which is exact for any position in a stream.
  const std::uint64_t rest = std::uint64_t{inputSize % outputSize} << 32;
  return {inputSize / outputSize, static_cast<std::uint32_t>(rest / outputSize),
          static_cast<std::uint32_t>((rest % outputSize << 32) / outputSize + 1)};
}

lift::Shader Variation::apply() const {
  lift::Shader shader = pass_.shader->module().lifted();
  ir::Editor e(shader.function);
  const auto constant = [&](std::uint32_t slot, unsigned lane) {
    return lift::Parameter{lift::Parameter::Kind::ConstantWord, static_cast<std::uint32_t>(pass_.constantArrays.size()),
                           4 * slot + lane};
  };
  const auto scaled = [&](Value position, std::uint32_t slot) {
    const Value whole = shader.read(e, constant(slot, 0)), high = shader.read(e, constant(slot, 1)),
                low = shader.read(e, constant(slot, 2));
    const Value fraction = e.op(Op::IMul, position, high);
    const Value fractions = e.op(Op::IAdd, fraction, e.op(Op::UMulHigh, position, low));
    const Value carry = e.op(Op::Mask, e.op(Op::ULt, fractions, fraction));
    const Value extra = e.op(Op::ISub, e.op(Op::UMulHigh, position, high), carry);
    return e.op(Op::IAdd, extra, e.op(Op::IMul, position, whole));
  };
  e.rewrite([&](ir::Inst inst) -> std::optional<Value> {
    for (const auto& [kind, subject, lane, number] : changes_) {
      if (kind == Kind::Fix && inst.op == Op::Parameter && shader.parameters[inst.imm] == constant(subject, lane))
        return e.i32(number);
      if (kind == Kind::Fix || inst.op != Op::Read || std::cmp_not_equal(pass_.inputs[inst.imm].argument, subject))
        continue;
      inst.args[lane] =
          kind == Kind::Divide ? e.op(Op::UDiv, inst.args[lane], e.i32(number)) : scaled(inst.args[lane], number);
    }
    return inst.op == Op::Read ? std::optional(e.add(inst)) : std::nullopt;
  });
  lift::optimizeShader(shader);
  return shader;
}

Shader& Variation::shader() const {
  if (changes_.empty()) return *pass_.shader;
  static_assert(std::has_unique_object_representations_v<Change>);
  const std::string_view key(reinterpret_cast<const char*>(changes_.data()), changes_.size() * sizeof(Change));
  return pass_.shader->variant(key, [&] { return lift::Module(apply()); });
}

}  // namespace brcc::runtime
