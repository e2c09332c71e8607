// The one file of Stanford's dialect. Each kernel becomes a plain function where it stood, so it has the namespace and
// the linkage that the program gave it. What those functions use comes first, out of reach of the program's macros.
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "compiler/abi/abi.h"
#include "compiler/stub/parts.h"

namespace brcc::stub {
namespace {

using namespace signature;

/// What a function takes for the result of a reduction.
enum class Result : std::uint8_t { Stream, Variable };

std::vector<Result> overloadsOf(const KernelSignature& kernel) {
  return kernel.isReduction ? std::vector{Result::Stream, Result::Variable} : std::vector{Result::Stream};
}

/// The caller gives one stream for the two parameters of a `vout`.
bool isGivenByCaller(const Parameter& parameter) { return !parameter.isVout || parameter.role == Role::Scatter; }

std::string nameOf(const Parameter& parameter) { return fmt::format("__brook_{}", parameter.firstPush); }
std::string typeOf(const Element& element) { return element.name == "fixed" ? " ::fixed" : element.name; }

std::string codesOf(const Element& element) {
  return fmt::format("::brook::getStreamType(static_cast<{}*>(0))", typeOf(element));
}

std::string headOf(const KernelSignature& kernel, Result result) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : kernel.parameters) {
    std::string type = parameter.isVout ? "::brook::stream&" : "::brook::stream";
    if (parameter.role == Role::Constant) type = "const " + typeOf(parameter.element);
    if (isReductionResult(parameter.role) && result == Result::Variable) type = typeOf(parameter.element) + '&';
    if (isGivenByCaller(parameter)) parameters.push_back(fmt::format("{} {}", type, nameOf(parameter)));
  }
  return fmt::format("{}void {}({})", kernel.isStatic ? "static inline " : "", kernel.name,
                     llvm::join(parameters, ", "));
}

std::string pushesOf(const Parameter& parameter, Result result) {
  const std::string name = nameOf(parameter);
  const auto push = [](std::string_view what, std::string_view argument) {
    return fmt::format(" __brook_call.Push{}({});", what, argument);
  };
  if (parameter.isVout) return push("Vout", name + ", " + codesOf(parameter.element));
  switch (parameter.role) {
    case Role::Input: return push("Stream", name);
    case Role::Gather: return push("GatherStream", name);
    case Role::Output:
    case Role::InputOutput: return push("Output", name);
    case Role::Scatter: return push("ScatterStream", name);
    case Role::ValueReduction:
    case Role::StreamReduction: return push(result == Result::Stream ? "ReduceStream" : "Reduce", name);
    case Role::Constant:
    case Role::ConstantArray: break;
  }
  std::string text;
  for (const Leaf& leaf : parameter.element.leaves)
    text += push(leaf.type.scalar == Scalar::Bool ? "Constant<int>" : "Constant", name + leaf.path);
  return text;
}

std::string functionsOf(const KernelSignature& kernel, const Unit& unit) {
  std::string text;
  for (const Result result : overloadsOf(kernel)) {
    text += fmt::format("{} {{ ::brook::stanford::Call __brook_call(::{}::{}());", headOf(kernel, result),
                        unit.ownNamespace, kernel.symbol());
    for (const Parameter& parameter : kernel.parameters) {
      if (!isGivenByCaller(parameter)) continue;
      text += pushesOf(parameter, result);
      if (unit.options.hasSourceKernels && !isHostData(parameter.role))
        text += fmt::format(" __brook_call.Declare({});", codesOf(parameter.element));
    }
    // Zeros stand for the whole of the output.
    if (kernel.pushesDomain) text += " __brook_call.PushConstant(::int4()); __brook_call.PushConstant(::int4());";
    text += " __brook_call.run(); } ";
  }
  return text;
}

/// Made on first use and never destroyed, since programs call kernels from the constructors of static objects.
std::string asFunction(const Kernel& kernel, std::string_view description) {
  return fmt::format("\ninline const brook::KernelDesc* {}_desc()\n{{\n  return new brook::KernelDesc({});\n}}\n",
                     kernel.signature.symbol(), description);
}

std::string tableOf(const KernelSignature& kernel, const Options& options) {
  return fmt::format(R"(
inline const void* const* {0}()
{{
  static const void* const table[] = {{"cal", {0}_desc(), {1}, NULL, NULL}};
  return table;
}}
)",
                     kernel.symbol(), sourceEntriesOf(kernel, options));
}

std::string streamTypeOf(const Element& element) {
  std::string codes;
  for (const Leaf& leaf : element.leaves) codes += fmt::format("__BRT{}, ", llvm::StringRef(leaf.type.name()).upper());
  return fmt::format(R"(#ifndef BROOK_STREAM_TYPE_{0}
#define BROOK_STREAM_TYPE_{0}
extern "C++" {{ namespace brook {{
template <>
inline const StreamType* getStreamType(::{0}*)
{{
  static const StreamType fields[] = {{{1}__BRTNONE}};
  return fields;
}}
}} }}
#endif
)",
                     element.name, codes);
}

bool hasLongIntegers(const Element& element) {
  return std::ranges::any_of(element.leaves, [](const Leaf& leaf) { return isLong(leaf.type.scalar); });
}

/// Its API has no codes for them.
void rejectWideTypes(const Unit& unit) {
  for (const Kernel& kernel : unit.kernels) {
    for (const sema::Variable* parameter : unit.functionOf(kernel).parameters) {
      if (const Element element = sema::elementOf(parameter->type); element.wideVector || hasLongIntegers(element))
        unit.diagnostics.report<Diag::Unsupported>(parameter->range,
                                                   fmt::format("in Stanford's API, passing '{}'", element.name),
                                                   "pass it in parts of 32 bits, or as double2");
    }
  }
}

void addStreamTypes(const Unit& unit) {
  for (const sema::ItemUse& use : unit.module.items) {
    for (const sema::Record* record : use.isValid ? use.records : std::vector<const sema::Record*>()) {
      const std::optional<Element> element = streamElementOf(*record);
      if (element && hasLongIntegers(*element)) continue;
      if (element && element->isFlat()) {
        unit.host.append(*use.item, streamTypeOf(*element));
      } else if (element && (isStreamElement(*use.item, unit.host) || isPassedToKernel(*record, unit.module))) {
        unit.diagnostics.report<Diag::Unsupported>(
            use.item->range(), "in Stanford's API, a struct that is packed or has padding around an inner struct",
            "give it the fields directly");
      }
    }
  }
}

/// A header may hide its structs from the C++ compiler, under a condition, when the program has them from elsewhere.
void repeatStreamTypes(const Unit& unit) {
  std::set<const sema::Record*> repeated;
  for (const sema::Function* prototype : unit.module.declared) {
    for (const sema::Variable* parameter : prototype->parameters) {
      const sema::Record* record = parameter->type.innermost().record;
      if (record == nullptr || !repeated.insert(record).second) continue;
      const std::optional<Element> element = streamElementOf(*record);
      if (element && element->isFlat()) unit.host.append(*prototype->use->item, streamTypeOf(*element));
    }
  }
}

}  // namespace

std::vector<File> stanfordFiles(const Unit& unit) {
  const Options& options = unit.options;
  rejectWideTypes(unit);
  addStreamTypes(unit);
  repeatStreamTypes(unit);
  for (const Kernel& kernel : unit.kernels)
    unit.host.replace(*unit.functionOf(kernel).use->item, functionsOf(kernel.signature, unit));
  for (const sema::Function* prototype : unit.module.declared) {
    const KernelSignature kernel = abi::signatureOf(*prototype, abi::Arrays::AsDeclared);
    for (const Result result : overloadsOf(kernel))
      unit.host.replace(*prototype->use->item, headOf(kernel, result) + "; ");
  }

  std::string text(options.isHeaderOnly ? "" : banner);
  text += "#include <brook/brook.hpp>\n#include <brook/stanford/Call.h>\n" + optionalTypes(unit);
  if (!unit.kernels.empty()) {
    // A program may include several of these files in one.
    if (options.hasSourceKernels) text += "#include <brook/Source.h>\n";
    text += fmt::format("\nnamespace {} {{\n{}", unit.ownNamespace, descriptorsOf(unit, asFunction));
    if (options.hasSourceKernels) text += sourceKernels(unit, text);
    text += "\nnamespace {";
    for (const Kernel& kernel : unit.kernels) text += tableOf(kernel.signature, options);
    text += "}\n}\n";
  }
  text += macroDefinitions(options) + '\n' + unit.host.text(options.hasLineDirectives);
  return {options.isHeaderOnly ? File{".hpp", guarded(options.name, text)} : File{".cpp", std::move(text)}};
}

}  // namespace brcc::stub
