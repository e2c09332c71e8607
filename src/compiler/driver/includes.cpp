#include "compiler/driver/includes.h"

#include <llvm/Support/Path.h>

#include <filesystem>

#include "compiler/syntax/words.h"
#include "core/system/system.h"

namespace brcc::driver {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> generatedNames(const Options& options) {
  const std::string& name = options.stubs.name;
  if (options.stubs.dialect == Dialect::Stanford) return {name + (options.stubs.isHeaderOnly ? ".hpp" : ".cpp")};
  return {name + ".h", name + "_gpu.h", name + ".cpp"};
}

/// With forward slashes, and in the letter case of the file.
std::string nativeName(const syntax::Include& include, const Options& options) {
  std::string name = llvm::sys::path::convert_to_slash(include.name, llvm::sys::path::Style::windows);
  if (!include.isMissing()) {
    const llvm::StringRef ending = llvm::StringRef(include.path).take_back(name.size());
    return ending.equals_insensitive(name) ? ending.str() : name;
  }
  for (const std::string& generated : generatedNames(options)) {
    if (llvm::StringRef(generated).equals_insensitive(name)) return generated;
  }
  // In quotes, "Math.h" may be the program's own, in a folder that only the C++ compiler is told of.
  const std::string_view known = syntax::wellKnownHeader(name);
  const bool mayBeOwn = include.isQuoted && name.find('/') == std::string::npos;
  return known.empty() || mayBeOwn ? name : std::string(known);
}

/// Whether the folder of the outputs has another file of that name, or will have after this or a sibling's compile.
bool isHidden(const fs::path& header, const std::string& name, const fs::path& folder, const Options& options) {
  std::error_code ignored;
  const fs::path spelled = system::pathOf(name);
  if (fs::equivalent(header, folder / spelled, ignored)) return false;
  const auto generated = generatedNames(options);
  return std::ranges::find(generated, name) != generated.end() || fs::exists(folder / spelled, ignored) ||
         (header.filename() == spelled && fs::exists(fs::path(header).replace_extension(".br"), ignored));
}

}  // namespace

void respellIncludes(std::span<syntax::Include> includes, const Options& options) {
  for (syntax::Include& include : includes) {
    const std::string name = nativeName(include, options);
    include.isForeign = name != include.name;
    if (include.isForeign)
      include.respelling = fmt::format(fmt::runtime(include.isQuoted ? "#include \"{}\"" : "#include <{}>"), name);
    if (include.isMissing()) continue;
    const fs::path folder = fs::absolute(system::pathOf(options.prefix)).parent_path();
    const fs::path header = fs::absolute(system::pathOf(include.path));
    if (isHidden(header, name, folder, options))
      include.respelling = stub::includeOf(fs::proximate(header, folder).generic_string());
  }
}

}  // namespace brcc::driver
