// One thread's run of the kernel: its position and arguments, and its way to gathers and scatters.
#pragma once

#include <map>
#include <set>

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

  /// From here on, the thread has effects beyond its group only where the condition holds. `noValue` lifts that.
  void guardStores(ir::Value condition) { guard_ = condition; }
  void runKernel();
  /// What a reduction makes of an element before it folds it.
  Values mapElement(const Values& element);
  /// Stores the thread's own element of an output stream that is in a UAV.
  void storeOwn(const signature::Uav& uav, const Values& words);
  /// These reach the words of a whole element, by its number, of a stream whose fields are all in UAVs.
  Values loadElement(ParameterId stream, ir::Value index);
  void storeElement(ParameterId stream, ir::Value index, const Values& words);
  Values loadFromUav(std::uint32_t uav, ir::Value index, unsigned words);
  /// What the kernel has done so far to a field of a scatter.
  struct FieldUse {
    bool isPartlyStored = false;  ///< To only some components of an element.
    bool hasWideAtomics = false;
    bool hasOtherUse = false;  ///< Than atomics of one word whose results are dropped.
    std::set<AtomicKind> droppedAtomics;
  };
  const FieldUse& useOf(const signature::Field& field) { return uses_[{field.parameter, field.leaf}]; }

private:
  struct UavWord {
    std::uint32_t uav;
    ir::Value index;
    unsigned lane;
  };

  Values positionIn(const sema::Variable& stream) override;
  Values extentOf(const sema::Variable& parameter) override;
  Values load(const lower::StreamAccess& access) override;
  void store(const lower::StreamAccess& access, const Values& words) override;
  ir::Value atomic(const lower::StreamAccess& access, const lower::Atomic& atomic) override;
  ir::Value isInDomain() override { return guard_ != ir::noValue ? guard_ : b_.boolean(true); }
  void print(std::uint32_t message, const Values& words) override;
  void failAssertion(std::uint32_t message) override;
  std::optional<unsigned> constantBufferOf(const sema::Variable& array) override;

  ParameterId idOf(const sema::Variable& parameter) const;
  FieldUse& noteWrite(const lower::StreamAccess& access);
  ir::Value indexOf(const lower::StreamAccess& access);
  /// Nothing if the scatter belongs to another pass.
  std::optional<ir::Value> globalIndex(const lower::StreamAccess& access);
  /// Null if the scatter belongs to another pass.
  const signature::Uav* uavOf(const lower::StreamAccess& access) const;
  /// Where a word of the element at `index` is in a UAV.
  UavWord wordIn(const signature::Uav& uav, ir::Value index, unsigned word);
  void storeWords(const signature::Uav& uav, ir::Value index, std::span<const unsigned> words, const Values& values);

  const Shader& shader_;
  lower::MathLibrary& library_;
  Diagnostics& diagnostics_;
  lower::VectorBuilder b_;
  Slots slots_{shader_, b_};
  std::unique_ptr<Addressing> addressing_;
  std::vector<Values> arguments_;
  Values position_;
  ir::Value guard_ = ir::noValue;
  std::map<std::pair<ParameterId, std::uint32_t>, FieldUse> uses_;
};

}  // namespace brcc::emit
