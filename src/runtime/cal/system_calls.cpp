// CAL's functions for starting, ending and devices.
#include <algorithm>
#include <cstring>

#include "core/il/scanner.h"
#include "runtime/cal/state.h"

using namespace brcc;
using namespace brcc::cal;

namespace {

device::Device& deviceAt(const State& state, CALuint ordinal) {
  if (ordinal >= state.available.size())
    throw Failure(CAL_RESULT_ERROR, "there is no device {}; the last is {}", ordinal, state.available.size() - 1);
  return *state.available[ordinal];
}

/// Older programs have shorter structs, and say so in the first member.
template <class T>
void fillSized(T* target, T value) {
  value.struct_size = required(target).struct_size;
  if (value.struct_size <= sizeof value.struct_size)
    throw Failure(CAL_RESULT_INVALID_PARAMETER, "struct_size is not set");
  std::memcpy(target, &value, std::min<std::size_t>(value.struct_size, sizeof value));
}

CALtarget selectedTarget() {
  const char* name = std::getenv("BRT_CAL_TARGET");
  if (name == nullptr || *name == '\0' || std::strcmp(name, "770") == 0) return CAL_TARGET_770;
  if (il::equalsIgnoringCase(name, "cypress")) return CAL_TARGET_CYPRESS;
  throw Failure(CAL_RESULT_ERROR, "BRT_CAL_TARGET is '{}', and must be 770 or cypress", name);
}

/// Programs size their buffers by it, and overflow a resource beyond what any Radeon had.
constexpr CALuint mostSimds = 24;

CALuint mebibytes(std::uint64_t bytes) { return bytes >> 20; }

}  // namespace

CALresult calInit() {
  return lastError().guard([] {
    Library& library = Library::instance();
    const std::lock_guard lock(library.mutex);
    if (library.state) throw Failure(CAL_RESULT_ALREADY, "calInit has already been called");
    library.state = State{device::devicesOf(device::selectedEngine()), selectedTarget()};
  });
}

CALresult calShutdown() {
  return withState([](State&) { Library::instance().state.reset(); });
}

CALresult calGetVersion(CALuint* major, CALuint* minor, CALuint* imp) {
  return lastError().guard([&] { getVersion(major, minor, imp); });
}

const CALchar* calGetErrorString() { return lastError().text(); }

CALresult calDeviceGetCount(CALuint* count) {
  return create(count, [](State& state) { return state.available.size(); });
}

CALresult calDeviceGetInfo(CALdeviceinfo* info, CALuint ordinal) {
  return create(info, [&](State& state) {
    deviceAt(state, ordinal);
    return CALdeviceinfo{state.target, largestSide, largestSide, largestSide};
  });
}

CALresult calDeviceGetAttribs(CALdeviceattribs* attribs, CALuint ordinal) {
  return withState([&](State& state) {
    const device::DeviceInfo& info = deviceAt(state, ordinal).info();
    const CALuint memory = mebibytes(info.memoryBytes);
    fillSized(attribs, CALdeviceattribs{.target = state.target,
                                        .localRAM = memory,
                                        .uncachedRemoteRAM = memory,
                                        .cachedRemoteRAM = memory,
                                        .wavefrontSize = wavefrontSize,
                                        .numberOfSIMD = std::clamp(info.parallelThreads / wavefrontSize, 1U, mostSimds),
                                        .doublePrecision = info.hasDoubles ? CAL_TRUE : CAL_FALSE,
                                        .localDataShare = CAL_TRUE,
                                        .computeShader = CAL_TRUE,
                                        .memExport = CAL_TRUE,
                                        .pitch_alignment = pitchAlignment,
                                        .surface_alignment = 256,
                                        .numberOfUAVs = state.target == CAL_TARGET_770 ? il::radeon::r700Uavs
                                                                                       : il::radeon::evergreenUavs,
                                        .b3dProgramGrid = CAL_TRUE,
                                        .numberOfShaderEngines = 1});
  });
}

CALresult calDeviceGetStatus(CALdevicestatus* status, CALdevice device) {
  return withState([&](State& state) {
    const device::Device& open = *state.devices[device];
    std::uint64_t bytes = open.info().memoryBytes;
    for (const auto& [handle, resource] : state.resources)
      if (resource->isVisibleTo(open)) bytes -= std::min<std::uint64_t>(bytes, resource->layout().bytes());
    const CALuint memory = mebibytes(bytes);
    fillSized(status, CALdevicestatus{0, memory, memory, memory});
  });
}

CALresult calDeviceOpen(CALdevice* device, CALuint ordinal) {
  return create(device, [&](State& state) { return state.devices.add(&deviceAt(state, ordinal)); });
}

CALresult calDeviceClose(CALdevice device) {
  return withState([&](State& state) { state.devices.remove(device); });
}

CALresult calCtxCreate(CALcontext* context, CALdevice device) {
  return create(context, [&](State& state) { return state.contexts.add(Context(*state.devices[device])); });
}

CALresult calCtxDestroy(CALcontext context) {
  return withState([&](State& state) { state.contexts.remove(context); });
}
