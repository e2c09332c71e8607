#include "engines/harness.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "runtime/device/module.h"
#include "runtime/engines/check/check_device.h"
#include "runtime/engines/cpu/target.h"

namespace brcc::test {
namespace {

/// Host memory that ends where a page starts that cannot be read.
class FencedBuffer final : public device::Buffer {
public:
  explicit FencedBuffer(std::size_t size)
      : size_(size),
        open_((size / page + 1) * page),
        start_(static_cast<std::byte*>(mmap(nullptr, open_ + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(start_, open_, PROT_READ | PROT_WRITE);
  }
  ~FencedBuffer() override { munmap(start_, open_ + page); }

  std::size_t size() const override { return size_; }
  std::byte* hostData() override { return start_ + open_ - size_; }

private:
  static constexpr std::size_t page = 1 << 16;

  std::size_t size_, open_;
  std::byte* start_;
};

std::unique_ptr<device::Buffer> allocate(device::Device& device, std::size_t bytes) {
  return device.info().engine == "cpu" ? std::make_unique<FencedBuffer>(bytes) : device.allocate(bytes);
}

}  // namespace

std::vector<std::string> run(device::Device& device, const Job& job) {
  return run(device, *device.load(lift::Module(job.il), {}), job);
}

std::vector<std::string> run(device::Device& device, device::Program& program, const Job& job) {
  std::vector<std::unique_ptr<device::Buffer>> buffers;
  const auto viewOf = [&](Stream stream) {
    stream.bytes.resize(std::max<std::size_t>(stream.size(), 1));
    device::Buffer& buffer = *buffers.emplace_back(allocate(device, stream.bytes.size()));
    device.wait(device.upload(stream.bytes.data(), buffer, {stream.bytes.size()}));
    device::View view = device::View::rectangle(&buffer, std::size_t{stream.lead} * stream.format.bytes(), stream.width,
                                                stream.height, stream.width + stream.gap, stream.format);
    view.missing = stream.missing;
    return view;
  };
  std::vector<device::View> inputs, outputs, uavs;
  std::ranges::transform(job.inputs, std::back_inserter(inputs), viewOf);
  std::ranges::transform(job.outputs, std::back_inserter(outputs), viewOf);
  std::ranges::transform(job.uavs, std::back_inserter(uavs), viewOf);
  const std::vector<std::span<const device::ConstantSlot>> constants(job.constants.begin(), job.constants.end());
  program.launch({inputs, outputs, viewOf(job.global), constants,
                  Box::rectangle(job.pixels.x, job.pixels.y, job.pixels.width, job.pixels.height), job.groups,
                  job.gridHeight, job.gridDepth, uavs});

  std::vector<std::string> results;
  for (const auto& buffer : std::span(buffers).subspan(inputs.size())) {
    device.finish(device.download(*buffer, results.emplace_back(buffer->size(), '\0').data(), {buffer->size()}),
                  *buffer);
  }
  return results;
}

std::vector<std::string> interpret(const Job& job) {
  struct Silence {
    Silence() { testing::internal::CaptureStderr(); }
    ~Silence() { testing::internal::GetCapturedStderr(); }
  };
  const Silence silence;
  return run(*check::makeDevice(), job);
}

testing::AssertionResult areEqual(const std::vector<std::string>& actual, const std::vector<std::string>& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    const std::size_t word = (std::ranges::mismatch(actual[i], expected[i]).in1 - actual[i].begin()) / 4;
    const auto wordOf = [&](const std::string& bytes) { return valuesOf<std::uint32_t>(bytes + "   ")[word]; };
    return testing::AssertionFailure() << fmt::format("word {} of result {} is {:#x}, not {:#x}", word, i,
                                                      wordOf(actual[i]), wordOf(expected[i]));
  }
  return testing::AssertionSuccess();
}

static std::vector<std::string> withCuda(std::vector<std::string> names) {
  const char* setting = std::getenv("BROOK_TEST_CUDA");
  if (setting != nullptr && std::string_view(setting) == "1") names.emplace_back("cuda");
  return names;
}

std::vector<std::string> engineNames() {
  std::vector<std::string> names;
#if BROOK_ENGINE_OPENCL
  names.emplace_back("opencl");
#endif
#if BROOK_ENGINE_CPU
  for (const cpu::Target& target : cpu::supportedTargets()) names.emplace_back(target.name);
  names.emplace_back("threads");
#endif
  return withCuda(names);
}

std::vector<std::string> oneOfEachEngine() {
  std::vector<std::string> names = engineNames();
  names.resize(BROOK_ENGINE_OPENCL);
#if BROOK_ENGINE_CPU
  names.emplace_back("cpu");
#endif
  return withCuda(names);
}

std::vector<std::string> withInterpreter(std::vector<std::string> names) {
  names.emplace_back("check");
  return names;
}

std::unique_ptr<device::Device> openEngine(const std::string& name) {
  if (name == "check") return check::makeDevice();
  const bool isTarget = name != "cpu" && name != "threads";
  setenv("BRT_CPU_TARGET", isTarget ? name.c_str() : "", 1);
  setenv("BRT_CPU_LAYOUT", isTarget ? "gangs" : name == "threads" ? "threads" : "", 1);
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/brook" /
                    (name == "opencl" || name == "cuda" ? name + ".so" : "cpu.so");
  void* module = dlopen(path.c_str(), RTLD_NOW);
  if (module == nullptr) throw device::Error(dlerror());
  device::DeviceList devices;
  reinterpret_cast<decltype(&brookOpenDevices)>(dlsym(module, "brookOpenDevices"))(false, devices);
  return std::move(devices.at(0));
}

device::Device& EngineTest::engine() {
  static auto& devices = *new std::map<std::string, std::unique_ptr<device::Device>>;
  std::unique_ptr<device::Device>& device = devices[GetParam()];
  if (!device) {
    device = openEngine(GetParam());
    fmt::print("Device: {}\n", device->info().name);
  }
  return *device;
}

}  // namespace brcc::test
