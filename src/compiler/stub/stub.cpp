#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <set>

#include "compiler/stub/parts.h"
#include "compiler/syntax/words.h"

namespace brcc::stub {
namespace {

std::string namespaceOf(const std::string& name, const syntax::Preprocessed& source) {
  std::uint64_t hash = llvm::xxh3_64bits(name);
  for (const syntax::Token& token : source.inclusions[0].tokens) hash = hash * 31 + llvm::xxh3_64bits(token.text);
  return fmt::format("__brook_{:016x}", hash);
}

}  // namespace

const sema::Function& Unit::functionOf(const Kernel& kernel) const {
  const auto isThis = [&](const sema::Launchable& each) { return each.kernel->name == kernel.signature.name; };
  const sema::Launchable& found = *std::ranges::find_if(module.launchable, isThis);
  return *std::array{found.kernel, found.mappingFold, found.foldOperator}[static_cast<int>(kernel.signature.part)];
}

/// AMD's form, made valid and, by the hash, distinct from that of another file of the same name.
std::string guarded(std::string_view name, const std::string& contents) {
  std::string guard;
  for (const char c : name) guard += llvm::isAlnum(c) ? llvm::toUpper(c) : '_';
  guard = fmt::format("_{}_AUTO_GENERATED_H_{:08X}", guard, static_cast<std::uint32_t>(llvm::xxh3_64bits(contents)));
  return fmt::format("{0}#ifndef {1}\n#define {1}\n\n{2}\n#endif\n", banner, guard, contents);
}

/// A header's name has no escapes, but a line splice breaks a trigraph.
std::string includeOf(std::string file) {
  for (std::size_t at = 0; (at = file.find("??", at)) != std::string::npos;) file.insert(++at, "\\\n");
  return file.find('"') == std::string::npos ? fmt::format("#include \"{}\"", file)
                                             : fmt::format("#include <{}>", file);
}

std::string macroDefinitions(const Options& options) {
  std::string text;
  for (const auto& [name, value] : options.macros)
    text += fmt::format("\n#ifndef {}\n#define {} {}\n#endif\n", name.substr(0, name.find('(')), name, value);
  return text;
}

std::string optionalTypes(const Unit& unit) {
  std::set<std::string_view> names;
  // What only the host uses may come from a header that we have not read.
  for (const sema::ItemUse& use : unit.module.items) {
    if (use.isForKernels || (use.isValid && isStreamElement(*use.item, unit.host) && use.hasWideTypes))
      names.insert(use.optionalTypes.begin(), use.optionalTypes.end());
  }
  for (const std::string_view name : unit.host.streams().elementTypes) {
    if (unit.outline.declaring(name).empty()) names.insert(name);
  }
  std::set<std::string> lines;
  for (const std::string_view name : names) {
    if (name == "double3" || name == "double4" || syntax::isLongVectorType(name))
      lines.insert("#include \"brook/WideVectors.h\"\n");
    if (!syntax::isReducedPrecisionType(name)) continue;
    const sema::Type type = *sema::unreservedType(name);
    const bool isHalf = type.encoding == sema::Encoding::Plain;
    lines.insert(isHalf ? fmt::format("typedef {} {};\n", plainName(type), name) : "#include \"brook/FixedPoint.h\"\n");
  }
  return llvm::join(lines, "");
}

std::string cppName(std::string_view name) {
  return syntax::isTakenInCpp(name) ? fmt::format("{}__", name) : std::string(name);
}

std::vector<File> generate(std::span<const Kernel> kernels, const sema::Module& module, const syntax::Outline& outline,
                           syntax::HostCode& host, const Options& options, const SourceManager& sources,
                           Diagnostics& diagnostics) {
  removeHelpers(module, outline, host);
  const Unit unit{kernels, module,  outline,     host,
                  options, sources, diagnostics, namespaceOf(options.name, outline.source())};
  return options.dialect == Dialect::Stanford ? stanfordFiles(unit) : brookPlusFiles(unit);
}

}  // namespace brcc::stub
