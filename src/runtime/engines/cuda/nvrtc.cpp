#include "runtime/engines/cuda/nvrtc.h"

#include <fmt/format.h>

#include "core/system/system.h"

namespace brcc::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int oldestMajor = 11;

std::string fileNameOf(int major) {
#ifdef _WIN32
  return fmt::format("nvrtc64_{}{}_0.dll", major, major == oldestMajor ? 2 : 0);
#else
  return fmt::format("libnvrtc.so.{}{}", major, major == oldestMajor ? ".2" : "");
#endif
}

/// NVIDIA's packages beside the Python package, the system's own search path, and then the toolkit.
std::vector<fs::path> foldersFor(int major) {
  const fs::path packages = (system::ownFile() / "../../../../nvidia").lexically_normal();
  const fs::path toolkit = system::pathInVariable("CUDA_PATH").value_or("/usr/local/cuda");
  return {packages / fmt::format("cu{}", major) / "lib", packages / "cuda_nvrtc/lib", {}, toolkit / "lib64"};
}

/// NVRTC asks for its second library by name alone.
void loadBuiltinsIn(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored))
    if (file.filename().string().starts_with("libnvrtc-builtins.so.")) system::Library{file};
}

}  // namespace

Nvrtc Nvrtc::find(int driver, int architecture) {
  for (int major = driver / 1000; major >= oldestMajor; --major) {
    for (const fs::path& folder : foldersFor(major)) {
      try {
        const Nvrtc found(system::Library(folder / fileNameOf(major)), architecture);
        loadBuiltinsIn(folder);
        return found;
      } catch (const std::runtime_error&) {
        continue;
      }
    }
  }
  throw device::Error(fmt::format(
      "the cuda engine needs NVRTC for compute capability {}.{}, as {} or an older one; install the CUDA toolkit, or "
      "for Python the extra 'cuda'",
      architecture / 10, architecture % 10, fileNameOf(driver / 1000)));
}

Nvrtc::Nvrtc(const system::Library& library, int architecture) {
  int (*countArchitectures)(int*) = nullptr;
  int (*listArchitectures)(int*) = nullptr;
  library.load(countArchitectures, "nvrtcGetNumSupportedArchs");
  library.load(listArchitectures, "nvrtcGetSupportedArchs");
  int count = 0;
  countArchitectures(&count);
  std::vector<int> known(count);
  listArchitectures(known.data());
  std::erase_if(known, [&](int other) { return other > architecture; });
  if (known.empty()) throw std::runtime_error("the device is too old");

  architecture_ = std::ranges::max(known);
  const bool isExact = architecture_ == architecture;
  target_ = fmt::format("--gpu-architecture={}_{}", isExact ? "sm" : "compute", architecture_);
  library.load(version_, "nvrtcVersion");
  library.load(create_, "nvrtcCreateProgram");
  library.load(destroy_, "nvrtcDestroyProgram");
  library.load(compile_, "nvrtcCompileProgram");
  library.load(log_.size, "nvrtcGetProgramLogSize");
  library.load(log_.text, "nvrtcGetProgramLog");
  library.load(code_.size, isExact ? "nvrtcGetCUBINSize" : "nvrtcGetPTXSize");
  library.load(code_.text, isExact ? "nvrtcGetCUBIN" : "nvrtcGetPTX");
}

std::string Nvrtc::version() const {
  int major = 0, minor = 0;
  version_(&major, &minor);
  return fmt::format("NVRTC {}.{} {}", major, minor, target_);
}

std::string Nvrtc::Output::of(Program program) const {
  std::size_t bytes = 0;
  std::string result(size(program, &bytes) == 0 ? bytes : 0, '\0');
  return !result.empty() && text(program, result.data()) == 0 ? result : std::string();
}

std::string Nvrtc::compile(const gpu::Translation& translation) const {
  Program created = nullptr;
  if (create_(&created, translation.source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0)
    throw device::Error("cannot build a kernel: NVRTC is out of memory");
  const auto destroy = [this](Program program) { destroy_(&program); };
  const std::unique_ptr<ProgramObject, decltype(destroy)> program(created, destroy);

  const std::string registers = fmt::format("--maxrregcount={}", translation.registers);
  std::vector<const char*> options{target_.c_str(), "--fmad=false", "--disable-warnings"};
  if (translation.registers != 0) options.push_back(registers.c_str());
  const bool isBuilt = compile_(created, static_cast<int>(options.size()), options.data()) == 0;
  std::string code = isBuilt ? code_.of(created) : std::string();
  if (code.empty())
    throw device::Unsupported(fmt::format("NVRTC cannot build the kernel: {}", log_.of(created).c_str()));
  return code;
}

}  // namespace brcc::cuda
