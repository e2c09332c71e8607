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

Radeon selectedRadeon() {
  const char* name = std::getenv("BRT_CAL_TARGET");
  if (name == nullptr || *name == '\0' || std::strcmp(name, "770") == 0) return rv770;
  if (il::equalsIgnoringCase(name, "cypress")) return cypress;
  throw Failure(CAL_RESULT_ERROR, "BRT_CAL_TARGET is '{}', and must be 770 or cypress", name);
}

CALuint mebibytes(std::uint64_t bytes) { return bytes >> 20; }

}  // namespace

CALresult calInit() {
  return lastError().guard([] {
    Library& library = Library::instance();
    const std::lock_guard lock(library.mutex);
    if (library.state) throw Failure(CAL_RESULT_ALREADY, "calInit has already been called");
    library.state = State{device::devicesOf(device::selectedEngine()), selectedRadeon()};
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
    const CALuint side = state.radeon.largestSide;
    return CALdeviceinfo{state.radeon.target, side, side, side};
  });
}

CALresult calDeviceGetAttribs(CALdeviceattribs* attribs, CALuint ordinal) {
  return withState([&](State& state) {
    const device::DeviceInfo& info = deviceAt(state, ordinal).info();
    const CALuint memory = mebibytes(info.memoryBytes);
    const CALuint simds = std::clamp(info.parallelThreads / wavefrontSize, 1U, state.radeon.simds);
    fillSized(attribs, CALdeviceattribs{.target = state.radeon.target,
                                        .localRAM = memory,
                                        .uncachedRemoteRAM = memory,
                                        .cachedRemoteRAM = memory,
                                        .wavefrontSize = wavefrontSize,
                                        .numberOfSIMD = simds,
                                        .doublePrecision = info.hasDoubles ? CAL_TRUE : CAL_FALSE,
                                        .localDataShare = CAL_TRUE,
                                        .computeShader = CAL_TRUE,
                                        .memExport = CAL_TRUE,
                                        .pitch_alignment = pitchAlignment,
                                        .surface_alignment = 256,
                                        .numberOfUAVs = state.radeon.uavs,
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
