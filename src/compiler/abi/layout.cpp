#include "compiler/abi/layout.h"

#include <algorithm>

#include "core/il/limits.h"

namespace brcc::abi {
namespace {

using sema::Storage;
using Usage = Constant::Usage;

constexpr std::size_t outputsPerPass = il::limits::outputs;

class Planner {
public:
  explicit Planner(const sema::Function& kernel) : kernel_(kernel) {
    for (const sema::Variable* parameter : kernel.parameters) {
      parameters_.push_back({parameter, 0, pushes_});
      pushes_ += parameter->storage == Storage::Value ? parameter->type.leafCount() : 1;
    }
  }

  Layout run() {
    Layout layout{.kernel = &kernel_};
    for (const Field& first : parameters_) {
      const Storage storage = first.parameter->storage;
      if (storage == Storage::ConstantArray) layout.constantArrays.push_back(first);
      if (storage == Storage::ConstantArray || storage == Storage::Value) continue;
      auto& fields = isCopiedBack(storage) ? outputs_ : storage == Storage::Scatter ? scatters_ : layout.inputs;
      for (std::uint32_t leaf = 0; leaf < first.parameter->type.innermost().leafCount(); ++leaf) {
        fields.push_back({first.parameter, leaf, first.argument});
      }
    }
    if (outputs_.empty() && scatters_.empty()) return layout;
    layout.passes = passes();
    layout.leadingOutput = leading().parameter;
    layout.hasDomainConstants = !scatters_.empty();
    layout.plain = technique(false);
    layout.translated = technique(true);
    return layout;
  }

private:
  const Field& leading() const { return outputs_.empty() ? scatters_[0] : outputs_[0]; }

  std::vector<Pass> passes() const {
    // Later passes would read what earlier ones stored, so the checker keeps a kernel that reads a scatter to one.
    const bool readsScatter = std::ranges::any_of(scatters_, [](const Field& f) { return f.parameter->isRead; });
    const std::size_t outputPasses = (outputs_.size() + outputsPerPass - 1) / outputsPerPass;
    std::vector<Pass> passes(std::max(outputPasses, readsScatter ? 1 : scatters_.size()));
    for (std::size_t i = 0; i < outputs_.size(); ++i) passes[i / outputsPerPass].outputs.push_back(outputs_[i]);
    for (std::size_t i = 0; i < scatters_.size(); ++i) passes[readsScatter ? 0 : i].scatters.push_back(scatters_[i]);
    return passes;
  }

  Technique technique(bool isTranslated) const {
    Technique technique{isTranslated};
    std::vector<Constant>& constants = technique.constants;
    const auto addShapes = [&](const Field& field) {
      constants.push_back({Usage::StreamShape, field});
      constants.push_back({Usage::BufferShape, field});
    };

    // The constants of brcc 1.4.1, in its order.
    const auto reduced =
        std::ranges::find(parameters_, Storage::Stream, [](const Field& f) { return f.parameter->storage; });
    if (kernel_.isReduction) constants.push_back({Usage::ReductionFactor, *reduced});
    for (const Field& field : parameters_) {
      const Storage storage = field.parameter->storage;
      for (std::uint32_t leaf = 0; storage == Storage::Value && leaf < field.parameter->type.leafCount(); ++leaf) {
        constants.push_back({Usage::Value, {field.parameter, leaf, field.argument + leaf}});
      }
      const bool isAddressed =
          storage == Storage::Gather || (storage == Storage::Stream && (kernel_.isReduction || !scatters_.empty()));
      if (isTranslated && isAddressed) addShapes(field);
    }
    for (const Field& field : scatters_) {
      if (field.leaf == 0 && field.parameter->type.rank() == 2) constants.push_back({Usage::Pitch, field});
    }
    const Field& firstOutput =
        scatters_.empty() || leading().argument < scatters_[0].argument ? leading() : scatters_[0];
    if (isTranslated) addShapes(firstOutput);

    // Ours.
    for (const Field& field : parameters_) {
      if (isTranslated && !outputs_.empty() && field.parameter->position != nullptr)
        constants.push_back({Usage::SizeBeforeResizing, field});
    }
    if (scatters_.empty() || (!isTranslated && kernel_.groupSize == 0)) return technique;
    if (!isTranslated) constants.push_back({Usage::StreamShape, leading()});
    if (isTranslated && &firstOutput != &leading()) addShapes(leading());
    for (const Field& field : scatters_) {
      if (isTranslated && field.leaf == 0 && field.parameter->type.rank() > 2 && &field != &firstOutput) {
        constants.push_back({Usage::StreamShape, field});
      }
    }
    constants.push_back({Usage::DomainOffset, {.argument = pushes_}});
    constants.push_back({Usage::DomainSize, {.argument = pushes_ + 1}});
    return technique;
  }

  const sema::Function& kernel_;
  std::vector<Field> parameters_, outputs_, scatters_;
  std::uint32_t pushes_ = 0;
};

}  // namespace

std::uint32_t Technique::slotOf(Usage usage, const sema::Variable* parameter) const {
  const auto isWanted = [&](const Constant& c) { return c.usage == usage && c.field.parameter == parameter; };
  return std::ranges::find_if(constants, isWanted) - constants.begin();
}

std::uint32_t Layout::resourceOf(const sema::Variable& parameter) const {
  return std::ranges::find(inputs, &parameter, &Field::parameter) - inputs.begin();
}

Layout layOut(const sema::Function& kernel) { return Planner(kernel).run(); }

}  // namespace brcc::abi
