// A kernel's class, and the operators that push its arguments and run it.
#include <algorithm>
#include <utility>

#include "compiler/sema/c_library.h"
#include "compiler/stub/parts.h"

namespace brcc::stub {

using namespace signature;

namespace {

std::string cppType(const Element& element) {
  return element.isStruct() || element.name == "fixed" ? "::" + element.name : element.name;
}

/// AMD's name, unless it is a keyword or macro of GCC's, or may be a function of the C library's.
std::string classNameOf(const KernelSignature& kernel) {
  static constexpr std::string_view taken[] = {"real",      "imag",     "complex", "thread", "null",
                                               "attribute", "restrict", "typeof",  "k8"};
  const bool isTaken = std::ranges::find(taken, kernel.name) != std::end(taken) || sema::isLibraryFunction(kernel.name);
  return fmt::format("__{}{}", kernel.name, isTaken ? "_kernel" : "");
}

std::string nameOf(const KernelSignature& kernel, std::size_t index) {
  const std::string& name = kernel.parameters[index].name;
  return name.empty() ? fmt::format("__argument{}", index) : cppName(name);
}

/// C++ lets a function share its name with those of the C library, but not an object. So such a kernel is called
/// through a function, and its object has another name.
bool isCalledThroughFunction(const KernelSignature& kernel) { return sema::isLibraryFunction(kernel.name); }

std::string objectNameOf(const KernelSignature& kernel) {
  return isCalledThroughFunction(kernel) ? kernel.name + "_kernel" : kernel.name;
}

std::string within(std::string_view space, std::string_view text) {
  return fmt::format("\nnamespace {} {{{}}}\n", space, text);
}

/// The members that run a kernel differ in what they make of the result of a reduction.
enum class Result : std::uint8_t { Stream, Variable, Scan, ExclusiveScan };

bool isScan(Result result) { return result >= Result::Scan; }

std::string_view memberFor(Result result) {
  return result == Result::Scan ? "scan" : result == Result::ExclusiveScan ? "exclusiveScan" : "operator()";
}

std::vector<Result> overloadsOf(const KernelSignature& kernel) {
  if (!kernel.isReduction) return {Result::Stream};
  if (kernel.parameters[kernel.leadingOutput].role == Role::ValueReduction)
    return {Result::Variable, Result::Scan, Result::ExclusiveScan};
  return {Result::Stream, Result::Variable, Result::Scan, Result::ExclusiveScan};
}

std::string parameterList(const KernelSignature& kernel, Result result, bool hasDefaults = false) {
  std::string text;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const std::string element = cppType(parameter.element);
    if (parameter.isVout && parameter.role != Role::Scatter) continue;
    if (!text.empty()) text += ", ";
    if (isHostData(parameter.role)) {
      text += fmt::format("const {} {}{}", element, nameOf(kernel, i), bracketsOf(parameter.extents));
    } else if (result == Result::Variable && isReductionResult(parameter.role)) {
      text += fmt::format("{}& {}", element, nameOf(kernel, i));
    } else {
      text += fmt::format("{}::brook::Stream< {} >& {}", parameter.isVout ? "" : "const ", element, nameOf(kernel, i));
    }
  }
  if (result != Result::ExclusiveScan) return text;
  const std::string element = cppType(kernel.parameters[kernel.leadingOutput].element);
  text += fmt::format(", const {}& __first", element);
  return hasDefaults ? text + fmt::format(" = {}", element.find(' ') == std::string::npos ? element + "()" : "0")
                     : text;
}

std::string functionFor(const KernelSignature& kernel, Result result) {
  std::string arguments;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (!kernel.parameters[i].isVout || kernel.parameters[i].role == Role::Scatter)
      arguments += (arguments.empty() ? "" : ", ") + nameOf(kernel, i);
  }
  return fmt::format("inline void {}({}) {{ {}({}); }}\n", kernel.name, parameterList(kernel, result),
                     objectNameOf(kernel), arguments);
}

class OperatorWriter {
public:
  OperatorWriter(const KernelSignature& kernel, const Options& options, Result result)
      : kernel_(kernel), options_(options), result_(result) {}

  std::string run() && {
    const std::string symbol = kernel_.symbol();
    text_ = fmt::format("\nvoid {}::{}({})\n{{\n", classNameOf(kernel_), memberFor(result_),
                        parameterList(kernel_, result_));
    line("static const void* __brook_table[] = {{\"cal\", {0}, {1}, NULL, NULL}};", symbol,
         sourceEntriesOf(kernel_, options_));
    line("::brook::Kernel __brook_kernel(__brook_table, ::brook::{});",
         kernel_.isReduction ? "KERNEL_REDUCE" : "KERNEL_MAP");
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) push(kernel_.parameters[i], nameOf(kernel_, i));
    if (kernel_.pushesDomain) {
      for (const char* lanes : {"_domainOffset", "_domainSize"}) {
        pushConstant("::int4", fmt::format("{0} ? ::int4({0}[0], {0}[1], {0}[2], {0}[3]) : ::int4(0, 0, 0, 0)", lanes));
      }
    }
    launch();
    text_ += epilogue_ + "}\n";
    return isScan(result_) ? fmt::format("\n#ifdef BROOK_EXTENSIONS{}#endif\n", text_) : std::move(text_);
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "  ";
    text_ += fmt::format(format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  void pushConstant(std::string_view type, std::string_view value) {
    line("::brook::Constant< {} > __constant{}({});", type, ++count_, value);
    line("__brook_kernel.PushConstant(__constant{});", count_);
  }

  void push(const Parameter& parameter, const std::string& name) {
    if (parameter.isVout) return parameter.role == Role::Scatter ? pushVout(parameter.element, name) : void();
    switch (parameter.role) {
      case Role::Constant:
        for (const Leaf& leaf : parameter.element.leaves)
          pushConstant(leaf.type.scalar == Scalar::Bool ? "int" : cppType(Element::of(leaf.type)), name + leaf.path);
        return;
      case Role::ConstantArray: return pushArray(parameter, name);
      case Role::Input: return line("__brook_kernel.PushStream({});", name);
      case Role::Output:
      case Role::InputOutput: return line("__brook_kernel.PushOutput({});", name);
      case Role::Gather: return line("__brook_kernel.PushGatherStream({});", name);
      case Role::Scatter: return line("__brook_kernel.PushScatterStream({});", name);
      case Role::ValueReduction:
      case Role::StreamReduction: return pushResult(parameter.element, name);
    }
  }

  /// The caller's stream may be an input too, so it is replaced only afterwards.
  void pushVout(const Element& element, const std::string& name) {
    const unsigned id = ++count_;
    line("unsigned int __none{} = 0;", id);
    line("::brook::Stream< {0} > __pushed{1}(1, &__none{1});", cppType(element), id);
    line("__brook_kernel.PushVout(__pushed{});", id);
    epilogue_ += fmt::format("  {} = __pushed{};\n", name, id);
  }

  void pushResult(const Element& element, const std::string& name) {
    if (result_ != Result::Variable) return line("__brook_kernel.PushReduceStream({});", name);
    line("unsigned int __one = 1;");
    line("::brook::Stream< {} > __result(1, &__one);", cppType(element));
    line("__brook_kernel.PushReduce(__result);");
    epilogue_ = fmt::format("  __result.write(&{});\n", name);
  }

  void pushArray(const Parameter& array, const std::string& name) {
    const Element& element = array.element;
    const unsigned id = ++count_;
    const std::string elements = fmt::format("reinterpret_cast<const {}*>({})", cppType(element), name);
    if (element.isStruct()) {
      spreadFields(array, elements, id);
      line("::brook::Constant< ::uint4 > __constant{0}(__slots{0}, {1});", id, array.slotCount());
    } else {
      line("::brook::Constant< {} > __constant{}({}, {});", cppType(element), id, elements, array.slotCount());
    }
    const Extents extents = element.isStruct() ? Extents{array.slotCount()} : array.extents;
    std::string xFirst;
    for (const std::uint32_t extent : extents)
      xFirst.insert(0, fmt::format("{}{}", extent, xFirst.empty() ? "" : ", "));
    line("unsigned int __sizes{}[] = {{{}}};", id, xFirst);
    line("__brook_kernel.PushConstantBuffer(__constant{0}, {1}, __sizes{0});", id, extents.size());
  }

  /// Gives each field a slot of its own, with narrow integers widened.
  void spreadFields(const Parameter& array, const std::string& elements, unsigned id) {
    const std::vector<Leaf>& leaves = array.element.leaves;
    line("::uint4 __slots{}[{}];", id, array.slotCount());
    line("for (unsigned int __i = 0; {} && __i < {}; ++__i) {{", elements, countOf(array.extents));
    line("  const {}& __element = {}[__i];", cppType(array.element), elements);
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      const Numeric type = leaves[k].type;
      const std::string slot = fmt::format("__slots{}[{} * __i + {}]", id, leaves.size(), k);
      if (bitsOf(type.scalar) >= 32) {
        line("  memcpy(static_cast<void*>(&{0}), &__element{1}, sizeof __element{1});", slot, leaves[k].path);
        continue;
      }
      for (unsigned lane = 0; lane < type.width; ++lane) {
        const std::string component = fmt::format(".{}", "xyzw"[lane]);
        line("  {}{} = __element{}{};", slot, component, leaves[k].path, type.width > 1 ? component : "");
      }
    }
    line("}}");
  }

  void launch() {
    // A domain is an error, which `run` reports.
    if (isScan(result_))
      line("if (!_domainOffset && !_domainSize) return __brook_kernel.scan({});",
           result_ == Result::Scan ? "NULL" : "&__first");
    if (kernel_.isCompute()) {
      const auto [x, y, z] = kernel_.groupShape;
      line("unsigned int __group[] = {{{}, {}, {}}};", x, y, z);
    }
    line("::brook::ArgumentInfo __info = {{_domainOffset, _domainSize, {}}};",
         kernel_.isCompute() ? "__group" : "NULL");
    if (kernel_.isCompute()) {
      text_ += R"(#ifndef BROOK_EXTENSIONS
  // AMD's runtime would cut the domain into launches that each count from 0. Whole rows of any resource make just one.
  unsigned int __origin[] = {0, 0, 0, 0}, __threads[] = {1, 1, 1, 1};
  for (int __i = 0; _domainSize && __i < 4; ++__i) __threads[0] *= _domainSize[__i] ? _domainSize[__i] : 1;
  __threads[0] = (__threads[0] + 8191) / 8192 * 8192;
  __info.startExecDomain = _domainSize ? __origin : NULL;
  __info.domainDimension = _domainSize ? __threads : NULL;
#endif
)";
    }
    line("__brook_kernel.run(&__info);");
    line("DESTROYPARAM();");
  }

  const KernelSignature& kernel_;
  const Options& options_;
  Result result_;
  std::string text_, epilogue_;
  unsigned count_ = 0;
};

}  // namespace

std::string classesOf(const Unit& unit) {
  const std::span<const Kernel> kernels = unit.kernels;
  std::string text, members, functions;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const KernelSignature& kernel = kernels[i].signature;
    for (const Result result : overloadsOf(kernel)) {
      members += fmt::format("  void {}({});\n", memberFor(result), parameterList(kernel, result, true));
      if (isCalledThroughFunction(kernel) && !isScan(result)) functions += functionFor(kernel, result);
    }
    if (i + 1 < kernels.size() && kernels[i + 1].signature.isGatherForm) continue;
    const std::string declarations = fmt::format(
        "\nclass {0}\n{{\npublic:\n{1}  EXTENDCLASS();\n}};\nextern __THREAD__ {0} {2};\n{3}", classNameOf(kernel),
        std::exchange(members, {}), objectNameOf(kernel), std::exchange(functions, {}));
    text += kernel.isStatic
                ? within(unit.ownNamespace, declarations) + fmt::format("using namespace {};\n", unit.ownNamespace)
                : declarations;
  }
  return text;
}

std::string operatorsOf(const KernelSignature& kernel, const Unit& unit) {
  std::string text;
  for (const Result result : overloadsOf(kernel)) text += OperatorWriter(kernel, unit.options, result).run();
  if (!kernel.isGatherForm) text += fmt::format("__THREAD__ {} {};\n", classNameOf(kernel), objectNameOf(kernel));
  return kernel.isStatic ? within(unit.ownNamespace, text) : text;
}

}  // namespace brcc::stub
