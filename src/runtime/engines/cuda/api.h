// The parts of CUDA's driver API that the engine uses. They are found at run time, so building needs no toolkit. All
// but two are in drivers for CUDA 11.4 and later.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/system/library.h"
#include "runtime/device/fork.h"

namespace brcc::cuda {

enum class Status : int { Success = 0, NoDevice = 100, NotReady = 600, LaunchOutOfResources = 701 };

enum class Attribute : int {
  MaxThreadsInBlock = 1,
  SharedBytesInBlock = 8,
  Multiprocessors = 16,
  HasWatchdog = 17,
  ThreadsInMultiprocessor = 39,
  MajorCapability = 75,
  MinorCapability = 76,
  HasMemoryPools = 115,
};

// The driver's handles. An address on the device is passed as a pointer too, which is the same in a 64-bit process.
using Context = struct ContextObject*;
using Stream = struct StreamObject*;
using Event = struct EventObject*;
using Module = struct ModuleObject*;
using Function = struct FunctionObject*;
using Graph = struct GraphObject*;
using Node = struct NodeObject*;
using Executable = struct ExecutableObject*;

/// `CUDA_MEMCPY2D`.
struct RectangleCopy {
  enum class Memory : int { Host = 1, Device };
  struct Side {
    std::size_t x, y;
    Memory memory;
    const void *host, *device, *array;
    std::size_t pitch;
  };

  Side source, target;
  std::size_t rowBytes, rows;
};

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
struct KernelNode {
  Function function;
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  void **arguments, **extra;
};

/// `CUlaunchConfig`.
struct LaunchConfig {
  /// `CUlaunchAttribute`, as that which lets a kernel start while the one before it is ending.
  struct EarlyStart {
    int id = 6;
    alignas(8) std::array<int, 16> value{1};
  };

  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  Stream stream;
  const EarlyStart* attributes;
  unsigned attributeCount;
};

/// `CUgraphEdgeData`, as that which does the same in a graph.
struct EarlyEdge {
  std::uint8_t fromPort = 1, toPort = 0, type = 1;
  std::array<std::uint8_t, 5> reserved{};
};

/// The first driver that has both, and the first compute capability.
inline constexpr int driverWithEarlyStarts = 12030, architectureWithEarlyStarts = 90;

/// One row for each function: its name here, its symbol, and its parameters.
#define BRCC_CUDA_FUNCTIONS(X)                                                                                      \
  X(init, cuInit, unsigned)                                                                                         \
  X(driverVersion, cuDriverGetVersion, int*)                                                                        \
  X(describeError, cuGetErrorString, Status, const char**)                                                          \
  X(countDevices, cuDeviceGetCount, int*)                                                                           \
  X(getDevice, cuDeviceGet, int*, int)                                                                              \
  X(deviceName, cuDeviceGetName, char*, int, int)                                                                   \
  X(deviceMemory, cuDeviceTotalMem_v2, std::size_t*, int)                                                           \
  X(deviceAttribute, cuDeviceGetAttribute, int*, Attribute, int)                                                    \
  X(retainPrimaryContext, cuDevicePrimaryCtxRetain, Context*, int)                                                  \
  X(pushContext, cuCtxPushCurrent_v2, Context)                                                                      \
  X(popContext, cuCtxPopCurrent_v2, Context*)                                                                       \
  X(finishContext, cuCtxSynchronize, void)                                                                          \
  X(createStream, cuStreamCreate, Stream*, unsigned)                                                                \
  X(finishStream, cuStreamSynchronize, Stream)                                                                      \
  X(allocate, cuMemAllocAsync, void**, std::size_t, Stream)                                                         \
  X(free, cuMemFreeAsync, void*, Stream)                                                                            \
  X(allocatePinned, cuMemAllocHost_v2, void**, std::size_t)                                                         \
  X(upload, cuMemcpyHtoDAsync_v2, void*, const void*, std::size_t, Stream)                                          \
  X(download, cuMemcpyDtoHAsync_v2, void*, const void*, std::size_t, Stream)                                        \
  X(copy, cuMemcpyDtoDAsync_v2, void*, const void*, std::size_t, Stream)                                            \
  X(copyRectangle, cuMemcpy2DAsync_v2, const RectangleCopy*, Stream)                                                \
  X(fillWords, cuMemsetD32Async, void*, unsigned, std::size_t, Stream)                                              \
  X(createEvent, cuEventCreate, Event*, unsigned)                                                                   \
  X(recordEvent, cuEventRecord, Event, Stream)                                                                      \
  X(queryEvent, cuEventQuery, Event)                                                                                \
  X(waitForEvent, cuEventSynchronize, Event)                                                                        \
  X(destroyEvent, cuEventDestroy_v2, Event)                                                                         \
  X(loadModule, cuModuleLoadData, Module*, const void*)                                                             \
  X(unloadModule, cuModuleUnload, Module)                                                                           \
  X(findFunction, cuModuleGetFunction, Function*, Module, const char*)                                              \
  X(functionAttribute, cuFuncGetAttribute, int*, int, Function)                                                     \
  X(launch, cuLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, \
    void**, void**)                                                                                                 \
  X(createGraph, cuGraphCreate, Graph*, unsigned)                                                                   \
  X(addKernelNode, cuGraphAddKernelNode, Node*, Graph, const Node*, std::size_t, const KernelNode*)                 \
  X(instantiate, cuGraphInstantiateWithFlags, Executable*, Graph, unsigned long long)                               \
  X(updateKernelNode, cuGraphExecKernelNodeSetParams, Executable, Node, const KernelNode*)                          \
  X(launchGraph, cuGraphLaunch, Executable, Stream)                                                                 \
  X(destroyExecutable, cuGraphExecDestroy, Executable)                                                              \
  X(destroyGraph, cuGraphDestroy, Graph)

struct Api {
  explicit Api(const system::Library& driver);

#define BRCC_CUDA_MEMBER(name, symbol, ...) Status (*name)(__VA_ARGS__);
  BRCC_CUDA_FUNCTIONS(BRCC_CUDA_MEMBER)
#undef BRCC_CUDA_MEMBER
  // Null before `driverWithEarlyStarts`.
  Status (*launchWith)(const LaunchConfig*, Function, void**, void**) = nullptr;
  Status (*addEdges)(Graph, const Node*, const Node*, const EarlyEdge*, std::size_t) = nullptr;
};

/// Loads the driver on first use. Throws `device::Error` if there is none, or it is too old.
const Api& api();

/// Throws `device::Error` with "cannot `action`" and the cause, unless `status` is success.
void check(Status status, std::string_view action);

/// Calls one of the functions whose first argument receives the result.
template <class Result, class... Parameters>
Result get(std::string_view action, Status (*function)(Result*, Parameters...),
           std::type_identity_t<Parameters>... arguments) {
  Result result{};
  check(function(&result, arguments...), action);
  return result;
}

/// Makes a context current while it lives, and then gives the thread back the one that other libraries had set.
class InContext {
public:
  explicit InContext(Context context) { check(api().pushContext(context), "use the device"); }
  ~InContext() { api().popContext(nullptr); }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
};

/// For destructors. A handle that cannot be released is a leak, and nobody's error.
void release(Context context, auto function, auto... arguments) noexcept {
  if (device::ForkDelay::isInChild() || api().pushContext(context) != Status::Success) return;
  function(arguments...);
  api().popContext(nullptr);
}

}  // namespace brcc::cuda
