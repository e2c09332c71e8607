// What a parameter's qualifiers and brackets make of it.
#include <algorithm>

#include "compiler/sema/checker/checker.h"
#include "core/il/limits.h"

namespace brcc::sema {
namespace {

bool isFullySized(const Type& type) { return !type.isArray() || (type.length != 0 && isFullySized(*type.element)); }

/// Only a stream decodes its elements.
bool isEncoded(const Type& declared) {
  const Type& type = declared.innermost();
  if (!type.isStruct()) return type.encoding != Encoding::Plain;
  return std::ranges::any_of(type.record->fields, isEncoded, &Field::type);
}

}  // namespace

void Checker::parameter(const syntax::Declaration& source, Function& function) {
  const syntax::Specifiers& specifiers = *source.specifiers;
  syntax::Declarator declarator = *source.declarators[0];
  // `const T&` is as good as a copy.
  if (declarator.pointer.text == "&" && specifiers.find("const") != nullptr && !function.isKernel)
    declarator.pointer = {};
  const syntax::Name& name = declarator.name;
  if (specifiers.type.empty() && specifiers.keyword.empty()) report<Diag::MissingType>(name.range, name.text);
  const Type base = baseType(specifiers);
  Variable& variable =
      module_.variables.emplace_back(Variable{name.text, name.range, declaredType(base, declarator, true)});
  variable.isConst = isConst(specifiers, base);

  const bool isStream = !declarator.stream.empty();
  if (isStream && variable.type.isArray()) {
    report<Diag::StreamOfArrays>(name.range, name.text);
    variable.type = {};
  } else if (variable.type.innermost().isVoid() || (variable.type.isArray() && specifiers.find("reduce") != nullptr)) {
    report<Diag::InvalidType>(name.range, isStream ? "the elements of a stream" : "a parameter", spell(variable.type));
    variable.type = {};
  }
  if (isStream && declarator.stream.text != "<>") report<Diag::IgnoredSize>(declarator.stream.range, name.text);
  noteBrook(isStream || (variable.type.isArray() && !isFullySized(*variable.type.element)));

  declare(name, {&variable});
  if (specifiers.find("vout") != nullptr) return addVout(source, variable, function);
  variable.storage = storageOf(source, variable, function);
  checkParameterQualifiers(specifiers, variable);
  function.parameters.push_back(&variable);
}

void Checker::addVout(const syntax::Declaration& source, Variable& element, Function& function) {
  allowQualifiers(*source.specifiers, {"vout", "out"}, "a 'vout' stream");
  if (element.type.isArray()) report<Diag::StreamOfArrays>(element.range, element.name);
  const auto addParameter = [&](const Type& type, Storage storage) {
    Variable& part = module_.variables.emplace_back(Variable{element.name, element.range, type, storage});
    part.isVout = true;
    return function.parameters.emplace_back(&part);
  };
  const Type array{.kind = Type::Kind::Array, .element = &module_.elementTypes.emplace_back(element.type)};
  Variable* next = addParameter(Type::of(Scalar::UInt), Storage::InputOutput);
  element.isVout = true;
  function.vouts.push_back({&element, next, addParameter(array, Storage::Scatter)});
}

Storage Checker::storageOf(const syntax::Declaration& source, const Variable& parameter, const Function& function) {
  const auto is = [&](std::string_view qualifier) { return source.specifiers->find(qualifier) != nullptr; };
  const bool isStream = !source.declarators[0]->stream.empty();
  const bool isWritten = is("out") || is("inout");
  if (is("reduce")) return isStream ? Storage::ReduceStream : Storage::Reduce;
  if (parameter.type.isArray()) {
    const bool isAsInC = !function.isKernel && !parameter.isConst && !is("in");
    return isWritten || isAsInC ? Storage::Scatter : arrayStorage(source, parameter.type, function);
  }
  if (!isWritten) return isStream ? Storage::Stream : Storage::Value;
  if (!isStream) return Storage::Reference;
  return is("inout") || is("in") ? Storage::InputOutput : Storage::Output;
}

Storage Checker::arrayStorage(const syntax::Declaration& source, const Type& type, const Function& function) {
  if (!options_.hasConstantArrays || !function.isKernel || isEncoded(type)) return Storage::Gather;
  if (isFullySized(type))
    return type.leafCount() <= il::limits::constantSlots ? Storage::ConstantArray : Storage::Gather;
  const syntax::Declarator& declarator = *source.declarators[0];
  if (std::ranges::any_of(declarator.sizes, [](const syntax::Expr* size) { return size != nullptr; })) {
    report<Diag::ArraySize>(declarator.name.range, declarator.name.text,
                            "needs all of its sizes, to be a constant array, or none, to be a gather");
  }
  return Storage::Gather;
}

void Checker::checkParameterQualifiers(const syntax::Specifiers& specifiers, const Variable& parameter) {
  if (parameter.type.isError()) return;
  switch (parameter.storage) {
    case Storage::Stream: return allowQualifiers(specifiers, {"const", "in", "iter"}, "an input stream");
    case Storage::Value: return allowQualifiers(specifiers, {"const", "in", "uniform"}, "a constant");
    case Storage::Gather:
    case Storage::ConstantArray: return allowQualifiers(specifiers, {"const", "in", "uniform"}, "an input array");
    case Storage::Output:
    case Storage::InputOutput:
    case Storage::Reference:
    case Storage::Scatter: return allowQualifiers(specifiers, {"in", "out", "inout"}, "an output");
    case Storage::Reduce:
    case Storage::ReduceStream: return allowQualifiers(specifiers, {"reduce", "out", "inout"}, "a reduction's result");
    case Storage::Local:
    case Storage::Global:
    case Storage::Shared: break;
  }
}

}  // namespace brcc::sema
