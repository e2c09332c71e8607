#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "compiler/stub/parts.h"

namespace brcc::stub {
namespace {

/// AMD's form, made valid and, by the hash, distinct from that of another file of the same name.
std::string guarded(std::string_view name, const std::string& contents) {
  std::string guard;
  for (const char c : name) guard += llvm::isAlnum(c) ? llvm::toUpper(c) : '_';
  guard = fmt::format("_{}_AUTO_GENERATED_H_{:08X}", guard, static_cast<std::uint32_t>(llvm::xxh3_64bits(contents)));
  return fmt::format("{0}#ifndef {1}\n#define {1}\n\n{2}\n#endif\n", banner, guard, contents);
}

/// Another for each file, and the same each time.
std::string namespaceOf(const std::string& name, const syntax::Preprocessed& source) {
  std::uint64_t hash = llvm::xxh3_64bits(name);
  for (const syntax::Token& token : source.inclusions[0].tokens) hash = hash * 31 + llvm::xxh3_64bits(token.text);
  return fmt::format("__brook_{:016x}", hash);
}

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

std::string hostSupport(const syntax::HostCode& host, const Options& options) {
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
  for (const auto& [name, value] : options.macros) {
    text += fmt::format("\n#ifndef {}\n#define {} {}\n#endif\n", name.substr(0, name.find('(')), name, value);
  }
  return text;
}

}  // namespace

/// A header's name has no escapes, but a line splice breaks a trigraph.
std::string includeOf(std::string file) {
  for (std::size_t at = 0; (at = file.find("??", at)) != std::string::npos;) file.insert(++at, "\\\n");
  return file.find('"') == std::string::npos ? fmt::format("#include \"{}\"", file)
                                             : fmt::format("#include <{}>", file);
}

Files generate(std::span<const Kernel> kernels, const sema::Module& module, const syntax::Outline& outline,
               syntax::HostCode& host, const Options& options, const SourceManager& sources, Diagnostics& diagnostics) {
  removeHelpers(module, outline, host);
  const std::string ownNamespace = namespaceOf(options.name, outline.source());
  std::string header =
      "#include \"brook/KernelInterface.h\"\n#include \"brook/Stream.h\"\n" + exportTypes(module, host, diagnostics);
  header += classesOf(kernels, ownNamespace);
  if (options.declaresHostFunctions) header += hostPrototypes(outline, host);

  Files files{.header = guarded(options.name, header)};
  files.descriptors = std::string(banner) + R"(#include "brook/KernelDesc.h"

#ifdef BROOK_EXTENSIONS
#define BROOK_IF_EXTENDED(call) call
#define BROOK_SIZE_BEFORE_RESIZING CONST_SHAPEBEFORERESIZE
#else
#define BROOK_IF_EXTENDED(call)
#define BROOK_SIZE_BEFORE_RESIZING CONST_STREAMSHAPE
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
namespace {
)";
  for (const Kernel& kernel : kernels) appendDescriptors(files.descriptors, kernel, options);
  files.descriptors += "\n}\n#pragma GCC diagnostic pop\n";

  // The stubs come before the host code, out of reach of its macros and namespaces.
  std::string source = "#include \"brook/brook.h\"\n" + includeOf(options.name + "_gpu.h") + '\n';
  if (!options.isHeaderOnly) source += includeOf(options.name + ".h") + '\n';
  if (options.hasSourceKernels)
    source += sourceKernels(kernels, module, options, sources, 2 + std::ranges::count(source, '\n'));
  for (const Kernel& kernel : kernels) source += operatorsOf(kernel.signature, options, ownNamespace);
  source += hostSupport(host, options) + '\n' + host.text(options.hasLineDirectives);
  if (options.isHeaderOnly) {
    files.header = guarded(options.name, header + '\n' + source);
  } else {
    files.source = std::string(banner) + source;
  }
  return files;
}

}  // namespace brcc::stub
