// NVRTC. A "binary" is the size of a shared library for the host, and then its bytes.
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cuda/stand_in/stand_in.h"

namespace {

struct Program {
  std::string source, log, binary;
};

std::vector<std::string> compiled;

std::string contentsOf(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

int give(const std::string& text, char* target) {
  std::memcpy(target, text.c_str(), text.size() + 1);
  return 0;
}

int give(auto value, auto* target) {
  *target = value;
  return 0;
}

constexpr const char* entries = R"(
extern "C" void* places() { return &place; }
extern "C" void run(const std::byte* arguments) { callPacked(brook_kernel, arguments); }
)";

}  // namespace

const std::vector<std::string>& brcc::stand_in::sources() { return compiled; }

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int nvrtcVersion(int* major, int* minor) { return give(12, major) + give(0, minor); }
int nvrtcGetNumSupportedArchs(int* count) { return give(1, count); }
int nvrtcGetSupportedArchs(int* list) { return give(90, list); }
int nvrtcCreateProgram(Program** program, const char* source) { return give(new Program{source}, program); }
int nvrtcDestroyProgram(Program** program) {
  delete *program;
  return 0;
}

int nvrtcCompileProgram(Program* program) {
  compiled.push_back(program->source);
  std::string folder = std::filesystem::temp_directory_path() / "stand-in-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return 1;
  std::ofstream(folder + "/kernel.cpp") << program->source << entries;
  const int status =
      std::system(fmt::format("cd '{}' && '{}' -std=c++20 -O1 -w -ffp-contract=off -fno-strict-aliasing "
                              "-fno-gnu-unique -shared -fPIC -include '{}' kernel.cpp -o kernel.so 2>log",
                              folder, HOST_COMPILER, BUILT_INS)
                      .c_str());
  const std::string library = contentsOf(folder + "/kernel.so");
  program->binary = fmt::format("{} {}", library.size(), library);
  program->log = contentsOf(folder + "/log");
  std::filesystem::remove_all(folder);
  return status;
}

int nvrtcGetProgramLogSize(Program* program, std::size_t* size) { return give(program->log.size() + 1, size); }
int nvrtcGetProgramLog(Program* program, char* text) { return give(program->log, text); }
int nvrtcGetCUBINSize(Program* program, std::size_t* size) { return give(program->binary.size() + 1, size); }
int nvrtcGetCUBIN(Program* program, char* text) { return give(program->binary, text); }
}
// NOLINTEND(readability-identifier-naming)
