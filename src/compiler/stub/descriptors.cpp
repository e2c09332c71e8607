// The IL, and the descriptors that bind it to a kernel's arguments.
#include <llvm/ADT/StringExtras.h>

#include "compiler/stub/parts.h"
#include "core/signature/descriptor.h"
#include "core/support/quote.h"

namespace brcc::stub {
namespace {

using namespace signature;

/// That Microsoft's compiler takes.
constexpr std::size_t longestLiteral = 65535;

void appendAsString(std::string& text, std::string_view il) {
  text.reserve(text.size() + il.size() * 3 / 2);
  for (std::size_t end = 0; !il.empty(); il.remove_prefix(end)) {
    end = il.find('\n') + 1;
    text += "\n    ";
    appendQuoted(text, il.substr(0, end));
  }
}

void appendAsChars(std::string& text, std::string_view il) {
  text += " {\n";
  for (const char c : il) {
    constexpr std::string_view digits = "0123456789abcdef";
    text += {'0', 'x', digits[c >> 4 & 7], digits[c & 15], ','};
    if (c == '\n') text += '\n';
  }
  text += "0x00}";
}

std::string_view nameOf(Usage usage) {
  switch (usage) {
    case Usage::StreamShape: return "CONST_STREAMSHAPE";
    case Usage::BufferShape: return "CONST_BUFFERSHAPE";
    case Usage::Fold:
    case Usage::Tiles:
    case Usage::ReductionFactor: return "CONST_REDUCTIONFACTOR";
    case Usage::SizeBeforeResizing: return "BROOK_SIZE_BEFORE_RESIZING";
    case Usage::Strides: return "CONST_STRIDES";
    case Usage::Pitch: return "CONST_BUFFERPITCH";
    case Usage::Value:
    case Usage::DomainOffset:
    case Usage::DomainSize: break;
  }
  return "CONST_USER_PARAM";
}

std::string bindingsOf(const PassDescriptor& pass) {
  std::string text;
  const auto add = [&]<class... Values>(fmt::format_string<Values...> call, Values&&... values) {
    text += "\n            " + fmt::format(call, std::forward<Values>(values)...);
  };
  const auto addFields = [&](std::string_view direction, const std::vector<FieldBinding>& fields) {
    for (const auto& [argument, field, isRandomAccess] : fields)
      add(".{}({}, {}, brook::ACCESS_{})", direction, argument, field, isRandomAccess ? "RANDOM" : "STREAM");
  };
  for (const auto& [argument, usage] : pass.constants) add(".constant({}, brook::{})", argument, nameOf(usage));
  for (const int array : pass.constantArrays) add(".constArray({}, 0)", array);
  addFields("input", pass.inputs);
  addFields("output", pass.outputs);
  addFields("output", pass.scatters);
  for (const UavBinding& uav : pass.uavs) add(".uav({}, {}, {}, {})", uav.argument, uav.field, uav.rank, uav.parts);
  if (pass.isCompute) add(".computeShader()");
  if (const auto& box = pass.groupBox) add(".boxGroups({}, {}, {})", (*box)[0], (*box)[1], (*box)[2]);
  if (pass.hasExactDomain) add("BROOK_IF_EXTENDED(.exactDomain())");
  if (pass.tallies) add(".tallies()");
  if (pass.pushesAtMostOnce) add(".pushesAtMostOnce()");
  return text;
}

/// Prints a descriptor as an expression, and the IL that it names as definitions before that.
class DescriptorPrinter {
public:
  DescriptorPrinter(const Options& options, bool isReduction, std::string& definitions)
      : options_(options), isReduction_(isReduction), definitions_(definitions) {}

  std::string print(const Descriptor& descriptor) {
    const KernelFacts& facts = descriptor.facts;
    std::string calls = "brook::KernelDesc()";
    for (const TechniqueDescriptor& technique : descriptor.techniques)
      calls += technique.form >= Form::General ? ifExtended([&] { return print(technique); }) : print(technique);
    if (facts.runsOverInput) calls += "\n    .runsOverInput()";
    for (const auto& [number, message] : facts.messages)
      calls += fmt::format("\n    .message({}, {}, {})", number, quote(message.text), message.isAssertion);
    if (facts.indexesByFloats) calls += "\n    BROOK_IF_EXTENDED(.indexesByFloats())";
    for (const int argument : facts.planeGathers)
      calls += fmt::format("\n    BROOK_IF_EXTENDED(.planeGather({}))", argument);
    if (isReduction_) calls += lawsOf(descriptor);
    const std::string names = llvm::join(facts.argumentNames, " ");
    return calls + fmt::format("\n    BROOK_IF_EXTENDED(.argumentNames({}))", quote(names));
  }

private:
  /// Hides some calls, and the definitions that they need, from AMD's headers.
  std::string ifExtended(auto printCalls) {
    constexpr std::string_view begin = "\n#ifdef BROOK_EXTENSIONS", end = "\n#endif";
    definitions_ += begin;
    const std::string calls = printCalls();
    definitions_ += end;
    return fmt::format("{}{}{}", begin, calls, end);
  }

  std::string print(const TechniqueDescriptor& technique) {
    constexpr std::array marks{"", ".addressTranslation()", ".general()", ".serial()", ".grouped({})"};
    std::string calls = "\n    .technique(brook::Technique()";
    calls += fmt::format(fmt::runtime(marks[static_cast<std::size_t>(technique.form)]), technique.roundLength);
    for (const PassDescriptor& pass : technique.passes) {
      definitions_ += fmt::format("\nconst char {}[] =", pass.name);
      const bool isChars = options_.writesIlAsChars || pass.il.size() >= longestLiteral;
      (isChars ? appendAsChars : appendAsString)(definitions_, pass.il);
      definitions_ += ";\n";
      calls +=
          fmt::format("\n        .pass(brook::Pass(\"{0}\")\n            .image({0}){1})", pass.name, bindingsOf(pass));
    }
    return calls + ')';
  }

  /// AMD's headers are to refuse a reduction that their runtime would get wrong whatever its data.
  std::string lawsOf(const Descriptor& reduction) {
    const Order order = reduction.facts.order;
    std::string calls = order == Order::Sequential ? "\n    .isSequential()"
                        : order == Order::Free     ? "\n    BROOK_IF_EXTENDED(.commutes())"
                                                   : "";
    for (const auto& [x, y, z, w] : reduction.facts.identity)
      calls += fmt::format("\n    BROOK_IF_EXTENDED(.identity({:#x}u, {:#x}u, {:#x}u, {:#x}u))", x, y, z, w);
    for (const Descriptor& part : reduction.parts) {
      calls += part.part == Part::MappingFold
                   ? fmt::format("\n    .mappingFold({})", print(part))
                   : ifExtended([&] { return fmt::format("\n    .foldOperator({})", print(part)); });
    }
    return calls;
  }

  const Options& options_;
  bool isReduction_;
  std::string& definitions_;
};

}  // namespace

std::string descriptorsOf(const Unit& unit, std::string (*define)(const Kernel&, std::string_view description)) {
  std::string text = R"(#include "brook/KernelDesc.h"

#ifdef BROOK_EXTENSIONS
#define BROOK_IF_EXTENDED(call) call
#define BROOK_SIZE_BEFORE_RESIZING CONST_SHAPEBEFORERESIZE
#else
#define BROOK_IF_EXTENDED(call)
#define BROOK_SIZE_BEFORE_RESIZING CONST_STREAMSHAPE
#endif

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif
namespace {
)";
  for (const Kernel& kernel : unit.kernels) {
    const std::string description =
        DescriptorPrinter(unit.options, kernel.signature.isReduction, text).print(descriptorOf(kernel));
    text += define(kernel, description);
  }
  text += "\n}\n#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n";
  return text;
}

}  // namespace brcc::stub
