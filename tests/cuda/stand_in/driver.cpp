// The driver. It checks that a context is current, as the real one does.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "core/system/system.h"
#include "cuda/stand_in/stand_in.h"
#include "runtime/engines/cuda/api.h"

namespace brcc::stand_in {
namespace {

using cuda::KernelNode;
using Triple = std::array<unsigned, 3>;

constexpr int outOfMemory = 2, invalidContext = 201, unknownError = 999;

std::atomic<long> callsLeft = 0;
std::atomic<bool> isArmed = false, lasts = false;
thread_local int contexts = 0;
Counts tallies;

/// Does the work, unless this call is to fail.
int attempt(auto work) {
  if (const long left = isArmed ? callsLeft-- : 1; left == 0 || (left < 0 && lasts)) return unknownError;
  work();
  return 0;
}

int inContext(auto work) {
  static std::mutex oneAtATime;
  const std::scoped_lock lock(oneAtATime);
  return contexts > 0 ? attempt(work) : invalidContext;
}

/// As built_ins.h has it.
struct Place {
  Triple thread, block, blockSize, gridSize;
  void (*barrier)();
  bool hasAwaited;
};

struct Kernel {
  Place* place;
  void (*run)(const std::byte* arguments);
};

struct Launch {
  explicit Launch(const KernelNode& node)
      : kernel(*reinterpret_cast<Kernel*>(node.function)), grid(node.grid), block(node.block) {
    const auto* bytes = static_cast<const std::byte*>(node.extra[1]);
    arguments.assign(bytes, bytes + *static_cast<const std::size_t*>(node.extra[3]));
  }

  Kernel kernel;
  Triple grid, block;
  std::vector<std::byte> arguments;
  bool startsEarly = false;
  bool isOrdered = false;  ///< In a graph: it depends on the node before it.
};
using Graph = std::list<Launch>;

void forEach(const Triple& size, auto visit) {
  for (unsigned z = 0; z < size[2]; ++z)
    for (unsigned y = 0; y < size[1]; ++y)
      for (unsigned x = 0; x < size[0]; ++x) visit(Triple{x, y, z});
}

/// Each thread runs on a stack of its own until it ends or meets a barrier. Only then does the next need another.
void runBlock(const Launch& launch) {
  struct Waiting {
    std::unique_ptr<system::Fibre> fibre;
    Triple thread;
  };
  static const Launch* current;
  static system::Fibre* running;
  static bool hasEnded;
  static std::vector<std::unique_ptr<system::Fibre>> idle;
  current = &launch;
  launch.kernel.place->barrier = [] { running->yield(); };
  const auto body = [] {
    for (;; running->yield()) {
      current->kernel.run(current->arguments.data());
      hasEnded = true;
    }
  };
  std::vector<Waiting> waiting;
  const auto resume = [&](Waiting next) {
    launch.kernel.place->thread = next.thread;
    hasEnded = false;
    (running = next.fibre.get())->resume();
    hasEnded ? idle.push_back(std::move(next.fibre)) : waiting.push_back(std::move(next));
  };
  forEach(launch.block, [&](const Triple& thread) {
    if (idle.empty()) idle.push_back(std::make_unique<system::Fibre>(body, 1 << 20));
    Waiting next{std::move(idle.back()), thread};
    idle.pop_back();
    resume(std::move(next));
  });
  while (!waiting.empty())
    for (Waiting& next : std::exchange(waiting, {})) resume(std::move(next));
}

/// A device may start blocks in any order, so this takes each row of them from its end.
void run(const Launch& launch) {
  tallies.blocks = launch.grid[0] * launch.grid[1] * launch.grid[2];
  tallies.block = launch.block;
  forEach(launch.grid, [&](Triple block) {
    block[0] = launch.grid[0] - 1 - block[0];
    *launch.kernel.place = {{}, block, launch.block, launch.grid};
    runBlock(launch);
    if (launch.startsEarly && !launch.kernel.place->hasAwaited) std::abort();
  });
  if (launch.startsEarly) ++tallies.earlyStarts;
}

int move(void* target, const void* source, std::size_t bytes) {
  return inContext([&] {
    ++tallies.copies;
    std::memcpy(target, source, bytes);
  });
}

int nothing() {
  return inContext([] {});
}

int wait() {
  return inContext([] { ++tallies.waits; });
}

}  // namespace

void failAt(long call, bool isLasting) {
  callsLeft = call;
  lasts = isLasting;
  isArmed = true;
}
void stopFailing() { isArmed = false; }
bool hasFailed() { return callsLeft < 0; }
const Counts& counts() { return tallies; }

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's. Parameters that mean nothing here are left out.
extern "C" {

int cuInit() {
  return attempt([] {});
}
int cuDriverGetVersion(int* version) {
  return attempt([&] { *version = 12040; });
}
int cuGetErrorString(int, const char** text) { return *text = "the stand-in refused", 0; }
int cuDeviceGetCount(int* count) {
  return attempt([&] { *count = 1; });
}
int cuDeviceGet(int* device) {
  return attempt([&] { *device = 0; });
}
int cuDeviceGetName(char* name, int room) {
  return attempt([&] { std::strncpy(name, "Stand-in GPU", room); });
}
int cuDeviceTotalMem_v2(std::size_t* bytes) {
  return attempt([&] { *bytes = std::size_t{1} << 34; });
}
int cuDeviceGetAttribute(int* value, cuda::Attribute what) {
  using enum cuda::Attribute;
  return attempt([&] {
    *value = what == MaxThreadsInBlock || what == ThreadsInMultiprocessor ? 1024
             : what == SharedBytesInBlock                                 ? 48 << 10
             : what == MajorCapability                                    ? 9
                                       : what == Multiprocessors || what == HasMemoryPools;
  });
}
int cuDevicePrimaryCtxRetain(void** context) {
  return attempt([&] { *context = &tallies; });
}
int cuCtxPushCurrent_v2() {
  return attempt([] { ++contexts; });
}
int cuCtxPopCurrent_v2() { return --contexts, 0; }

int cuStreamCreate(void** stream) {
  return inContext([&] { *stream = &tallies; });
}
int cuCtxSynchronize() { return wait(); }
int cuStreamSynchronize() { return wait(); }
int cuEventCreate(void** event) { return cuStreamCreate(event); }
int cuEventRecord() { return nothing(); }
int cuEventQuery() { return nothing(); }
int cuEventSynchronize() { return wait(); }
int cuEventDestroy_v2() { return nothing(); }

int cuMemAllocAsync(void** memory, std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  const int status = inContext([&] {
    ++tallies.allocations;
    *memory = std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
  });
  if (status == 0 && *memory != nullptr) std::memset(*memory, 0xA5, bytes);
  return status == 0 && *memory == nullptr ? outOfMemory : status;
}
int cuMemAllocHost_v2(void** memory, std::size_t bytes) { return cuMemAllocAsync(memory, bytes); }
int cuMemFreeAsync(void* memory) {
  return inContext([&] { std::free(memory); });
}
int cuMemcpyHtoDAsync_v2(void* target, const void* source, std::size_t bytes) { return move(target, source, bytes); }
int cuMemcpyDtoHAsync_v2(void* target, const void* source, std::size_t bytes) { return move(target, source, bytes); }
int cuMemcpyDtoDAsync_v2(void* target, const void* source, std::size_t bytes) { return move(target, source, bytes); }
int cuMemcpy2DAsync_v2(const cuda::RectangleCopy* copy) {
  const auto row = [](const cuda::RectangleCopy::Side& side, std::size_t number) {
    const void* start = side.memory == cuda::RectangleCopy::Memory::Host ? side.host : side.device;
    return const_cast<std::byte*>(static_cast<const std::byte*>(start)) + (side.y + number) * side.pitch + side.x;
  };
  return inContext([&] {
    for (std::size_t i = 0; i < copy->rows; ++i)
      std::memcpy(row(copy->target, i), row(copy->source, i), copy->rowBytes);
  });
}
int cuMemsetD32Async(unsigned* words, unsigned value, std::size_t count) {
  return inContext([&] {
    ++tallies.clears;
    std::fill_n(words, count, value);
  });
}

/// The file stays open, since the loader knows a library by its name.
int cuModuleLoadData(void** module, const char* binary) {
  return inContext([&] {
    char* bytes = nullptr;
    const std::size_t size = std::strtoul(binary, &bytes, 10);
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    if (std::cmp_equal(write(file, bytes + 1, size), size))
      *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  });
}
int cuModuleUnload(void* module) {
  return inContext([&] { dlclose(module); });
}
int cuModuleGetFunction(Kernel** kernel, void* module) {
  return inContext([&] {
    *kernel = new Kernel{reinterpret_cast<Place* (*)()>(dlsym(module, "places"))(),
                         reinterpret_cast<void (*)(const std::byte*)>(dlsym(module, "run"))};
  });
}
int cuFuncGetAttribute(int* maxThreads) {
  return inContext([&] { *maxThreads = 1024; });
}
int cuLaunchKernel(cuda::Function function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                   unsigned depth, unsigned, void*, void**, void** extra) {
  return inContext([&] {
    ++tallies.launches;
    run(Launch({function, {x, y, z}, {width, height, depth}, 0, nullptr, extra}));
  });
}
int cuLaunchKernelEx(const cuda::LaunchConfig* config, cuda::Function function, void**, void** extra) {
  return inContext([&] {
    ++tallies.launches;
    Launch launch({function, config->grid, config->block, 0, nullptr, extra});
    launch.startsEarly = config->attributeCount != 0;
    run(launch);
  });
}

// A node is its place in the graph, plus 1.
int cuGraphCreate(Graph** graph) {
  return inContext([&] { *graph = new Graph; });
}
int cuGraphAddKernelNode(std::size_t* node, Graph* graph, const std::size_t* before, std::size_t count,
                         const KernelNode* launch) {
  return inContext([&] {
    const bool isOrdered = graph->size() == (count == 1 ? *before : 0);
    graph->emplace_back(*launch).isOrdered = isOrdered;
    *node = graph->size();
  });
}
int cuGraphAddDependencies_v2(Graph* graph, const std::size_t* from, const std::size_t* to) {
  return inContext(
      [&] { graph->back().isOrdered = graph->back().startsEarly = *from + 1 == *to && *to == graph->size(); });
}
int cuGraphInstantiateWithFlags(Graph** executable, Graph* graph) {
  if (!std::ranges::all_of(*graph, &Launch::isOrdered)) std::abort();
  return inContext([&] { *executable = new Graph(*graph); });
}
int cuGraphExecKernelNodeSetParams(Graph* executable, std::size_t node, const KernelNode* launch) {
  return inContext([&] {
    ++tallies.nodeUpdates;
    Launch& kept = *std::next(executable->begin(), static_cast<std::ptrdiff_t>(node - 1));
    const bool startsEarly = kept.startsEarly;
    (kept = Launch(*launch)).startsEarly = startsEarly;
  });
}
int cuGraphLaunch(Graph* executable) {
  return inContext([&] {
    ++tallies.graphLaunches;
    for (const Launch& launch : *executable) run(launch);
  });
}
int cuGraphDestroy(Graph* graph) {
  return inContext([&] { delete graph; });
}
int cuGraphExecDestroy(Graph* executable) { return cuGraphDestroy(executable); }
}
// NOLINTEND(readability-identifier-naming)

}  // namespace brcc::stand_in
