// The part of NAME.cpp that `-p cpu` adds: the kernels as C++, and for each a function that feeds it its threads.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/stub/source_writer.h"
#include "core/support/quote.h"

namespace brcc::stub {
namespace {

using signature::Parameter;
using signature::Role;

constexpr std::string_view opening = R"(
#ifndef BROOK_EXTENSIONS
#define BROOK_SOURCE_ENTRY(entry) NULL
#else
#define BROOK_SOURCE_ENTRY(entry) &__brook_source::entry
#include "brook/Source.h"

// What is merely odd in a kernel has been reported by brcc, or is its author's business.
#ifdef _MSC_VER
#pragma warning(push, 0)
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
)";

constexpr std::string_view closing = R"(
}
}
#ifdef _MSC_VER
#pragma warning(pop)
#else
#pragma GCC diagnostic pop
#endif
#endif
)";

constexpr std::string_view ignoredWarnings[] = {
    "unused-parameter", "unused-variable",     "unused-but-set-variable", "unused-but-set-parameter",
    "unused-function",  "unused-value",        "implicit-fallthrough",    "missing-field-initializers",
    "type-limits",      "maybe-uninitialized", "tautological-compare",    "float-equal",
    "bool-compare",     "long-long",           "switch-unreachable",      "return-type",
    "invalid-offsetof", "int-in-bool-context"};

bool needsLayout(const Parameter& parameter) {
  const signature::Element& element = parameter.element;
  const auto isEncoded = [](const signature::Leaf& leaf) { return leaf.type.encoding != signature::Encoding::Plain; };
  return !isHostData(parameter.role) && element.isStruct() &&
         (!element.isFlat() || std::ranges::any_of(element.leaves, isEncoded));
}

std::string entryOf(const Kernel& whole, signature::Part part) {
  const auto found = std::ranges::find(whole.parts, part, [](const Kernel& each) { return each.signature.part; });
  return found != whole.parts.end() ? fmt::format("&{}_source", found->signature.symbol()) : "NULL";
}

class EntryWriter {
public:
  EntryWriter(const sema::Function& kernel, SourceWriter& writer) : kernel_(kernel), writer_(writer) {}

  std::string run(const Kernel& compiled) {
    const signature::KernelSignature& signature = compiled.signature;
    for (std::size_t i = 0; i < signature.parameters.size(); ++i)
      arguments_.push_back(bind(signature.parameters[i], *kernel_.parameters[i]));
    std::string call = kernel_.isReduction ? foldOfBlock(signature) : callOf(kernel_);
    if (kernel_.discard != nullptr)
      call = fmt::format("try {{ {} }} catch (const brk::Discarded&) {{ continue; }}", call);
    return fmt::format(R"(
void {0}_run(const brk::Argument* arguments)
{{
{1}  while (brk::nextThread()) {{
{2}    {3}
{4}  }}
}}
const brk::Entry {0}_source = {{{0}_run, {5}, {6}, {7}}};
{8})",
                       signature.symbol(), setUp_, before_, call, after_, kernel_.groupSize,
                       entryOf(compiled, signature::Part::MappingFold), entryOf(compiled, signature::Part::Operator),
                       signature.part == signature::Part::Whole ? layoutsOf(signature) : "");
  }

private:
  std::string callOf(const sema::Function& function) {
    return fmt::format("kernels::{}({}{}{});", writer_.functionName(function), llvm::join(arguments_, ", "), positions_,
                       extents_);
  }

  std::string foldOfBlock(const signature::KernelSignature& signature) {
    const std::string fold = callOf(kernel_);
    std::string map;
    if (kernel_.elementMap != nullptr) {
      arguments_[signature.leadingOutput] = "next";
      map = callOf(*kernel_.elementMap) + " if (n == 0) total = next; else ";
    }
    const std::string_view place = signature.order == signature::Order::Sequential ? "inRowsOfBlock" : "inBlock";
    before_ = fmt::format("    {0} total = brk::element<{0}>({1}, brk::inBlock(0));\n", output_, input_);
    return fmt::format(
        "for (unsigned int n = {0}; n < brk::blockSize(); ++n) {{ {1} next = brk::element<{1}>({2}, brk::{3}(n)); "
        "{4}{5} }}",
        map.empty() ? 1 : 0, element_, input_, place, map, fold);
  }

  std::string layoutsOf(const signature::KernelSignature& signature) {
    std::string tables, layouts;
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
      const Parameter& parameter = signature.parameters[i];
      if (!needsLayout(parameter)) continue;
      const std::string type = elementTypeOf(*kernel_.parameters[i]);
      const std::string table = fmt::format("{}_offsets{}", signature.symbol(), parameter.firstPush);
      std::string offsets;
      for (const signature::Leaf& leaf : parameter.element.leaves)
        offsets += fmt::format("\n  offsetof({}, {}),", type, pathOf(leaf).substr(1));
      tables += fmt::format("const size_t {}[] = {{{}\n}};\n", table, offsets);
      layouts += fmt::format("{{{}, sizeof({}), {}, {}}}, ", parameter.firstPush, type, parameter.leafCount(), table);
    }
    if (layouts.empty()) return {};
    return fmt::format("{}const brk::Layout {}_layouts[] = {{{}{{0}}}};\n", tables, signature.symbol(), layouts);
  }

  /// Qualified, since the host's types of these names are in scope.
  std::string elementTypeOf(const sema::Variable& parameter) {
    const sema::Type& element = parameter.type.innermost();
    return (element.isScalar() ? "" : "kernels::") + writer_.typeName(element);
  }

  /// Generated code names fields through `cppName`.
  static std::string pathOf(const signature::Leaf& leaf) {
    std::string path;
    for (std::size_t at = 0, end = 0; at < leaf.path.size(); at = end) {
      end = std::min(leaf.path.find_first_of(".[", at + 1), leaf.path.size());
      path += leaf.path[at] + cppName(std::string_view(leaf.path).substr(at + 1, end - at - 1));
    }
    return path;
  }

  /// The C++ that stands for a parameter: its element type, its first push, and a variable to hold it.
  struct Names {
    std::string type, given, variable;
  };

  /// Gives the argument of the kernel's call.
  std::string bind(const Parameter& parameter, const sema::Variable& declared) {
    const Names names{elementTypeOf(declared), fmt::format("arguments[{}]", parameter.firstPush),
                      fmt::format("a{}", parameter.firstPush)};
    if (declared.position != nullptr) positions_ += fmt::format(", brk::positionIn({})", names.given);
    if (declared.extent != nullptr)
      extents_ += fmt::format(", brk::extentOf({}.{})", names.given,
                              parameter.role == Role::Input ? "sizesBeforeResize" : "sizes");
    switch (parameter.role) {
      case Role::Constant: bindConstant(parameter, names); break;
      case Role::ConstantArray: bindConstantArray(parameter, names); break;
      case Role::Gather:
      case Role::Scatter: bindStreamArray(parameter, names); break;
      case Role::Input:
        input_ = names.given;
        element_ = names.type;
        return kernel_.isReduction ? "next" : fmt::format("brk::input<{}>({})", names.type, names.given);
      case Role::Output: bindOutput(names, names.type + "()"); break;
      case Role::InputOutput: bindOutput(names, ownElement(names)); break;
      case Role::ValueReduction:
      case Role::StreamReduction:
        output_ = names.type;
        after_ += fmt::format("    {} = total;\n", ownElement(names));
        return "total";
    }
    return names.variable;
  }

  static std::string ownElement(const Names& names) {
    return fmt::format("brk::element<{}>({}, brk::instance())", names.type, names.given);
  }

  void bindOutput(const Names& names, std::string_view start) {
    before_ += fmt::format("    {} {} = {};\n", names.type, names.variable, start);
    after_ += fmt::format("    {} = {};\n", ownElement(names), names.variable);
  }

  void bindConstant(const Parameter& constant, const Names& names) {
    setUp_ += fmt::format("  {} {};\n", names.type, names.variable);
    std::uint32_t push = constant.firstPush;
    for (const signature::Leaf& leaf : constant.element.leaves)
      setUp_ += fmt::format("  brk::unpack({}{}, arguments[{}].data, 0);\n", names.variable, pathOf(leaf), push++);
  }

  void bindStreamArray(const Parameter& array, const Names& names) {
    const auto& [type, given, name] = names;
    const bool isScatter = array.role == Role::Scatter;
    if (isScatter) setUp_ += fmt::format("  {} {}_spare;\n", type, name);
    setUp_ += fmt::format(
        "  const brk::Array<{0}, {1}> {2} = {{{{static_cast<{0}*>({3}.data), {3}.sizes, {3}.strides, {4}}}}};\n", type,
        array.rank(), name, given, isScatter ? "&" + name + "_spare" : "NULL");
  }

  void bindConstantArray(const Parameter& array, const Names& names) {
    const auto& [type, given, name] = names;
    std::string sizes, strides;
    std::uint32_t count = 1;
    for (auto extent = array.extents.rbegin(); extent != array.extents.rend(); count *= *extent++) {
      sizes += fmt::format("{}, ", *extent);
      strides += fmt::format("{}, ", count);
    }
    std::string data = fmt::format("static_cast<{}*>({}.data)", type, given);
    if (array.element.isStruct()) {
      setUp_ +=
          fmt::format("  std::vector<{0}> {1}_all({2});\n  for (size_t i = 0; i < {2}; ++i) {{\n", type, name, count);
      std::size_t field = 0;
      for (const signature::Leaf& leaf : array.element.leaves) {
        setUp_ += fmt::format("    brk::unpack({}_all[i]{}, {}.data, {} * i + {});\n", name, pathOf(leaf), given,
                              array.leafCount(), field++);
      }
      setUp_ += "  }\n";
      data = fmt::format("&{}_all[0]", name);
    }
    setUp_ += fmt::format(
        "  const unsigned int {0}_sizes[] = {{{1}}};\n  const size_t {0}_strides[] = {{{2}}};\n"
        "  const brk::Array<{3}, {4}> {0} = {{{{{5}, {0}_sizes, {0}_strides, NULL}}}};\n",
        name, sizes, strides, type, array.rank(), data);
  }

  const sema::Function& kernel_;
  SourceWriter& writer_;
  std::string setUp_, before_, positions_, extents_, after_;
  std::vector<std::string> arguments_;
  std::string input_, element_, output_;  ///< A reduction's input argument, and the types of its input and output.
};

std::string vectorTypes() {
  std::string text;
  for (std::size_t number = 0; number < std::size(signature::scalarNames); ++number) {
    const auto scalar = static_cast<sema::Scalar>(number);
    for (unsigned width = 2; width <= 4; ++width) {
      text += fmt::format("typedef brk::Vector<{0}, {2}> {1}{2};{3}", sourceNameOf(scalar), nameOf(scalar), width,
                          width == 4 ? '\n' : ' ');
    }
  }
  return text;
}

}  // namespace

std::string sourceEntriesOf(const signature::KernelSignature& kernel, const Options& options) {
  if (!options.hasSourceKernels) return R"("cpu", NULL)";
  std::string entries = fmt::format(R"("cpu", BROOK_SOURCE_ENTRY({}_source))", kernel.symbol());
  if (std::ranges::any_of(kernel.parameters, needsLayout))
    entries += fmt::format(R"(, "cpu-layouts", BROOK_SOURCE_ENTRY({}_layouts))", kernel.symbol());
  return entries;
}

std::string sourceKernels(const Unit& unit, std::string_view before) {
  const Options& options = unit.options;
  SourceWriter writer(unit.sources, options.hasLineDirectives);
  std::string entries;
  for (const Kernel& kernel : unit.kernels) {
    for (const Kernel& part : kernel.parts) entries += EntryWriter(unit.functionOf(part), writer).run(part);
    entries += EntryWriter(unit.functionOf(kernel), writer).run(kernel);
  }

  std::string text(opening);
  for (const std::string_view warning : ignoredWarnings)
    text += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
  text += "#endif\n";
  text += fmt::format(
      "\nnamespace {{\nnamespace __brook_source {{\nnamespace brk = ::brook::source;\nusing brk::longlong;\nusing "
      "brk::ulonglong;\nnamespace kernels "
      "{{\n\n{}{}\n}}\n",
      vectorTypes(), writer.definitions());
  if (options.hasLineDirectives) {
    text += fmt::format("#line {} {}\n", std::ranges::count(before, '\n') + std::ranges::count(text, '\n') + 2,
                        quote(options.name + ".cpp"));
  }
  return text + entries + std::string(closing);
}

}  // namespace brcc::stub
