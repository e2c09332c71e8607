#include "runtime/brook/shader_edit.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "core/il/printer.h"
#include "runtime/device/shader.h"

namespace brcc::runtime {

using il::File;
using il::Opcode;
using il::Register;
using il::Source;

/// Writes the steps as a prologue, and redirects the shader's operands to their results.
class ShaderEdit::Rewriter {
public:
  Rewriter(const brook::PassData& pass, std::size_t constants)
      : pass_(pass), program_(device::readShader(pass.shader->text())) {
    for (il::Instruction& instruction : program_.instructions) {
      forEachRegister(instruction, [&](const Register& reg) {
        if (reg.file == File::Temp) nextTemp_ = std::max(nextTemp_, reg.number + 1);
        if (reg.indexFile == File::Temp) nextTemp_ = std::max(nextTemp_, reg.indexNumber + 1);
      });
      if (instruction.opcode == Opcode::Func) nextFunction_ = std::max(nextFunction_, instruction.number + 1);
    }
    for (const il::Literal& literal : program_.literals) nextLiteral_ = std::max(nextLiteral_, literal.number + 1);
    if (constants != 0) declareConstants(pass.constants.size() + constants);
  }

  std::string run(std::span<const Step> steps) && {
    for (const Step& step : steps) terms_.push_back(perform(step));
    for (il::Instruction& instruction : program_.instructions) redirect(instruction);
    // The old code may return anywhere, so it becomes a function.
    if (!epilogue_.empty()) {
      prologue_.push_back({.opcode = Opcode::Call, .number = nextFunction_});
      prologue_.insert(prologue_.end(), epilogue_.begin(), epilogue_.end());
      prologue_.push_back({.opcode = Opcode::Func, .number = nextFunction_});
    }
    program_.instructions.insert(program_.instructions.begin(), prologue_.begin(), prologue_.end());
    return il::print(program_);
  }

private:
  static void forEachRegister(il::Instruction& instruction, auto visit) {
    visit(instruction.destination.reg);
    for (Source& source : instruction.sources) visit(source.reg);
  }

  std::uint32_t constantBuffer() const { return pass_.constantArrays.size(); }
  Register slot(std::size_t number) const { return Register::element(File::Constant, constantBuffer(), number); }

  void declareConstants(std::uint32_t slots) {
    std::erase_if(program_.constantBuffers, [&](const il::Array& buffer) {
      if (buffer.number == constantBuffer()) slots = std::max(slots, buffer.size);
      return buffer.number == constantBuffer();
    });
    program_.constantBuffers.push_back({constantBuffer(), slots});
  }

  Source literal(std::uint32_t value) {
    program_.literals.push_back({nextLiteral_, {value, value, value, value}});
    return {Register::of(File::Literal, nextLiteral_++)};
  }

  Source emit(Opcode opcode, const Source& a, const Source& b = {}) {
    const Register result = Register::of(File::Temp, nextTemp_++);
    prologue_.push_back({.opcode = opcode, .destination = {result}, .sources = {a, b}});
    return {result};
  }

  /// `rest` gives lanes z and w.
  Source vectorOf(const Step& step, const Source& rest) {
    const Source vector = emit(Opcode::Mov, rest);
    prologue_.push_back({.opcode = Opcode::Mov, .destination = {vector.reg, il::maskOf(1)}, .sources = {of(step.a)}});
    prologue_.push_back({.opcode = Opcode::Mov, .destination = {vector.reg, il::maskOf(2)}, .sources = {of(step.b)}});
    return vector;
  }

  const Source& of(Term term) const { return terms_[static_cast<std::size_t>(term)]; }

  /// A term has its value in all lanes.
  Source perform(const Step& step) {
    const Register realPixel = Register::of(File::Position);
    switch (step.kind) {
      case Kind::Pixel: return emit(Opcode::FToI, {realPixel, il::replicate(static_cast<il::Lane>(step.number))});
      case Kind::Literal: return literal(step.number);
      case Kind::Constant: return {slot(pass_.constants.size() + step.number), il::replicate(il::Lane::X)};
      case Kind::Compute: return emit(static_cast<Opcode>(step.number), of(step.a), of(step.b));
      case Kind::SetPixel: setPixel(step); break;
      case Kind::ReadAt: readAt(step.number, emit(Opcode::IToF, vectorOf(step, literal(0)))); break;
      case Kind::ReadAtPixel: readAt(step.number, {realPixel}); break;
      case Kind::WriteAt: writeAt(step.number, of(step.a)); break;
      case Kind::FixFactor: fixFactor(step); break;
      case Kind::Carry: carry(step); break;
    }
    return {};
  }

  void setPixel(const Step& step) {
    // The limit changes nothing, but tells engines that the floats are exact.
    const Source pixel = emit(Opcode::UMin, vectorOf(step, literal(0)), literal(device::pixelLimit / 2 - 1));
    const Source corner = emit(Opcode::IToF, pixel);
    const Register centre = emit(Opcode::Add, corner, literal(std::bit_cast<std::uint32_t>(0.5F))).reg;
    prologue_.back().destination.mask = {il::Write::Result, il::Write::Result, il::Write::Zero, il::Write::One};
    for (const File file : {File::Position, File::WinCoord}) replaced_.emplace_back(Register::of(file), centre);
  }

  void readAt(int argument, const Source& texel) {
    for (std::uint32_t resource = 0; resource < pass_.inputs.size(); ++resource)
      if (pass_.inputs[resource].argument == argument) texels_[resource] = texel;
  }

  void writeAt(int argument, const Source& index) {
    for (std::uint32_t output = 0; output < pass_.outputs.size(); ++output) {
      if (pass_.outputs[output].argument != argument) continue;
      const Source value = emit(Opcode::Mov, literal(0));
      const std::uint32_t uav = pass_.uavs.size() + output;
      replaced_.emplace_back(Register::of(File::Output, output), value.reg);
      std::erase_if(program_.outputs, [&](const il::Output& declared) { return declared.number == output; });
      program_.uavs.push_back({uav, il::Buffer::Kind::Typed1d});
      epilogue_.push_back({.opcode = Opcode::UavStore, .sources = {index, value}, .number = uav});
    }
  }

  void fixFactor(const Step& step) {
    const auto factor = std::ranges::find(pass_.constants, brook::CONST_REDUCTIONFACTOR, &ConstantBinding::usage);
    replaced_.emplace_back(slot(factor - pass_.constants.begin()), vectorOf(step, literal(1)).reg);
  }

  void carry(const Step& step) {
    const Source texel = emit(Opcode::IToF, vectorOf(step, literal(0)));
    prologue_.push_back({.opcode = Opcode::IfLogicalNz, .sources = {emit(Opcode::INot, of(step.c))}});
    for (std::uint32_t uav = 0; uav < pass_.outputs.size(); ++uav) {
      const auto resource = std::ranges::find_if(pass_.inputs, [&](const FieldBinding& input) {
        return std::cmp_equal(input.argument, step.number) && input.field == pass_.outputs[uav].field;
      });
      const Source element = emit(Opcode::Sample, texel);
      prologue_.back().number = resource - pass_.inputs.begin();
      program_.uavs.push_back({uav, il::Buffer::Kind::Typed1d});
      prologue_.push_back({.opcode = Opcode::UavStore, .sources = {of(step.c), element}, .number = uav});
    }
    prologue_.push_back({.opcode = Opcode::EndIf});
  }

  void redirect(il::Instruction& instruction) const {
    forEachRegister(instruction, [&](Register& reg) {
      const auto replacement = std::ranges::find(replaced_, reg, &std::pair<Register, Register>::first);
      if (replacement != replaced_.end()) reg = replacement->second;
    });
    if (instruction.opcode == Opcode::Sample && texels_.contains(instruction.number))
      instruction.sources[0] = texels_.at(instruction.number);
  }

  const brook::PassData& pass_;
  il::Program program_;
  std::uint32_t nextTemp_ = 0, nextLiteral_ = 0, nextFunction_ = 0;
  std::vector<il::Instruction> prologue_, epilogue_;
  std::vector<Source> terms_;
  std::vector<std::pair<Register, Register>> replaced_;
  std::map<std::uint32_t, Source> texels_;  ///< By resource.
};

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
  return pass.shader->variant(key, [&] { return Rewriter(pass, constants_.size()).run(steps_); });
}

}  // namespace brcc::runtime
