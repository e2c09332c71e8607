#include "python/native/kernel.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "compiler/sema/own_position.h"

namespace brcc::python {
namespace {

std::string pythonNameOf(const signature::KernelSignature& kernel, std::size_t number) {
  const std::string& declared = kernel.parameters[number].name;
  std::string name = declared.empty() ? fmt::format("arg{}", number) : declared;
  std::ranges::replace(name, '$', '_');
  const nb::object isKeyword = nb::module_::import_("keyword").attr("iskeyword");
  const auto isTaken = [&] {
    return name != declared && std::ranges::count(kernel.parameters, name, &signature::Parameter::name) != 0;
  };
  while (nb::cast<bool>(isKeyword(name)) || isTaken()) name += '_';
  return name;
}

std::string_view qualifierOf(Role role) {
  if (signature::isReductionResult(role)) return "reduce ";
  return role == Role::InputOutput ? "inout " : role == Role::Output || role == Role::Scatter ? "out " : "";
}

}  // namespace

Parameter::Parameter(const signature::KernelSignature& kernel, std::size_t number)
    : declaredName(kernel.parameters[number].name),
      name(nb::steal<nb::str>(PyUnicode_InternFromString(pythonNameOf(kernel, number).c_str()))),
      subject(fmt::format("{}() argument '{}'", kernel.name, name.c_str())),
      role(kernel.parameters[number].role),
      isVout(kernel.parameters[number].isVout),
      isMeasured(kernel.translated.slotOf(signature::Usage::SizeBeforeResizing, number).has_value()),
      extents(kernel.parameters[number].extents),
      type(std::make_shared<ElementType>(kernel.parameters[number].element)) {}

std::string Parameter::declaration() const {
  const std::string& typeName = type->element().name;
  if (isVout) return fmt::format("vout {} {}<>", typeName, declaredName);
  const bool isStream = extents.empty() && role != Role::Constant && role != Role::ValueReduction;
  return fmt::format("{}{} {}{}", qualifierOf(role), typeName, declaredName,
                     isStream ? "<>" : signature::bracketsOf(extents));
}

Kernel::Kernel(const signature::CompiledKernel& compiled, const sema::Function& source)
    : bound_(compiled), il_(llvm::join(compiled.plain, "\n")), mayDiscard_(source.discard != nullptr) {
  for (std::size_t number = 0; number < signature().parameters.size(); ++number) {
    const signature::Parameter& declared = signature().parameters[number];
    if (!declared.isVout || declared.role == Role::Scatter) parameters_.emplace_back(signature(), number);
  }
  for (Parameter& parameter : parameters_)
    parameter.isStoredInPlace =
        parameter.role == Role::Scatter && sema::storesAtOwnPosition(source, parameter.declaredName);
}

}  // namespace brcc::python
