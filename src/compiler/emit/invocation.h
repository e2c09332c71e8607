// One thread's run of the kernel: its position and arguments, and its way to gathers and scatters.
#pragma once

#include "compiler/emit/addressing.h"

namespace brcc::emit {

class Invocation final : private lower::Environment {
public:
  Invocation(const Shader& shader, ir::Function& function, lower::MathLibrary& library, Diagnostics& diagnostics);

  const Shader& shader() const { return shader_; }
  lower::VectorBuilder& builder() { return b_; }
  Slots& slots() { return slots_; }
  Addressing& addressing() { return *addressing_; }

  /// Sets the thread's position, with 0 for the dimensions that it lacks, and reads the kernel's constants.
  void start(Values position);
  Values position() override { return position_; }

  std::vector<ParameterId> parametersOf(Role role) const;
  /// The words of a parameter that is no array: what the kernel starts with, and afterwards what an output holds.
  Values& argument(ParameterId parameter) { return arguments_[parameter]; }

  /// From here on, stores to scatters happen only where the condition holds.
  void guardStores(ir::Value condition) { guard_ = condition; }
  void runKernel();

private:
  Values positionIn(const sema::Variable& stream) override;
  Values load(const lower::StreamAccess& access) override;
  void store(const lower::StreamAccess& access, const Values& words) override;
  std::optional<unsigned> constantBufferOf(const sema::Variable& array) override;

  ParameterId idOf(const sema::Variable& parameter) const;
  /// Nothing if the scatter belongs to another pass.
  std::optional<ir::Value> globalIndex(const lower::StreamAccess& access);

  const Shader& shader_;
  lower::MathLibrary& library_;
  Diagnostics& diagnostics_;
  lower::VectorBuilder b_;
  Slots slots_{shader_, b_};
  std::unique_ptr<Addressing> addressing_;
  std::vector<Values> arguments_;
  Values position_;
  ir::Value guard_ = ir::noValue;
};

}  // namespace brcc::emit
