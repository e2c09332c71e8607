#include "compiler/driver/depfile.h"

#include <llvm/Support/Path.h>

#include <set>

#include "compiler/driver/options.h"

namespace brcc::driver {
namespace {

/// As GCC does it: backslashes are special only before a blank, and the colon of a drive is not.
std::string escaped(std::string_view nativePath) {
  const std::string path = llvm::sys::path::convert_to_slash(nativePath);
  const llvm::StringRef root = llvm::sys::path::root_name(path);
  std::string text = root.ends_with(":") ? root.str() : "";
  std::size_t backslashes = 0;
  for (const char c : path.substr(text.size())) {
    if (c == '\n' || c == '\r') throw Failure("a depfile cannot name a file with a line break in its path");
    if (c == ' ' || c == '\t') text.append(backslashes + 1, '\\');
    if (c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return text;
}

}  // namespace

std::string depfile(std::string_view target, const syntax::Preprocessed& source) {
  std::string text = escaped(target) + ':';
  std::set<std::string_view> seen;
  for (const syntax::Inclusion& inclusion : source.inclusions) {
    if (!inclusion.isLibrary && seen.insert(inclusion.file->name).second)
      text += " \\\n  " + escaped(inclusion.file->name);
  }
  return text + '\n';
}

}  // namespace brcc::driver
