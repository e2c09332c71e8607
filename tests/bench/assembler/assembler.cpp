#include "bench/assembler/assembler.h"

#include <charconv>
#include <fstream>

namespace brcc::bench {
namespace {

Assembled parse(const std::string& line) {
  if (line.starts_with('!')) return {.refusal = line.substr(1)};
  Assembled result;
  for (std::size_t at = 0; (at = line.find_first_not_of(" \r", at)) != std::string::npos;) {
    const auto [end, error] = std::from_chars(&line[at], line.data() + line.size(), result.tokens.emplace_back(), 16);
    if (error != std::errc()) throw std::runtime_error("the assembler wrote something other than tokens");
    at = end - line.data();
  }
  return result;
}

}  // namespace

std::vector<Assembled> Assembler::assemble(std::span<const std::string> shaders) const {
  const std::filesystem::path in = work_.path() / "shaders", out = work_.path() / "tokens";
  {
    std::ofstream file(in, std::ios::binary);
    for (const std::string& shader : shaders) file << shader << '\0';
  }
  spawn({command_, in.string(), out.string()});
  std::vector<Assembled> results;
  std::ifstream file(out, std::ios::binary);
  for (std::string line; std::getline(file, line);) results.push_back(parse(line));
  if (results.size() != shaders.size()) throw std::runtime_error("the assembler did not write a line for each shader");
  return results;
}

}  // namespace brcc::bench
