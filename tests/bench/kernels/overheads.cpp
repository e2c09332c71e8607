// Measures what is not the kernels' own work on the selected device: launching, compiling, transfers and memory.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "bench/kernels/timing.h"
#include "kernels.h"
#include "runtime/device/engines.h"
#include "runtime/engines/opencl/opencl_driver.h"

namespace bench {
namespace {

using brook::Stream;

template <class T>
Stream<T> streamOf(unsigned count) {
  return {1, &count};
}

template <class T>
void finish(const Stream<T>& stream) {
  if (!stream.finish() || stream.error() != brook::BR_NO_ERROR) throw std::runtime_error(stream.errorLog());
}

template <class Work>
double bestOf(int rounds, Work work) {
  double best = HUGE_VAL;
  for (int round = 0; round < rounds; ++round) best = std::min(best, secondsFor(work));
  return best;
}

constexpr int launches = 2000;
constexpr unsigned smallCount = 256;

void smallLaunches() {
  const auto x = streamOf<float>(smallCount), y = streamOf<float>(smallCount), result = streamOf<float>(smallCount);
  const double seconds = bestOf(20, [&] {
    for (int i = 0; i < launches; ++i) saxpy(static_cast<float>(i), x, y, result);
    finish(result);
  });
  fmt::print("A launch of {} threads: {:.2f} us\n", smallCount, seconds / launches * 1e6);
}

/// The same launches and transfers with nothing between the program and the driver.
void bareOpenCl(const std::string& deviceName, std::vector<float>& host) {
  using namespace brcc::opencl;
  const std::vector<Capabilities> devices = findDevices(false);
  cl_device_id device =
      std::ranges::find(devices, deviceName, [](const Capabilities& each) { return each.info.name; })->device;
  const Context context(create("open the device", clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  const CommandQueue ownedQueue(create("open a queue", clCreateCommandQueue, context.get(), device, 0));
  const char* source =
      "kernel void k(global float* x, global float* y, global float* r, float a) { int i = get_global_id(0); r[i] = a "
      "* x[i] + y[i]; }";
  const ProgramObject program(create("make a program", clCreateProgramWithSource, context.get(), 1, &source, nullptr));
  check(clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr), "build a kernel");
  const KernelObject kernel(create("make a kernel", clCreateKernel, program.get(), "k"));
  const std::size_t bytes = host.size() * sizeof(float), size = smallCount;
  const MemoryObject memory(create("allocate", clCreateBuffer, context.get(), CL_MEM_READ_WRITE, bytes, nullptr));
  cl_mem buffer = memory.get();
  cl_command_queue queue = ownedQueue.get();
  const double upload =
      bestOf(4, [&] { enqueue("write", clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, bytes, host.data()); });
  const double download =
      bestOf(4, [&] { enqueue("read", clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, bytes, host.data()); });
  for (cl_uint i = 0; i < 3; ++i) clSetKernelArg(kernel.get(), i, sizeof(cl_mem), static_cast<void*>(&buffer));
  clSetKernelArg(kernel.get(), 3, sizeof(float), host.data());
  const double seconds = bestOf(20, [&] {
    for (int i = 0; i < launches; ++i)
      check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &size, &size, 0, nullptr, nullptr), "launch");
    clFinish(queue);
  });
  fmt::print("Bare OpenCL: a launch {:.2f} us, to the device {:.1f} GB/s, back {:.1f} GB/s\n", seconds / launches * 1e6,
             bytes / upload / 1e9, bytes / download / 1e9);
}

double residentBytes() {
  double total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * getpagesize();
}

void largeStream(std::vector<float>& host) {
  const double bytes = host.size() * sizeof(float);
  const double before = residentBytes();
  const auto x = streamOf<float>(host.size());
  const double upload = bestOf(4, [&] { x.read(host.data()); });
  const double grown = residentBytes() - before;
  const double returned = secondsFor([&] { x.read(host.data(), "async"); });
  saxpy(2, x, x, x);
  const double download = bestOf(4, [&] { x.write(host.data()); });
  finish(x);
  if (std::ranges::count(host, 3.0F) != std::ssize(host)) throw std::runtime_error("the large stream is wrong");
  fmt::print(
      "2^{} floats: host memory {:.3f} of the packed size, to the device {:.1f} GB/s, back {:.1f} GB/s; an async read "
      "returns in {:.3f} ms\n",
      std::log2(host.size()), grown / bytes, bytes / upload / 1e9, bytes / download / 1e9, returned * 1e3);
}

/// Runs in a process of its own, and includes loading the engine.
void firstLaunches(const char* label) {
  constexpr unsigned count = 1024;
  const double opening = secondsFor([] { finish(streamOf<float>(1)); });
  const auto x = streamOf<float>(count), result = streamOf<float>(count);
  const auto bodies = streamOf<float4>(count), forces = streamOf<float4>(count);
  const auto milliseconds = [&](auto launch) {
    return 1e3 * secondsFor([&] { launch(), finish(result), finish(forces); });
  };
  fmt::print("First launches, {}: loading the engine {:.1f} ms", label, opening * 1e3);
  fmt::print(", saxpy {:.1f}", milliseconds([&] { saxpy(1, x, x, result); }));
  fmt::print(", Black-Scholes {:.1f}", milliseconds([&] { blackScholes(x, x, result); }));
  fmt::print(", n-body {:.1f}", milliseconds([&] { nbody(1, bodies, bodies, forces); }));
  fmt::print(", scan {:.1f}", milliseconds([&] { scan(x, result); }));
  const std::array square{32U, 32U};
  const Stream<float> image(2, square.data()), blurred(2, square.data());
  fmt::print(", blur {:.1f}\n", milliseconds([&] { blur(image, blurred), finish(blurred); }));
}

void firstLaunchesInChildren() {
  std::string folder = std::filesystem::temp_directory_path() / "brook-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  setenv("BRT_CACHE_DIR", folder.c_str(), 1);
  std::fflush(stdout);
  for (std::string label : {"empty cache", "from the cache"}) {
    std::string self = "/proc/self/exe";
    const std::array<char*, 3> arguments{self.data(), label.data(), nullptr};
    pid_t child = 0;
    if (posix_spawn(&child, self.c_str(), nullptr, nullptr, arguments.data(), environ) == 0) waitpid(child, nullptr, 0);
  }
  std::filesystem::remove_all(folder);
}

void measureAll() {
  const brcc::device::DeviceInfo& device = brcc::device::selectedDevice().info();
  fmt::print("Brook+ on {}\n", device.name);
  std::vector<float> host(1 << 28, 1);
  smallLaunches();
  largeStream(host);
  if (device.engine == "opencl") bareOpenCl(device.name, host);
  firstLaunchesInChildren();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    argc == 2 ? bench::firstLaunches(argv[1]) : bench::measureAll();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "overheads_bench: %s\n", error.what());
    return 1;
  }
}
