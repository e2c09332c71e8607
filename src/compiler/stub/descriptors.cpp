// NAME_gpu.h: the IL, and the descriptors that bind it to a kernel's arguments.
#include "compiler/stub/parts.h"
#include "core/support/quote.h"

namespace brcc::stub {
namespace {

using Usage = abi::Constant::Usage;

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
    text += {'0', 'x', "0123456789abcdef"[c >> 4 & 7], "0123456789abcdef"[c & 15], ','};
    if (c == '\n') text += '\n';
  }
  text += "0x00}";
}

std::string_view nameOf(Usage usage) {
  switch (usage) {
    case Usage::StreamShape: return "CONST_STREAMSHAPE";
    case Usage::BufferShape: return "CONST_BUFFERSHAPE";
    case Usage::ReductionFactor: return "CONST_REDUCTIONFACTOR";
    case Usage::SizeBeforeResizing: return "BROOK_SIZE_BEFORE_RESIZING";
    case Usage::Pitch: return "CONST_BUFFERPITCH";
    default: return "CONST_USER_PARAM";
  }
}

std::string bindingsOf(const abi::Layout& layout, const abi::Technique& technique, const abi::Pass& pass) {
  std::string text;
  const auto add = [&](std::string_view call) { (text += "\n            ") += call; };
  const auto addField = [&](std::string_view direction, const abi::Field& field) {
    add(fmt::format(".{}({}, {}, brook::ACCESS_{})", direction, field.argument, field.leaf,
                    field.parameter->type.isArray() ? "RANDOM" : "STREAM"));
  };
  for (const abi::Constant& constant : technique.constants) {
    add(fmt::format(".constant({}, brook::{})", constant.field.argument, nameOf(constant.usage)));
  }
  for (const abi::Field& array : layout.constantArrays) add(fmt::format(".constArray({}, 0)", array.argument));
  for (const abi::Field& input : layout.inputs) addField("input", input);
  for (const abi::Field& output : pass.outputs) addField("output", output);
  for (const abi::Field& scatter : pass.scatters) addField("output", scatter);
  if (layout.kernel->groupSize != 0) add(".computeShader()");
  if (!technique.constants.empty() && technique.constants.back().usage == Usage::DomainSize)
    add("BROOK_IF_EXTENDED(.exactDomain())");
  return text;
}

std::string argumentNames(const sema::Function& kernel) {
  std::string names;
  for (const sema::Variable* parameter : kernel.parameters) {
    const bool isSplit = parameter->storage == sema::Storage::Value;
    for (const sema::Leaf& leaf : isSplit ? leavesOf(parameter->type) : std::vector<sema::Leaf>(1)) {
      names += fmt::format("{}{}{}", names.empty() ? "" : " ", parameter->name.empty() ? "unnamed" : parameter->name,
                           leaf.path);
    }
  }
  return names;
}

}  // namespace

void appendDescriptors(std::string& text, const Kernel& kernel, const Options& options) {
  const abi::Layout& layout = kernel.layout;

  std::string descriptor = fmt::format("\nconst brook::KernelDesc {}_desc = brook::KernelDesc()", kernel.symbol());
  for (const abi::Technique* technique : {&layout.plain, &layout.translated}) {
    const std::vector<std::string>& shaders = technique->isTranslated ? kernel.translated : kernel.plain;
    if (shaders.empty()) continue;
    descriptor +=
        fmt::format("\n    .technique(brook::Technique(){}", technique->isTranslated ? ".addressTranslation()" : "");
    for (std::size_t pass = 0; pass < shaders.size(); ++pass) {
      const std::string name = fmt::format("{}_desc_tech{:d}_pass{}", kernel.symbol(), technique->isTranslated, pass);
      text += fmt::format("\nconst char {}[] =", name);
      (options.writesIlAsChars ? appendAsChars : appendAsString)(text, shaders[pass]);
      text += ";\n";
      descriptor += fmt::format("\n        .pass(brook::Pass(\"{0}\")\n            .image({0}){1})", name,
                                bindingsOf(layout, *technique, layout.passes[pass]));
    }
    descriptor += ')';
  }
  text +=
      descriptor + fmt::format("\n    BROOK_IF_EXTENDED(.argumentNames({1}));\nconst void* const {0} = &{0}_desc;\n",
                               kernel.symbol(), quote(argumentNames(*layout.kernel)));
}

}  // namespace brcc::stub
