#include "failures/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <tuple>
#include <utility>

namespace brcc::failures {
namespace {

std::atomic<bool> isArmed = false, isCommandLost = false, posesAsGpu = false;
std::atomic<cl_uint> posedVendor = 0;
std::atomic<unsigned> commandsSoFar = 0;
constexpr cl_uint amd = 0x1002, nvidia = 0x10DE;
std::atomic<Fault> armedFault;
std::atomic<long> chancesLeft;
/// What a driver does inside a call is not ours to test.
thread_local bool isInDriver = false;

bool strikes(Fault once, Fault lasting) {
  if (!isArmed || isInDriver || (armedFault != once && armedFault != lasting)) return false;
  const long left = chancesLeft--;
  return left == 0 || (left < 0 && armedFault != once);
}

bool allocationFails() { return strikes(Fault::Allocation, Fault::AllocationsFrom); }
bool callFails() { return strikes(Fault::OpenClCall, Fault::OpenClCallsFrom); }

template <class Result, class... Parameters>
Result callDriver(const char* name, Parameters... arguments) {
  const bool wasInDriver = std::exchange(isInDriver, true);
  const Result result = reinterpret_cast<Result (*)(Parameters...)>(dlsym(RTLD_NEXT, name))(arguments...);
  isInDriver = wasInDriver;
  return result;
}

template <class... Parameters>
auto lastOf(Parameters... arguments) {
  return std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
}

/// For a function that returns its status.
cl_int status(const char* name, auto... arguments) {
  return callFails() ? CL_OUT_OF_RESOURCES : callDriver<cl_int>(name, arguments...);
}

/// For one that stores its status through its last argument.
template <class Object>
Object object(const char* name, auto... arguments) {
  if (!callFails()) return callDriver<Object>(name, arguments...);
  if (cl_int* result = lastOf(arguments...)) *result = CL_OUT_OF_RESOURCES;
  return nullptr;
}

/// For one that enqueues a command. A marker takes the place of a command that is lost.
cl_int command(const char* name, cl_command_queue queue, auto... arguments) {
  if (!strikes(Fault::LostCommand, Fault::LostCommand)) return status(name, queue, arguments...);
  isCommandLost = true;
  const cl_event* const noEvents = nullptr;
  return callDriver<cl_int>("clEnqueueMarkerWithWaitList", queue, cl_uint{0}, noEvents, lastOf(arguments...));
}

/// For one that tells how commands ended. Even when it fails, they have ended.
cl_int outcome(const char* name, auto... arguments) {
  const cl_int result = callDriver<cl_int>(name, arguments...);
  return isCommandLost.exchange(false) || callFails() ? CL_OUT_OF_RESOURCES : result;
}

void disguise(cl_device_info what, void* value) {
  const auto give = [value](auto answer) { std::memcpy(value, &answer, sizeof answer); };
  if (what == CL_DEVICE_TYPE) give(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG) give(cl_device_fp_config{0});
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) give(std::size_t{256});
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) give(cl_bool{CL_FALSE});
  if (what == CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) give(cl_bool{CL_TRUE});
  if (what == CL_DEVICE_VENDOR_ID && posedVendor != 0) give(posedVendor.load());
  // Shorter than any driver's own list.
  if (what == CL_DEVICE_EXTENSIONS && posedVendor == amd) give(std::to_array("cl_amd_device_attribute_query"));
}

}  // namespace

Injection::Injection(Fault fault, unsigned at) {
  armedFault = fault;
  chancesLeft = at;
  isArmed = true;
}

Injection::~Injection() { isArmed = false; }

bool Injection::hasStruck() { return chancesLeft < 0; }

void poseAsSmallGpu() { posesAsGpu = true; }

void poseAsRadeon() {
  poseAsSmallGpu();
  posedVendor = amd;
}

void poseAsNvidiaUnderMesa() {
  poseAsSmallGpu();
  posedVendor = nvidia;
}

unsigned kernelCommands() { return commandsSoFar; }

}  // namespace brcc::failures

using namespace brcc::failures;

void* operator new(std::size_t bytes) {
  void* memory = allocationFails() ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier): the names are OpenCL's and glibc's, and parameters are
// passed on.
extern "C" {

void* __libc_calloc(std::size_t, std::size_t);

/// The engines take their buffers from it, with a size of 1. Other callers are libraries that cannot all survive it.
void* calloc(std::size_t count, std::size_t size) noexcept {
  return size == 1 && allocationFails() ? nullptr : __libc_calloc(count, size);
}

using Size = size_t;
using Sizes = const size_t*;
using Queue = cl_command_queue;
using Devices = const cl_device_id*;
#define EVENTS cl_uint count, const cl_event *before, cl_event *event
#define THE_EVENTS count, before, event
#define ANSWER Size room, void *answer, Size *size
#define THE_ANSWER room, answer, size

cl_int clGetPlatformIDs(cl_uint a, cl_platform_id* b, cl_uint* c) { return status(__func__, a, b, c); }
cl_int clGetDeviceIDs(cl_platform_id a, cl_device_type type, cl_uint c, cl_device_id* d, cl_uint* e) {
  return status(__func__, a, posesAsGpu ? cl_device_type{CL_DEVICE_TYPE_ALL} : type, c, d, e);
}
cl_int clGetDeviceInfo(cl_device_id a, cl_device_info what, ANSWER) {
  const cl_int result = status(__func__, a, what, THE_ANSWER);
  if (posesAsGpu && !isInDriver && answer != nullptr) disguise(what, answer);
  return result;
}
cl_context clCreateContext(const cl_context_properties* a, cl_uint b, Devices c,
                           void (*d)(const char*, const void*, Size, void*), void* e, cl_int* f) {
  return object<cl_context>(__func__, a, b, c, d, e, f);
}
Queue clCreateCommandQueue(cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int* d) {
  return object<Queue>(__func__, a, b, c, d);
}
cl_mem clCreateBuffer(cl_context a, cl_mem_flags b, Size c, void* d, cl_int* e) {
  return object<cl_mem>(__func__, a, b, c, d, e);
}
cl_program clCreateProgramWithSource(cl_context a, cl_uint b, const char** c, Sizes d, cl_int* e) {
  return object<cl_program>(__func__, a, b, c, d, e);
}
cl_program clCreateProgramWithBinary(cl_context a, cl_uint b, Devices c, Sizes d, const unsigned char** e, cl_int* f,
                                     cl_int* g) {
  return object<cl_program>(__func__, a, b, c, d, e, f, g);
}
cl_int clBuildProgram(cl_program a, cl_uint b, Devices c, const char* d, void (*e)(cl_program, void*), void* f) {
  return status(__func__, a, b, c, d, e, f);
}
cl_int clGetProgramInfo(cl_program a, cl_program_info b, ANSWER) { return status(__func__, a, b, THE_ANSWER); }
cl_kernel clCreateKernel(cl_program a, const char* b, cl_int* c) { return object<cl_kernel>(__func__, a, b, c); }
cl_int clGetKernelWorkGroupInfo(cl_kernel a, cl_device_id b, cl_kernel_work_group_info c, ANSWER) {
  return status(__func__, a, b, c, THE_ANSWER);
}
cl_int clSetKernelArg(cl_kernel a, cl_uint b, Size c, const void* d) { return status(__func__, a, b, c, d); }
cl_int clSetEventCallback(cl_event a, cl_int b, void (*c)(cl_event, cl_int, void*), void* d) {
  return status(__func__, a, b, c, d);
}
cl_int clFlush(Queue a) { return status(__func__, a); }
cl_int clEnqueueMarkerWithWaitList(Queue a, EVENTS) { return status(__func__, a, THE_EVENTS); }
void* clEnqueueMapBuffer(Queue a, cl_mem b, cl_bool c, cl_map_flags d, Size e, Size f, EVENTS, cl_int* g) {
  return object<void*>(__func__, a, b, c, d, e, f, THE_EVENTS, g);
}

cl_int clEnqueueNDRangeKernel(Queue a, cl_kernel b, cl_uint c, Sizes d, Sizes e, Sizes f, EVENTS) {
  ++commandsSoFar;
  return command(__func__, a, b, c, d, e, f, THE_EVENTS);
}
cl_int clEnqueueFillBuffer(Queue a, cl_mem b, const void* c, Size d, Size e, Size f, EVENTS) {
  return command(__func__, a, b, c, d, e, f, THE_EVENTS);
}
cl_int clEnqueueReadBuffer(Queue a, cl_mem b, cl_bool c, Size d, Size e, void* f, EVENTS) {
  return command(__func__, a, b, c, d, e, f, THE_EVENTS);
}
cl_int clEnqueueWriteBuffer(Queue a, cl_mem b, cl_bool c, Size d, Size e, const void* f, EVENTS) {
  return command(__func__, a, b, c, d, e, f, THE_EVENTS);
}
cl_int clEnqueueCopyBuffer(Queue a, cl_mem b, cl_mem c, Size d, Size e, Size f, EVENTS) {
  return command(__func__, a, b, c, d, e, f, THE_EVENTS);
}
cl_int clEnqueueReadBufferRect(Queue a, cl_mem b, cl_bool c, Sizes d, Sizes e, Sizes f, Size g, Size h, Size i, Size j,
                               void* k, EVENTS) {
  return command(__func__, a, b, c, d, e, f, g, h, i, j, k, THE_EVENTS);
}
cl_int clEnqueueWriteBufferRect(Queue a, cl_mem b, cl_bool c, Sizes d, Sizes e, Sizes f, Size g, Size h, Size i, Size j,
                                const void* k, EVENTS) {
  return command(__func__, a, b, c, d, e, f, g, h, i, j, k, THE_EVENTS);
}
cl_int clEnqueueCopyBufferRect(Queue a, cl_mem b, cl_mem c, Sizes d, Sizes e, Sizes f, Size g, Size h, Size i, Size j,
                               EVENTS) {
  return command(__func__, a, b, c, d, e, f, g, h, i, j, THE_EVENTS);
}

cl_int clWaitForEvents(cl_uint a, const cl_event* b) { return outcome(__func__, a, b); }
cl_int clGetEventInfo(cl_event a, cl_event_info b, ANSWER) { return outcome(__func__, a, b, THE_ANSWER); }
cl_int clFinish(Queue a) { return outcome(__func__, a); }
}
// NOLINTEND(readability-*,bugprone-reserved-identifier)
