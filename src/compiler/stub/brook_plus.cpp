// The three files of Brook+. The stubs come before the host code, out of reach of its macros and namespaces.
#include <algorithm>

#include "compiler/stub/parts.h"

namespace brcc::stub {
namespace {

std::string hostPrototypes(const syntax::Outline& outline, const syntax::HostCode& host) {
  std::string text;
  for (const syntax::Item& item : outline.items()) {
    if (item.kind != syntax::ItemKind::Function || !item.hasBody || !host.isKept(item) || item.names[0] == "main")
      continue;
    const syntax::Tokens head(item.tokens.begin(), std::ranges::find(item.tokens, "{", &syntax::Token::text));
    const auto isNotC = [](const syntax::Token& token) {
      return token.is("static") || token.is("inline") || token.is('<') || token.is('=');
    };
    if (std::ranges::none_of(head, isNotC)) text += fmt::format("extern \"C\" {};\n", spell(head));
  }
  return text.empty() ? text : '\n' + text;
}

std::string streamSupport(const syntax::HostCode& host) {
  std::string text;
  if (host.streams().hasIterators) text += "\n#include \"brook/Iterator.h\"\n";
  if (!host.streams().edits.empty()) {
    text += fmt::format(R"(
#ifndef BROOK_HAS_EXTENTS
#define BROOK_HAS_EXTENTS
// The sizes in a stream declaration, x first.
struct {0}
{{
  {0}(unsigned int x, unsigned int y = 1, unsigned int z = 1, unsigned int w = 1)
  {{
    sizes[0] = x, sizes[1] = y, sizes[2] = z, sizes[3] = w;
  }}
  operator unsigned int*() {{ return sizes; }}
  unsigned int sizes[4];
}};
#endif
)",
                        syntax::extentsHelper);
  }
  return text;
}

std::string asVariable(const Kernel& kernel, std::string_view description) {
  return fmt::format("\nconst brook::KernelDesc {0}_desc = {1};\nconst void* const {0} = &{0}_desc;\n",
                     kernel.signature.symbol(), description);
}

}  // namespace

std::vector<File> brookPlusFiles(const Unit& unit) {
  const Options& options = unit.options;
  std::string header = "#include \"brook/KernelInterface.h\"\n#include \"brook/Stream.h\"\n" + optionalTypes(unit);
  header += exportTypes(unit);
  header += classesOf(unit);
  if (options.declaresHostFunctions) header += hostPrototypes(unit.outline, unit.host);
  File descriptors{"_gpu.h", std::string(banner) + descriptorsOf(unit, asVariable)};

  std::string source(options.isHeaderOnly ? "" : banner);
  source += "#include \"brook/brook.h\"\n" + includeOf(options.name + "_gpu.h") + '\n';
  if (!options.isHeaderOnly) source += includeOf(options.name + ".h") + '\n';
  if (options.hasSourceKernels) source += sourceKernels(unit, source);
  for (const Kernel& kernel : unit.kernels) source += operatorsOf(kernel.signature, unit);
  source += streamSupport(unit.host) + macroDefinitions(options) + '\n' + unit.host.text(options.hasLineDirectives);

  std::vector<File> files;
  if (options.isHeaderOnly) {
    header += '\n' + source;
  } else {
    files.push_back({".cpp", std::move(source)});
  }
  files.push_back({".h", guarded(options.name, header)});
  files.push_back(std::move(descriptors));
  return files;
}

}  // namespace brcc::stub
