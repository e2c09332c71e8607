// The part of NAME.cpp that `-p cpu` adds: the kernels as C++, and for each a function that feeds it its threads.
#include <algorithm>

#include "compiler/stub/source_writer.h"
#include "core/support/quote.h"

namespace brcc::stub {
namespace {

using sema::Storage;

constexpr std::string_view opening = R"(
#ifndef BROOK_EXTENSIONS
#define BROOK_SOURCE_ENTRY(entry) NULL
#else
#define BROOK_SOURCE_ENTRY(entry) &__brook_source::entry
#include "brook/Source.h"

// What is merely odd in a kernel has been reported by brcc, or is its author's business.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
)";

constexpr std::string_view ignoredWarnings[] = {
    "unused-parameter",   "unused-variable",     "unused-but-set-variable", "unused-but-set-parameter",
    "unused-function",    "unused-value",        "implicit-fallthrough",    "missing-field-initializers",
    "type-limits",        "maybe-uninitialized", "tautological-compare",    "bool-compare",
    "switch-unreachable", "return-type",         "int-in-bool-context"};

class EntryWriter {
public:
  EntryWriter(const sema::Function& kernel, SourceWriter& writer) : kernel_(kernel), writer_(writer) {}

  std::string run(std::string_view symbol) {
    for (const sema::Variable* parameter : kernel_.parameters) bind(*parameter);
    std::string call = fmt::format("kernels::{}({});", writer_.functionName(kernel_), arguments_ + positions_);
    if (kernel_.isReduction) {
      before_ = fmt::format("    {0} total = brk::element<{0}>({1}, brk::inBlock(0));\n", output_, input_);
      call.insert(0, "for (unsigned int n = 1; n < brk::blockSize(); ++n) ");
    }
    return fmt::format(R"(
void {0}_run(const brk::Argument* arguments)
{{
{1}  while (brk::nextThread()) {{
{2}    {3}
{4}  }}
}}
const brk::Entry {0}_source = {{{0}_run, {5}}};
)",
                       symbol, setUp_, before_, call, after_, kernel_.groupSize);
  }

private:
  /// Generated code names fields through `cppName`.
  static std::string pathOf(const sema::Leaf& leaf) {
    std::string path;
    for (std::size_t at = 0, end = 0; at < leaf.path.size(); at = end) {
      end = std::min(leaf.path.find_first_of(".[", at + 1), leaf.path.size());
      path += leaf.path[at] + cppName(std::string_view(leaf.path).substr(at + 1, end - at - 1));
    }
    return path;
  }

  void bind(const sema::Variable& parameter) {
    // Qualified, since the host's types of these names are in scope.
    const sema::Type& element = parameter.type.innermost();
    const std::string type = (element.isScalar() ? "" : "kernels::") + writer_.typeName(element);
    const std::string given = fmt::format("arguments[{}]", push_);
    std::string name = fmt::format("a{}", push_++);
    if (parameter.storage == Storage::Value) {
      setUp_ += fmt::format("  {} {};\n", type, name);
      --push_;
      for (const sema::Leaf& leaf : leavesOf(element))
        setUp_ += fmt::format("  brk::unpack({}{}, arguments[{}].data, 0);\n", name, pathOf(leaf), push_++);
    } else if (parameter.storage == Storage::Stream) {
      if (parameter.position != nullptr) positions_ += fmt::format(", brk::positionIn({})", given);
      name = kernel_.isReduction ? fmt::format("brk::element<{}>({}, brk::inBlock(n))", type, given)
                                 : fmt::format("brk::input<{}>({})", type, given);
      input_ = given;
    } else if (isCopiedBack(parameter.storage)) {
      if (kernel_.isReduction) name = "total";
      output_ = type;

      if (!kernel_.isReduction) before_ += fmt::format("    {0} {1} = {0}();\n", type, name);
      after_ += fmt::format("    brk::element<{}>({}, brk::instance()) = {};\n", type, given, name);
    } else if (parameter.storage == Storage::ConstantArray) {
      bindConstantArray(parameter.type, type, given, name);
    } else {
      const bool isScatter = parameter.storage == Storage::Scatter;
      if (isScatter) setUp_ += fmt::format("  {} {}_spare;\n", type, name);
      setUp_ += fmt::format(
          "  const brk::Array<{0}, {1}> {2} = {{{{static_cast<{0}*>({3}.data), {3}.sizes, {3}.strides, {4}}}}};\n",
          type, parameter.type.rank(), name, given, isScatter ? "&" + name + "_spare" : "NULL");
    }
    arguments_ += arguments_.empty() ? name : ", " + name;
  }

  void bindConstantArray(const sema::Type& array, const std::string& type, const std::string& given,
                         const std::string& name) {
    const std::uint64_t fields = array.innermost().leafCount();
    std::string sizes, strides;
    for (const sema::Type* level = &array; level->isArray(); level = level->element) {
      sizes.insert(0, fmt::format("{}, ", level->length));
      strides.insert(0, fmt::format("{}, ", level->element->leafCount() / fields));
    }
    std::string data = fmt::format("static_cast<{}*>({}.data)", type, given);
    if (array.innermost().isStruct()) {
      setUp_ += fmt::format("  std::vector<{0}> {1}_all({2});\n  for (size_t i = 0; i < {2}; ++i) {{\n", type, name,
                            array.leafCount() / fields);
      std::size_t field = 0;
      for (const sema::Leaf& leaf : leavesOf(array.innermost())) {
        setUp_ += fmt::format("    brk::unpack({}_all[i]{}, {}.data, {} * i + {});\n", name, pathOf(leaf), given,
                              fields, field++);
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
  std::string setUp_, before_, arguments_, positions_, after_;
  std::string input_, output_;  ///< A reduction's input argument and output type.
  unsigned push_ = 0;
};

std::string vectorTypes() {
  std::string text;
  for (auto scalar = sema::Scalar::Bool; scalar <= sema::Scalar::Double;
       scalar = static_cast<sema::Scalar>(static_cast<int>(scalar) + 1)) {
    for (unsigned width = 2; width <= 4; ++width)
      text += fmt::format("typedef brk::Vector<{0}, {1}> {0}{1};{2}", nameOf(scalar), width, width == 4 ? '\n' : ' ');
  }
  return text;
}

}  // namespace

std::string sourceKernels(std::span<const Kernel> kernels, const Options& options, const SourceManager& sources,
                          std::size_t firstLine) {
  SourceWriter writer(sources, options.hasLineDirectives);
  std::string entries;
  for (const Kernel& kernel : kernels) entries += EntryWriter(*kernel.layout.kernel, writer).run(kernel.symbol());

  std::string text(opening);
  for (const std::string_view warning : ignoredWarnings)
    text += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
  text += fmt::format(
      "\nnamespace {{\nnamespace __brook_source {{\nnamespace brk = ::brook::source;\nnamespace kernels "
      "{{\n\n{}{}\n}}\n",
      vectorTypes(), writer.definitions());
  if (options.hasLineDirectives) {
    text += fmt::format("#line {} {}\n", firstLine + std::ranges::count(text, '\n') + 1, quote(options.name + ".cpp"));
  }
  return text + entries + "\n}\n}\n#pragma GCC diagnostic pop\n#endif\n";
}

}  // namespace brcc::stub
