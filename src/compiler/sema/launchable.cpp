// The rules for the kernels that get a stub.
#include <algorithm>

#include "compiler/sema/passes.h"
#include "compiler/syntax/words.h"
#include "core/il/limits.h"

namespace brcc::sema {
namespace {

/// One constant buffer is kept for the scalars.
constexpr std::uint64_t mostConstantArrays = il::limits::constantBuffers - 1;
/// The other half of that buffer is for shapes and the like.
constexpr std::uint64_t mostConstants = il::limits::constantSlots / 2;
/// In all passes together, as AMD's compiler has it.
constexpr std::uint64_t mostOutputs = 128;
constexpr unsigned maxRank = 4;

/// What a kernel's parameters take up, in leaves but for `arrays`.
struct Demand {
  std::uint64_t inputs = 0, outputs = 0, scatters = 0, constants = 0;
  std::uint64_t arrays = 0, arrayLeaves = 0;
  unsigned arrayRank = 0;
  bool readsScatter = false;

  void add(const Variable& parameter) {
    const Storage storage = parameter.storage;
    const std::uint64_t leaves = parameter.type.innermost().leafCount();
    if (storage == Storage::Stream || storage == Storage::InputOutput || storage == Storage::Gather) inputs += leaves;
    if (isCopiedBack(storage)) outputs += leaves;
    if (storage == Storage::Value) constants += leaves;
    if (storage == Storage::Scatter) {
      scatters += leaves;
      readsScatter |= parameter.isRead;
    }
    if (storage == Storage::ConstantArray) {
      ++arrays;
      arrayLeaves += leaves;
      arrayRank = std::max(arrayRank, parameter.type.rank());
    }
  }
};

bool hasBool(const Type& declared) {
  const Type& type = declared.innermost();
  if (!type.isStruct()) return type.scalar == Scalar::Bool;
  return std::ranges::any_of(type.record->fields, [](const Field& field) { return hasBool(field.type); });
}

bool canHostPass(const Variable& parameter) {
  const Type& element = parameter.type.innermost();
  const bool isNameless = element.isStruct() && element.record->name.empty();
  const bool hasTooManyDimensions = parameter.type.rank() > maxRank && parameter.storage != Storage::ConstantArray;
  const bool isFlag = parameter.storage == Storage::Value && element.isScalar();
  return (isFlag || !hasBool(element)) && !isNameless && !hasTooManyDimensions;
}

/// What only a sub-kernel may have is no fault in one that is called.
bool isForTheHost(const Function& kernel, Diagnostics& diagnostics) {
  if (!kernel.result.isVoid()) return false;
  if (kernel.groupSize == 0 && kernel.groupUse != nullptr) {
    const std::string call = fmt::format("{}()", info(kernel.groupUse->builtin).name);
    if (!kernel.isCalled) diagnostics.report<Diag::NeedsGroup>(kernel.groupUse->range, call);
    return false;
  }
  if (kernel.has(Storage::Reference)) return false;
  const bool hasOutput =
      kernel.has(Storage::Output) || kernel.has(Storage::InputOutput) || kernel.has(Storage::Scatter);
  const bool printsItsInput = !kernel.messages.empty() && kernel.has(Storage::Stream);
  if (!kernel.isReduction && !hasOutput && !printsItsInput) {
    if (kernel.isCalled) return false;
    diagnostics.report<Diag::NoOutput>(kernel.range, kernel.name);
  }
  if (syntax::isCppKeyword(kernel.name) || kernel.name == "main")
    diagnostics.report<Diag::ReservedName>(kernel.range, kernel.name);

  for (const Variable* parameter : kernel.parameters) {
    if (!canHostPass(*parameter)) {
      if (!kernel.isCalled)
        diagnostics.report<Diag::InvalidType>(parameter->range, "a parameter that the host passes",
                                              spell(parameter->type));
      return false;
    }
    if (parameter->storage == Storage::Scatter && parameter->type.length != 0 && !kernel.isCalled)
      diagnostics.report<Diag::IgnoredSize>(parameter->range, parameter->name);
  }
  return true;
}

}  // namespace

std::optional<Launchable> checkLaunchable(const Function& kernel, Diagnostics& diagnostics) {
  if (!isForTheHost(kernel, diagnostics)) return std::nullopt;
  Demand demand;
  for (const Variable* parameter : kernel.parameters) demand.add(*parameter);

  const auto limit = [&](std::uint64_t count, std::string_view what, std::uint64_t most) {
    if (count > most) diagnostics.report<Diag::TooManyResources>(kernel.range, kernel.name, count, what, most);
  };
  limit(demand.inputs, "inputs", il::radeon::inputs);
  limit(demand.outputs + demand.scatters, "outputs", mostOutputs);
  if (demand.readsScatter && !kernel.needsUavs())
    limit(demand.outputs, "stream outputs beside a scatter that it reads", il::limits::outputs);
  limit(demand.arrays, "constant arrays", mostConstantArrays);
  limit(demand.constants, "constants", mostConstants);

  const bool fitAsGathers = demand.arrayRank <= maxRank && demand.inputs + demand.arrayLeaves <= il::radeon::inputs;
  return Launchable{&kernel, demand.arrays != 0 && fitAsGathers, needsExactFloatPositions(kernel)};
}

}  // namespace brcc::sema
