#include "compiler/abi/abi.h"

#include <algorithm>

#include "compiler/abi/tiles.h"
#include "core/il/limits.h"
#include "core/support/assert.h"

namespace brcc::abi {
namespace {

using namespace signature;
using sema::Storage;

constexpr std::size_t outputsPerPass = il::limits::outputs;

Role roleOf(Storage storage, Arrays arrays) {
  switch (storage) {
    case Storage::Value: return Role::Constant;
    case Storage::ConstantArray: return arrays == Arrays::AsDeclared ? Role::ConstantArray : Role::Gather;
    case Storage::Stream: return Role::Input;
    case Storage::Gather: return Role::Gather;
    case Storage::Output: return Role::Output;
    case Storage::InputOutput: return Role::InputOutput;
    case Storage::Scatter: return Role::Scatter;
    case Storage::Reduce: return Role::ValueReduction;
    case Storage::ReduceStream: return Role::StreamReduction;
    case Storage::Local:
    case Storage::Global:
    case Storage::Shared:
    case Storage::Reference: break;
  }
  BRCC_UNREACHABLE("the host can pass each parameter of a launchable kernel");
}

bool isTranslated(const Technique& technique) { return technique.form == Form::Translated; }

class Planner {
public:
  Planner(const sema::Function& function, Arrays arrays)
      : function_(function),
        kernel_{.name = std::string(function.name),
                .groupSize = function.groupSize,
                .groupShape = function.groupShape,
                .messages = function.messages,
                .isReduction = function.isReduction,
                .isStatic = function.isStatic,
                .isGatherForm = arrays == Arrays::AsGathers} {
    for (const sema::Variable* declared : function.parameters) {
      addParameter({std::string(declared->name), roleOf(declared->storage, arrays), elementOf(declared->type),
                    extentsOf(declared->type), pushes_, declared->isVout});
    }
  }

  KernelSignature run() && {
    kernel_.pushCount = pushes_;
    if (outputs_.empty() && scatters_.empty() && !runsOverInput()) return std::move(kernel_);
    kernel_.leadingOutput = leading().parameter;
    kernel_.pushesDomain = !scatters_.empty() || hasLog();
    function_.needsUavs() ? planForEvergreen() : planAsAmdDoes();
    planGeneral();
    if (kernel_.isReduction) planScan();
    if (onlyPushes()) planCompaction();
    if (mayAccumulate()) planAccumulation();
    for (Technique* technique :
         {&kernel_.plain, &kernel_.translated, &kernel_.general, &kernel_.serial, &kernel_.grouped})
      if (!technique->passes.empty()) addExtents(*technique);
    return std::move(kernel_);
  }

private:
  /// Shares outputs and scatters out among passes.
  using Sharing = std::vector<Pass> (Planner::*)(const std::vector<Field>&, const std::vector<Field>&) const;

  void addParameter(Parameter parameter) {
    const Field first{static_cast<ParameterId>(wholes_.size()), 0, pushes_};
    const auto addLeaves = [&](std::vector<Field>& fields) {
      for (std::uint32_t leaf = 0; leaf < parameter.leafCount(); ++leaf)
        fields.push_back({first.parameter, leaf, first.push});
    };
    const Role role = parameter.role;
    if (role == Role::ConstantArray) kernel_.constantArrays.push_back(first);
    if (role == Role::Input || role == Role::InputOutput || role == Role::Gather) addLeaves(kernel_.inputs);
    if (isStreamOutput(role)) addLeaves(outputs_);
    if (role == Role::Scatter) addLeaves(scatters_);
    wholes_.push_back(first);
    pushes_ += parameter.pushCount();
    kernel_.parameters.push_back(std::move(parameter));
  }

  const sema::Variable& declared(const Field& field) const { return *function_.parameters[field.parameter]; }
  bool hasLog() const { return !kernel_.messages.empty(); }
  bool runsOverInput() const {
    const bool wantsTo = !function_.atomics.empty() || (hasLog() && scatters_.empty());
    return wantsTo && outputs_.empty() && function_.has(Storage::Stream);
  }
  const Field& firstInput() const {
    return *std::ranges::find_if(wholes_, [&](const Field& field) { return kernel_[field].role == Role::Input; });
  }
  const Field& leading() const {
    return !outputs_.empty() ? outputs_[0] : runsOverInput() ? firstInput() : scatters_[0];
  }
  const Field& firstDeclaredOutput() const {
    return scatters_.empty() || leading().push < scatters_[0].push ? leading() : scatters_[0];
  }

  /// With `vout`, the kernel first runs to count its pushes, and then to make them.
  std::vector<Pass> passes(Sharing share) const {
    std::vector<Field> positions, outputs;
    for (const Field& field : outputs_) (kernel_[field].isVout ? positions : outputs).push_back(field);
    if (positions.empty()) return (this->*share)(outputs, scatters_);

    std::vector<Pass> passes = (this->*share)(positions, readsScatter() ? scatters_ : std::vector<Field>());
    for (Pass& pass : passes) pass.tallies = true;
    std::ranges::move((this->*share)(outputs, scatters_), std::back_inserter(passes));
    return passes;
  }

  bool readsScatter() const {
    return std::ranges::any_of(scatters_, [&](const Field& field) { return declared(field).isRead; });
  }

  std::vector<Pass> passesFor(const std::vector<Field>& outputs, const std::vector<Field>& scatters) const {
    // Later passes would read what earlier ones stored, so the checker keeps a kernel that reads a scatter to one.
    const bool isOnePass = readsScatter();
    const std::size_t outputPasses = (outputs.size() + outputsPerPass - 1) / outputsPerPass;
    std::vector<Pass> passes(std::max(outputPasses, isOnePass ? 1 : scatters.size()));
    for (std::size_t i = 0; i < outputs.size(); ++i) passes[i / outputsPerPass].outputs.push_back(outputs[i]);
    for (std::size_t i = 0; i < scatters.size(); ++i) passes[isOnePass ? 0 : i].scatters.push_back(scatters[i]);
    return passes;
  }

  void planAsAmdDoes() {
    for (Technique* technique : {&kernel_.plain, &kernel_.translated}) {
      technique->passes = passes(&Planner::passesFor);
      addAmdsConstants(*technique);
      addOurConstants(*technique);
    }
  }

  std::vector<Pass> evergreenPassFor(const std::vector<Field>& outputs, const std::vector<Field>& scatters) const {
    std::vector<Pass> passes = generalPassFor(outputs, scatters);
    Pass& pass = passes.front();
    for (std::size_t i = outputsPerPass; i < outputs.size(); ++i) pass.uavs.push_back({outputs[i]});
    pass.outputs.resize(std::min(outputs.size(), outputsPerPass));
    return passes;
  }

  /// Atomics and messages must not be repeated, so there is one pass, with a UAV for all that `o0` to `o7` cannot take.
  void planForEvergreen() {
    Technique& technique = kernel_.translated;
    technique.passes = passes(&Planner::evergreenPassFor);
    technique.passes.back().hasLog = hasLog();
    for (const Field& field : wholes_) {
      const Role role = kernel_[field].role;
      addValues(technique, field);
      if (isHostData(role)) continue;
      const bool isLeading = field.parameter == kernel_.leadingOutput;
      const bool isIndexed = kernel_.isRandomAccess(field) || (role == Role::Input && outputs_.empty());
      if (isLeading || isIndexed) addShapes(technique, field);
      if (isIndexed || (isStreamOutput(role) && outputs_.size() > outputsPerPass))
        technique.constants.push_back({Usage::Strides, field});
    }
    addSizesBeforeResizing(technique);
    if (kernel_.isCompute() || hasLog()) addDomain(technique);
  }

  std::vector<Pass> generalPassFor(const std::vector<Field>& outputs, const std::vector<Field>& scatters) const {
    Pass pass{outputs};
    for (const Field& field : scatters) pass.uavs.push_back({field});
    return {pass};
  }

  void planGeneral() {
    if (outputs_.size() > il::limits::generalOutputs || scatters_.size() >= il::limits::uavs) return;
    Technique& technique = kernel_.general;
    technique.passes = passes(&Planner::generalPassFor);
    technique.passes.back().hasLog = hasLog();
    if (kernel_.isReduction) technique.constants.push_back({Usage::Fold, firstInput()});
    for (const Field& field : wholes_) addValuesAndScatters(technique, field);
    const std::size_t before = technique.constants.size();
    addSizesBeforeResizing(technique);
    const bool needsDomain = kernel_.isCompute() || hasLog();
    if ((needsDomain || technique.constants.size() != before) && kernel_[leading()].role != Role::Scatter)
      technique.constants.push_back({Usage::StreamShape, wholes_[kernel_.leadingOutput]});
    if (needsDomain) addDomain(technique);
  }

  /// A general shader's resources know their own layout, but a UAV is only a run of elements.
  void addValuesAndScatters(Technique& technique, const Field& field) const {
    addValues(technique, field);
    if (kernel_[field].role != Role::Scatter) return;
    technique.constants.push_back({Usage::StreamShape, field});
    technique.constants.push_back({Usage::Strides, field});
  }

  void planScan() {
    const sema::Type& type = declared(leading()).type;
    if (declared(firstInput()).type != type) return;
    Pass pass = tiledPassFor(outputs_);
    for (const Field& field : outputs_) pass.carries.push_back({field.parameter, field.leaf, pushes_ + 1});
    planTiled(kernel_.serial, 1, {pass});
    Pass folding = tiledPassFor(outputs_);
    folding.tallies = true;
    pass.hasGroupWords = true;
    if (const std::uint32_t items = tiles::itemsPerThread(type.wordCount()); items != 0)
      planTiled(kernel_.grouped, tiles::threads * items, {folding, pass});
  }

  bool onlyPushes() const {
    const auto isPushed = [&](const Field& field) { return kernel_[field].isVout; };
    return function_.vouts.size() == 1 && outputs_.size() == 1 && std::ranges::all_of(scatters_, isPushed) &&
           !function_.needsUavs();
  }

  /// In the text of the kernel's own body.
  unsigned countPushes() const {
    unsigned count = 0;
    sema::forEachExpression(*function_.body, [&](const sema::Expr& expr) {
      count += expr.kind == sema::ExprKind::Variable && expr.variable == function_.vouts[0].all;
    });
    return count;
  }

  /// Tiles count their pushes, and then make them from their carries. The threads' positions are never stored.
  void planCompaction() {
    Pass counting = tiledPassFor({}), pushing = tiledPassFor(scatters_);
    counting.tallies = true;
    counting.carries = pushing.carries = outputs_;
    planTiled(kernel_.serial, 1, {pushing});
    pushing.pushesAtMostOnce = tiles::isBrief(function_) && countPushes() == 1;
    std::uint32_t inputWords = 0;
    for (const Field& field : wholes_)
      inputWords += kernel_[field].role == Role::Input ? declared(field).type.wordCount() : 0;
    planTiled(kernel_.grouped, tiles::threads * tiles::pushingItemsPerThread(pushing.pushesAtMostOnce, inputWords),
              {counting, pushing});
  }

  bool mayAccumulate() const {
    const bool threadsAreAlike = !kernel_.isCompute() && function_.vouts.empty() && function_.discard == nullptr;
    return threadsAreAlike && !hasLog() && std::ranges::any_of(function_.atomics, &sema::Expr::isDropped);
  }

  void planAccumulation() {
    std::vector<Field> written = scatters_;
    written.insert(written.end(), outputs_.begin(), outputs_.end());
    planTiled(kernel_.grouped, tiles::threads * tiles::batchOf(function_), {tiledPassFor(written)});
  }

  Pass tiledPassFor(const std::vector<Field>& written) const {
    Pass pass;
    for (const Field& field : kernel_.inputs)
      if (kernel_[field].role == Role::Input) pass.uavs.push_back({field});
    for (const Field& field : written) pass.uavs.push_back({field});
    return pass;
  }

  void planTiled(Technique& technique, std::uint32_t roundLength, std::vector<Pass> passes) const {
    const auto fits = [&](const Pass& pass) { return kernel_.uavSlotsOf(pass).size() <= il::limits::uavs; };
    if (!std::ranges::all_of(passes, fits)) return;
    technique.roundLength = roundLength;
    technique.passes = std::move(passes);
    technique.constants.push_back({Usage::Tiles, wholes_[kernel_.leadingOutput]});
    for (const Field& field : wholes_) addValuesAndScatters(technique, field);
    if (kernel_[leading()].role != Role::Scatter)
      technique.constants.push_back({Usage::StreamShape, wholes_[kernel_.leadingOutput]});
    if (kernel_.pushesDomain) addDomain(technique);
  }

  void addValues(Technique& technique, const Field& field) const {
    const Parameter& parameter = kernel_[field];
    for (std::uint32_t leaf = 0; parameter.role == Role::Constant && leaf < parameter.leafCount(); ++leaf)
      technique.constants.push_back({Usage::Value, {field.parameter, leaf, field.push + leaf}});
  }

  void addSizesBeforeResizing(Technique& technique) const {
    for (const Field& field : wholes_) {
      if (!outputs_.empty() && declared(field).position != nullptr)
        technique.constants.push_back({Usage::SizeBeforeResizing, field});
    }
  }

  /// They go before the domain, which is last.
  void addExtents(Technique& technique) const {
    const auto add = [&](Usage usage, const Field& field) {
      if (technique.slotOf(usage, field.parameter)) return;
      technique.constants.insert(std::ranges::find(technique.constants, Usage::DomainOffset, &Constant::usage),
                                 {usage, field});
    };
    for (const Field& field : wholes_) {
      if (declared(field).extent == nullptr) continue;
      add(Usage::StreamShape, field);
      if (kernel_[field].role != Role::Input) continue;
      add(Usage::SizeBeforeResizing, field);
      add(Usage::StreamShape, wholes_[kernel_.leadingOutput]);
    }
  }

  void addDomain(Technique& technique) const {
    const std::uint32_t first = pushes_ + hasLog();
    technique.constants.push_back({Usage::DomainOffset, {.push = first}});
    technique.constants.push_back({Usage::DomainSize, {.push = first + 1}});
  }

  static void addShapes(Technique& technique, const Field& field) {
    technique.constants.push_back({Usage::StreamShape, field});
    technique.constants.push_back({Usage::BufferShape, field});
  }

  /// Those of brcc 1.4.1, in its order.
  void addAmdsConstants(Technique& technique) const {
    std::vector<Constant>& constants = technique.constants;
    if (kernel_.isReduction) constants.push_back({Usage::ReductionFactor, firstInput()});
    const bool addressesInputs = kernel_.isReduction || !scatters_.empty();
    for (const Field& field : wholes_) {
      const Parameter& parameter = kernel_[field];
      addValues(technique, field);
      const bool isAddressed = parameter.role == Role::Gather || (parameter.role == Role::Input && addressesInputs);
      if (isTranslated(technique) && isAddressed) addShapes(technique, field);
    }
    for (const Field& field : scatters_) {
      if (field.leaf == 0 && kernel_[field].rank() == 2) constants.push_back({Usage::Pitch, field});
    }
    if (isTranslated(technique)) addShapes(technique, firstDeclaredOutput());
  }

  void addOurConstants(Technique& technique) const {
    if (isTranslated(technique)) addSizesBeforeResizing(technique);
    // A plain pixel shader is launched over exactly its domain.
    if (scatters_.empty() || (!isTranslated(technique) && !kernel_.isCompute())) return;
    if (isTranslated(technique)) {
      addMissingShapes(technique);
    } else {
      technique.constants.push_back({Usage::StreamShape, leading()});
    }
    addDomain(technique);
  }

  /// AMD's constants describe only the output that is declared first.
  void addMissingShapes(Technique& technique) const {
    const Field& described = firstDeclaredOutput();
    if (&described != &leading()) addShapes(technique, leading());
    for (const Field& field : scatters_) {
      if (field.leaf == 0 && kernel_[field].rank() > 2 && &field != &described)
        technique.constants.push_back({Usage::StreamShape, field});
    }
  }

  const sema::Function& function_;
  KernelSignature kernel_;
  std::vector<Field> wholes_;  ///< The first leaf of each parameter.
  std::vector<Field> outputs_, scatters_;
  std::uint32_t pushes_ = 0;
};

}  // namespace

KernelSignature signatureOf(const sema::Function& kernel, Arrays arrays) { return Planner(kernel, arrays).run(); }

}  // namespace brcc::abi
