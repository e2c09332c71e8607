#include "runtime/brook/calls/shader_edit.h"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/lift/shader_builder.h"

namespace brcc::runtime {

using ir::Op;
using ir::Value;

/// The steps come first, and then a copy of the shader that uses their results.
lift::Shader ShaderEdit::applyTo(const brook::PassData& pass) const {
  lift::ShaderBuilder builder;
  ir::Editor& e = builder.editor();
  const auto constantBuffer = static_cast<std::uint32_t>(pass.constantArrays.size());
  std::optional<std::array<Value, 2>> pixel, factor;
  std::map<int, lift::Coordinates> texels;  // By argument.
  std::map<int, Value> targets;
  std::vector<Value> terms;

  const auto carry = [&](int input, const lift::Coordinates& texel, Value index) {
    const ir::BlockId outer = e.appendTo(e.addNested(Op::If, e.op(Op::INe, index, e.i32(~0U))));
    for (std::uint32_t uav = 0; uav < pass.outputs.size(); ++uav) {
      const auto resource = std::ranges::find_if(pass.inputs, [&](const FieldBinding& binding) {
        return binding.argument == input && binding.field == pass.outputs[uav].field;
      });
      std::array<Value, 4> words{};
      for (unsigned lane = 0; lane < 4; ++lane)
        words[lane] = e.access(Op::Sample, resource - pass.inputs.begin(), lane, texel[0], texel[1]);
      for (unsigned lane = 0; lane < 4; ++lane) builder.storeElement(uav, index, lane, words[lane]);
    }
    e.appendTo(outer);
  };
  for (const Step& step : steps_) {
    const auto of = [&](Term term) { return terms[static_cast<std::size_t>(term)]; };
    const auto argument = static_cast<int>(step.number);
    Value term = ir::noValue;
    switch (step.kind) {
      case Kind::Pixel: term = e.access(Op::Pixel, 0, step.number); break;
      case Kind::Literal: term = e.i32(step.number); break;
      case Kind::Constant:
        term = builder.read({lift::Parameter::Kind::ConstantWord, constantBuffer,
                             4 * static_cast<std::uint32_t>(pass.constants.size() + step.number)});
        break;
      case Kind::Compute:
        term = e.op(static_cast<Op>(step.number), of(step.a), of(step.b));
        if (e.typeOf(term) == ir::Type::Bool) term = e.op(Op::Mask, term);
        break;
      case Kind::SetPixel: pixel = {of(step.a), of(step.b)}; break;
      case Kind::ReadAt: texels[argument] = builder.coordinatesOf(of(step.a), of(step.b)); break;
      case Kind::ReadAtPixel: texels[argument] = builder.pixel(); break;
      case Kind::WriteAt: targets[argument] = of(step.a); break;
      case Kind::FixFactor: factor = {of(step.a), of(step.b)}; break;
      case Kind::Carry: carry(argument, builder.coordinatesOf(of(step.a), of(step.b)), of(step.c)); break;
    }
    terms.push_back(term);
  }

  const lift::Shader& shader = pass.shader->module().lifted();
  const auto isFactor = [&](const lift::Parameter& word) {
    return word.isInConstants() && word.number == constantBuffer && word.index / 4 < pass.constants.size() &&
           pass.constants[word.index / 4].usage == brook::CONST_REDUCTIONFACTOR;
  };
  builder.inlineCopy(shader, [&](const ir::Inst& inst) -> std::optional<Value> {
    if (inst.op == Op::Pixel && pixel) return (*pixel)[inst.lane];
    if (inst.op == Op::Parameter && factor && isFactor(shader.parameters[inst.imm])) {
      const unsigned lane = shader.parameters[inst.imm].index % 4;
      return lane < factor->size() ? (*factor)[lane] : e.i32(1);
    }
    if (inst.op == Op::Sample && inst.imm < pass.inputs.size() && texels.contains(pass.inputs[inst.imm].argument)) {
      const lift::Coordinates& texel = texels.at(pass.inputs[inst.imm].argument);
      return e.access(Op::Sample, inst.imm, inst.lane, texel[0], texel[1]);
    }
    if (inst.op == Op::StoreOutput && inst.imm < pass.outputs.size() &&
        targets.contains(pass.outputs[inst.imm].argument)) {
      builder.storeElement(pass.uavs.size() + inst.imm, targets.at(pass.outputs[inst.imm].argument), inst.lane,
                           inst.args[0]);
      return ir::noValue;
    }
    return std::nullopt;
  });
  return std::move(builder).finish();
}

ShaderEdit::Term ShaderEdit::add(const Step& step) {
  constexpr std::size_t usualSteps = 32;
  if (steps_.empty()) steps_.reserve(usualSteps);
  steps_.push_back(step);
  return static_cast<Term>(steps_.size() - 1);
}

ShaderEdit::Term ShaderEdit::constant(std::uint32_t value) {
  constants_.push_back(value);
  return add({Kind::Constant, static_cast<std::uint32_t>(constants_.size() - 1)});
}

void ShaderEdit::change(const Step& step) {
  add(step);
  changesShader_ = true;
}

bool ShaderEdit::carries() const { return std::ranges::count(steps_, Kind::Carry, &Step::kind) != 0; }

bool ShaderEdit::redirectsOutput(int argument) const {
  return std::ranges::any_of(
      steps_, [&](const Step& step) { return step.kind == Kind::WriteAt && std::cmp_equal(step.number, argument); });
}

Shader& ShaderEdit::shaderFor(const brook::PassData& pass) const {
  if (!changesShader_) return *pass.shader;
  static_assert(std::has_unique_object_representations_v<Step>);
  const std::string_view key(reinterpret_cast<const char*>(steps_.data()), steps_.size() * sizeof(Step));
  return pass.shader->variant(key, [&] { return lift::Module(applyTo(pass)); });
}

}  // namespace brcc::runtime
