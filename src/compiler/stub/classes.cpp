// A kernel's class, and the operators that push its arguments and run it.
#include <algorithm>

#include "compiler/stub/parts.h"
#include "compiler/syntax/words.h"

namespace brcc::stub {

using sema::Storage;

std::string cppName(std::string_view name) {
  // Macros that the compiler, the C library or our headers define.
  static constexpr std::string_view macros[] = {"linux", "unix",   "errno",  "NULL",    "EOF",  "NAN", "INFINITY",
                                                "stdin", "stdout", "stderr", "MaxRank", "M_PI", "M_E"};
  const bool isTaken = syntax::isCppKeyword(name) || std::ranges::find(macros, name) != std::end(macros);
  return isTaken ? fmt::format("{}__", name) : std::string(name);
}

std::string cppType(const sema::Type& type) { return type.isStruct() ? "::" + plainName(type) : plainName(type); }

namespace {

/// AMD's name, unless it is a keyword or macro of GCC's.
std::string classNameOf(const sema::Function& kernel) {
  static constexpr std::string_view taken[] = {"real",      "imag",     "complex", "thread", "null",
                                               "attribute", "restrict", "typeof",  "k8"};
  return fmt::format("__{}{}", kernel.name, std::ranges::find(taken, kernel.name) != std::end(taken) ? "_kernel" : "");
}

std::string nameOf(const sema::Function& kernel, std::size_t index) {
  const std::string_view name = kernel.parameters[index]->name;
  return name.empty() ? fmt::format("__argument{}", index) : cppName(name);
}

/// A reduction has a form that gives a host variable, and if it says `<>` also one that gives a stream.
std::vector<bool> formsOf(const sema::Function& kernel) {
  const auto has = [&](Storage storage) {
    return std::ranges::find(kernel.parameters, storage, &sema::Variable::storage) != kernel.parameters.end();
  };
  return has(Storage::ReduceStream) ? std::vector{false, true} : std::vector{has(Storage::Reduce)};
}

std::string parameterList(const sema::Function& kernel, bool reducesToValue) {
  std::string text;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const sema::Variable& parameter = *kernel.parameters[i];
    const std::string element = cppType(parameter.type.innermost());
    if (i != 0) text += ", ";
    if (parameter.storage == Storage::Value || parameter.storage == Storage::ConstantArray) {
      text += fmt::format("const {} {}", element, nameOf(kernel, i));
      for (const sema::Type* type = &parameter.type; type->isArray(); type = type->element)
        text += fmt::format("[{}]", type->length);
    } else if (reducesToValue && isCopiedBack(parameter.storage)) {
      text += fmt::format("{}& {}", element, nameOf(kernel, i));
    } else {
      text += fmt::format("const ::brook::Stream< {} >& {}", element, nameOf(kernel, i));
    }
  }
  return text;
}

class OperatorWriter {
public:
  OperatorWriter(const Kernel& kernel, const Options& options, bool reducesToValue)
      : layout_(kernel.layout),
        kernel_(*layout_.kernel),
        symbol_(kernel.symbol()),
        options_(options),
        reducesToValue_(reducesToValue) {}

  std::string run() && {
    text_ =
        fmt::format("\nvoid {}::operator()({})\n{{\n", classNameOf(kernel_), parameterList(kernel_, reducesToValue_));
    line("static const void* __brook_table[] = {{\"cal\", {0}, \"cpu\", {1}, NULL, NULL}};", symbol_,
         options_.hasSourceKernels ? fmt::format("BROOK_SOURCE_ENTRY({}_source)", symbol_) : "NULL");
    line("::brook::Kernel __brook_kernel(__brook_table, ::brook::{});",
         kernel_.isReduction ? "KERNEL_REDUCE" : "KERNEL_MAP");
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) push(*kernel_.parameters[i], nameOf(kernel_, i));
    if (layout_.hasDomainConstants) {
      for (const char* lanes : {"_domainOffset", "_domainSize"}) {
        pushConstant("::int4", fmt::format("{0} ? ::int4({0}[0], {0}[1], {0}[2], {0}[3]) : ::int4(0, 0, 0, 0)", lanes));
      }
    }
    launch();
    return std::move(text_) + epilogue_ + "}\n";
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    ((text_ += "  ") += fmt::format(format, std::forward<Args>(args)...)) += '\n';
  }

  void pushConstant(std::string_view type, std::string_view value) {
    line("::brook::Constant< {} > __constant{}({});", type, ++count_, value);
    line("__brook_kernel.PushConstant(__constant{});", count_);
  }

  void push(const sema::Variable& parameter, const std::string& name) {
    switch (parameter.storage) {
      case Storage::Value:
        for (const sema::Leaf& leaf : leavesOf(parameter.type)) pushConstant(cppType(leaf.type), name + leaf.path);
        return;
      case Storage::ConstantArray: return pushArray(parameter.type, name);
      case Storage::Stream: return line("__brook_kernel.PushStream({});", name);
      case Storage::Output: return line("__brook_kernel.PushOutput({});", name);
      case Storage::Gather: return line("__brook_kernel.PushGatherStream({});", name);
      case Storage::Scatter: return line("__brook_kernel.PushScatterStream({});", name);
      default: break;
    }
    if (!reducesToValue_) return line("__brook_kernel.PushReduceStream({});", name);
    line("unsigned int __one = 1;");
    line("::brook::Stream< {} > __result(1, &__one);", cppType(parameter.type));
    line("__brook_kernel.PushReduce(__result);");
    epilogue_ = fmt::format("  __result.write(&{});\n", name);
  }

  void pushArray(const sema::Type& array, const std::string& name) {
    const sema::Type& element = array.innermost();
    const std::uint64_t slots = array.leafCount();
    const unsigned id = ++count_;
    std::string sizes;
    for (const sema::Type* type = &array; type->isArray(); type = type->element) {
      sizes = fmt::format("{}{}{}", type->length, sizes.empty() ? "" : ", ", sizes);
    }
    const std::string elements = fmt::format("reinterpret_cast<const {}*>({})", cppType(element), name);
    if (element.isStruct()) {
      spreadFields(element, elements, slots, id);
      line("::brook::Constant< ::uint4 > __constant{0}(__slots{0}, {1});", id, slots);
    } else {
      line("::brook::Constant< {} > __constant{}({}, {});", cppType(element), id, elements, slots);
    }
    line("unsigned int __sizes{}[] = {{{}}};", id, element.isStruct() ? std::to_string(slots) : sizes);
    line("__brook_kernel.PushConstantBuffer(__constant{0}, {1}, __sizes{0});", id,
         element.isStruct() ? 1 : array.rank());
  }

  /// Gives each field a slot of its own, with narrow integers widened.
  void spreadFields(const sema::Type& element, const std::string& elements, std::uint64_t slots, unsigned id) {
    const std::vector<sema::Leaf> leaves = leavesOf(element);
    line("::uint4 __slots{}[{}];", id, slots);
    line("for (unsigned int __i = 0; {} && __i < {}; ++__i) {{", elements, slots / leaves.size());
    line("  const {}& __element = {}[__i];", cppType(element), elements);
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      const sema::Type& type = leaves[k].type;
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
    if (kernel_.groupSize != 0) line("unsigned int __group[] = {{{}, 1, 1}};", kernel_.groupSize);
    line("::brook::ArgumentInfo __info = {{_domainOffset, _domainSize, {}}};",
         kernel_.groupSize != 0 ? "__group" : "NULL");
    if (kernel_.groupSize != 0) {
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

  const abi::Layout& layout_;
  const sema::Function& kernel_;
  std::string symbol_;
  const Options& options_;
  bool reducesToValue_;
  std::string text_, epilogue_;
  unsigned count_ = 0;
};

}  // namespace

std::string classesOf(std::span<const Kernel> kernels) {
  std::string text;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const sema::Function& kernel = *kernels[i].layout.kernel;
    if (!kernels[i].isGatherForm) text += fmt::format("\nclass {}\n{{\npublic:\n", classNameOf(kernel));
    for (const bool reducesToValue : formsOf(kernel))
      text += fmt::format("  void operator()({});\n", parameterList(kernel, reducesToValue));
    if (i + 1 < kernels.size() && kernels[i + 1].isGatherForm) continue;
    text += fmt::format("  EXTENDCLASS();\n}};\nextern __THREAD__ {} {};\n", classNameOf(kernel), kernel.name);
  }
  return text;
}

std::string operatorsOf(const Kernel& kernel, const Options& options) {
  std::string text;
  for (const bool reducesToValue : formsOf(*kernel.layout.kernel))
    text += OperatorWriter(kernel, options, reducesToValue).run();
  return kernel.isGatherForm ? text
                             : text + fmt::format("__THREAD__ {} {};\n", classNameOf(*kernel.layout.kernel),
                                                  kernel.layout.kernel->name);
}

}  // namespace brcc::stub
