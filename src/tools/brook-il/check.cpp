#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "core/il/reader.h"
#include "core/il/target.h"
#include "core/system/system.h"
#include "tools/brook-il/commands.h"

namespace brcc::tool {
namespace {

Target targetNamed(std::string_view name) {
  const auto* found = std::ranges::find(targetNames, name);
  if (found == targetNames.end()) throw std::runtime_error("--target takes r700 or evergreen");
  return static_cast<Target>(found - targetNames.begin());
}

}  // namespace

std::string readFile(std::string_view path) {
  std::ifstream file(system::pathOf(path), std::ios::binary);
  if (!file || std::filesystem::is_directory(system::pathOf(path)))
    throw std::system_error(file ? EISDIR : errno, std::generic_category(), fmt::format("cannot read '{}'", path));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::optional<il::Program> readReporting(std::string_view path, std::string_view text, std::optional<Target> target) {
  il::Diagnostics diagnostics;
  std::optional<il::Program> program = il::read(text, diagnostics, target ? il::Syntax::Amd : il::Syntax::Extended);
  if (program && target) il::checkTarget(*program, *target, diagnostics);
  for (const il::Diagnostic& diagnostic : diagnostics.all())
    fmt::print(stderr, "{}:{}{}: {}: {}\n", path, diagnostic.line,
               diagnostic.column != 0 ? fmt::format(":{}", diagnostic.column) : "",
               diagnostic.severity == il::Severity::Error ? "error" : "warning", diagnostic.message);
  return diagnostics.hasErrors() ? std::nullopt : program;
}

int check(Arguments arguments) {
  std::vector<std::string_view> paths;
  std::optional<Target> target;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    constexpr std::string_view joined = "--target=";
    if (arguments[i] == "--target") {
      target = targetNamed(++i < arguments.size() ? arguments[i] : "");
    } else if (arguments[i].starts_with(joined)) {
      target = targetNamed(arguments[i].substr(joined.size()));
    } else {
      paths.push_back(arguments[i]);
    }
  }
  if (paths.empty()) throw std::runtime_error("check needs a file");
  int status = 0;
  for (const std::string_view path : paths)
    if (!readReporting(path, readFile(path), target)) status = 1;
  return status;
}

}  // namespace brcc::tool
