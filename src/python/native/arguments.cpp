#include "python/native/arguments.h"

#include <algorithm>

namespace brcc::python {
namespace {

std::size_t numberOf(const Kernel& kernel, nb::handle name) {
  const std::vector<Parameter>& parameters = kernel.parameters();
  auto found = std::ranges::find_if(parameters, [&](const Parameter& each) { return each.name.is(name); });
  if (found == parameters.end()) {
    found = std::ranges::find_if(parameters, [&](const Parameter& each) {
      return each.name.equal(name) || decode(each.declaredName).equal(name);
    });
  }
  if (found == parameters.end())
    raiseTypeError("{}() got an unexpected keyword argument {}", kernel.signature().name, nb::repr(name).c_str());
  if (found->isVout) raiseTypeError("{} is a vout, which is always made and returned", found->subject);
  return found - parameters.begin();
}

void setOnce(const Parameter& parameter, nb::handle value, nb::handle& slot) {
  if (slot.is_valid()) raiseTypeError("{} is given twice", parameter.subject);
  slot = value;
}

void bindNames(const Kernel& kernel, const nb::dict& named, Values& values) {
  for (const auto [name, value] : named) {
    const std::size_t number = numberOf(kernel, name);
    setOnce(kernel.parameters()[number], value, values[number]);
  }
}

void bindPositions(const Kernel& kernel, const nb::tuple& positional, Values& values) {
  const std::vector<Parameter>& parameters = kernel.parameters();
  std::size_t unfilled = 0, used = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) unfilled += !parameters[i].isOptional() && !values[i].is_valid();
  for (std::size_t i = 0; i < parameters.size() && used < positional.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (parameter.isVout || (parameter.isOptional() && positional.size() - used <= unfilled)) continue;
    setOnce(parameter, positional[used++], values[i]);
    if (!parameter.isOptional()) --unfilled;
  }
  if (used < positional.size())
    raiseTypeError("{}() takes at most {} arguments, but {} were given", kernel.signature().name, used,
                   positional.size());
}

}  // namespace

Values bindArguments(const Kernel& kernel, const nb::tuple& positional, nb::handle named) {
  const std::vector<Parameter>& parameters = kernel.parameters();
  Values values(parameters.size());
  if (named.is_valid()) bindNames(kernel, nb::borrow<nb::dict>(named), values);
  bindPositions(kernel, positional, values);

  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!values[i].is_valid() && !parameters[i].isOptional()) raiseTypeError("{} is missing", parameters[i].subject);
  }
  return values;
}

Operands operandsOf(const Kernel& kernel, const Values& values, const BorrowedTensors& tensors) {
  Operands operands;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = kernel.parameters()[i];
    Operand& operand = operands.emplace_back(parameter);
    if (!values[i].is_valid() || (values[i].is_none() && parameter.isOptional())) continue;
    const nb::handle borrowed = tensors.streamFor(i);
    if (borrowed.is_valid() && parameter.isWritten() && !tensors.isWritable(i))
      raiseValueError("{} is written, but the array is read-only", parameter.subject);
    operand.accept(values[i], borrowed);
  }
  return operands;
}

}  // namespace brcc::python
