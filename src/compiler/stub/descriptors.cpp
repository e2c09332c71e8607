// The IL, and the descriptors that bind it to a kernel's arguments.
#include "compiler/stub/parts.h"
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

std::string bindingsOf(const KernelSignature& kernel, const Technique& technique, const Pass& pass) {
  std::string text;
  const auto add = [&](std::string_view call) { (text += "\n            ") += call; };
  const auto addField = [&](std::string_view direction, const Field& field) {
    const std::string_view access = kernel.isRandomAccess(field) ? "RANDOM" : "STREAM";
    add(fmt::format(".{}({}, {}, brook::ACCESS_{})", direction, field.push, field.leaf, access));
  };
  for (const Constant& constant : technique.constants)
    add(fmt::format(".constant({}, brook::{})", constant.field.push, nameOf(constant.usage)));
  for (const Field& array : kernel.constantArrays) add(fmt::format(".constArray({}, 0)", array.push));
  for (const Field& input : kernel.inputs) addField("input", input);
  for (const Field& output : pass.outputs) addField("output", output);
  for (const Field& scatter : pass.scatters) addField("output", scatter);
  for (const auto& [push, leaf, rank, parts] : kernel.uavSlotsOf(pass))
    add(fmt::format(".uav({}, {}, {}, {})", push, leaf, rank, parts));
  if (kernel.isCompute() || technique.isTiled()) add(".computeShader()");
  if (const auto [x, y, z] = kernel.groupShape; kernel.hasBoxGroups())
    add(fmt::format(".boxGroups({}, {}, {})", x, y, z));
  if (technique.keepsToDomain()) add("BROOK_IF_EXTENDED(.exactDomain())");
  if (pass.tallies) add(".tallies()");
  return text;
}

std::string describe(const Kernel& compiled, const Options& options, std::string& text);

/// AMD's headers are to refuse a reduction that their runtime would get wrong whatever its data.
std::string lawsOf(const Kernel& compiled, const Options& options, std::string& text) {
  const KernelSignature& reduction = compiled.signature;
  std::string calls =
      reduction.order == Order::Sequential
          ? "\n    .isSequential()"
          : fmt::format("\n    BROOK_IF_EXTENDED(.{}())", reduction.order == Order::Free ? "commutes" : "keepsOrder");
  for (const auto& [x, y, z, w] : reduction.identity)
    calls += fmt::format("\n    BROOK_IF_EXTENDED(.identity({:#x}u, {:#x}u, {:#x}u, {:#x}u))", x, y, z, w);
  for (const Kernel& part : compiled.parts) {
    if (part.signature.part == Part::MappingFold) {
      calls += fmt::format("\n    .mappingFold({})", describe(part, options, text));
      continue;
    }
    text += "\n#ifdef BROOK_EXTENSIONS";
    calls += fmt::format("\n#ifdef BROOK_EXTENSIONS\n    .foldOperator({})\n#endif", describe(part, options, text));
    text += "\n#endif";
  }
  return calls;
}

/// Appends the kernel's IL to `text`.
std::string describe(const Kernel& compiled, const Options& options, std::string& text) {
  const KernelSignature& kernel = compiled.signature;
  std::string descriptor = "brook::KernelDesc()";
  for (const Technique* technique : kernel.techniques()) {
    const std::vector<std::string>& shaders = compiled.shadersOf(*technique);
    if (shaders.empty()) continue;
    const auto bracket = [&](std::string_view directive) {
      // AMD's headers are to refuse a kernel that has no other technique.
      if (!technique->isDirect || compiled.plain.empty()) return;
      text += directive;
      descriptor += directive;
    };
    bracket("\n#ifdef BROOK_EXTENSIONS");
    descriptor += "\n    .technique(brook::Technique()";
    descriptor += technique->isDirect ? ".direct()" : technique->isTranslated ? ".addressTranslation()" : "";
    if (technique->isTiled()) descriptor += fmt::format(".tiled({})", technique->roundLength);
    for (std::size_t pass = 0; pass < shaders.size(); ++pass) {
      const std::string name = kernel.passName(*technique, pass);
      text += fmt::format("\nconst char {}[] =", name);
      const bool isChars = options.writesIlAsChars || shaders[pass].size() >= longestLiteral;
      (isChars ? appendAsChars : appendAsString)(text, shaders[pass]);
      text += ";\n";
      descriptor += fmt::format("\n        .pass(brook::Pass(\"{0}\")\n            .image({0}){1})", name,
                                bindingsOf(kernel, *technique, technique->passes[pass]));
    }
    descriptor += ')';
    bracket("\n#endif");
  }
  if (kernel.runsOverInput()) descriptor += "\n    .runsOverInput()";
  for (const auto& [number, message] : kernel.messages)
    descriptor += fmt::format("\n    .message({}, {}, {})", number, quote(message.text), message.isAssertion);
  if (kernel.indexesByFloats) descriptor += "\n    BROOK_IF_EXTENDED(.indexesByFloats())";
  if (kernel.isReduction) descriptor += lawsOf(compiled, options, text);
  return descriptor + fmt::format("\n    BROOK_IF_EXTENDED(.argumentNames({}))", quote(kernel.pushNames()));
}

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
    const std::string description = describe(kernel, unit.options, text);
    text += define(kernel, description);
  }
  return text + "\n}\n#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n";
}

}  // namespace brcc::stub
