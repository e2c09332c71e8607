#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "core/il/reader.h"
#include "tools/brook-il/commands.h"

namespace brcc::tool {

std::string readFile(std::string_view path) {
  std::ifstream file(std::string(path), std::ios::binary);
  if (!file || std::filesystem::is_directory(path))
    throw std::system_error(file ? EISDIR : errno, std::generic_category(), fmt::format("cannot read '{}'", path));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::optional<il::Program> readReporting(std::string_view path, std::string_view text) {
  il::Diagnostics diagnostics;
  std::optional<il::Program> program = il::read(text, diagnostics);
  for (const il::Diagnostic& diagnostic : diagnostics.all())
    fmt::print(stderr, "{}:{}{}: {}: {}\n", path, diagnostic.line,
               diagnostic.column != 0 ? fmt::format(":{}", diagnostic.column) : "",
               diagnostic.severity == il::Severity::Error ? "error" : "warning", diagnostic.message);
  return program;
}

int check(Arguments arguments) {
  if (arguments.empty()) throw std::runtime_error("check needs a file");
  int status = 0;
  for (const std::string_view path : arguments)
    if (!readReporting(path, readFile(path))) status = 1;
  return status;
}

}  // namespace brcc::tool
