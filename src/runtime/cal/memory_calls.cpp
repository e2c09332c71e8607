// CAL's functions for resources and the memories that stand for them in a context.
#include "runtime/cal/memory_calls.h"

#include "runtime/cal/state.h"

using namespace brcc;
using namespace brcc::cal;

namespace {

/// Any width whose pitch is a `CALuint`: only memory limits a global buffer.
constexpr CALuint longestGlobalBuffer = UINT32_MAX / pitchAlignment * pitchAlignment;

Layout layoutOf(const State& state, CALuint width, CALuint height, CALformat format, CALuint flags) {
  const CALuint largestSide = state.radeon.largestSide;
  const bool isLinear = height == 1 && (flags & CAL_RESALLOC_GLOBAL_BUFFER) != 0;
  if (width == 0 || height == 0) throw Failure(CAL_RESULT_INVALID_PARAMETER, "a resource cannot be empty");
  if (width > (isLinear ? longestGlobalBuffer : largestSide) || height > largestSide)
    throw Failure(CAL_RESULT_ERROR, "{0} x {1} is beyond the largest resource, {2} x {2}", width, height, largestSide);
  return {width, height, (width + pitchAlignment - 1) / pitchAlignment * pitchAlignment, ElementFormat(format)};
}

}  // namespace

CALresult brcc::cal::createResource2D(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width,
                                      CALuint height, CALformat format, CALuint size, CALuint flags) {
  return create(resource, [&](State& state) {
    Layout layout = layoutOf(state, width, height, format, flags);
    layout.pitch = width;
    required(static_cast<char*>(memory));
    if (size != 0 && size < layout.bytes())
      throw Failure(CAL_RESULT_INVALID_PARAMETER, "the resource needs {} bytes, not {}", layout.bytes(), size);
    return state.resources.add(std::make_shared<Resource>(std::vector{state.devices[device]}, layout, memory));
  });
}

CALresult brcc::cal::createResource1D(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width,
                                      CALformat format, CALuint size, CALuint flags) {
  return createResource2D(resource, device, memory, width, 1, format, size, flags);
}

CALresult calResAllocRemote2D(CALresource* resource, CALdevice* devices, CALuint deviceCount, CALuint width,
                              CALuint height, CALformat format, CALuint flags) {
  return create(resource, [&](State& state) {
    if (deviceCount == 0) throw Failure(CAL_RESULT_INVALID_PARAMETER, "a resource needs a device");
    std::vector<device::Device*> users;
    for (const CALdevice device : std::span(&required(devices), deviceCount)) users.push_back(state.devices[device]);
    return state.resources.add(
        std::make_shared<Resource>(users, layoutOf(state, width, height, format, flags), nullptr));
  });
}

CALresult calResAllocRemote1D(CALresource* resource, CALdevice* devices, CALuint deviceCount, CALuint width,
                              CALformat format, CALuint flags) {
  return calResAllocRemote2D(resource, devices, deviceCount, width, 1, format, flags);
}

CALresult calResAllocLocal2D(CALresource* resource, CALdevice device, CALuint width, CALuint height, CALformat format,
                             CALuint flags) {
  return calResAllocRemote2D(resource, &device, 1, width, height, format, flags);
}

CALresult calResAllocLocal1D(CALresource* resource, CALdevice device, CALuint width, CALformat format, CALuint flags) {
  return calResAllocRemote2D(resource, &device, 1, width, 1, format, flags);
}

CALresult calResFree(CALresource resource) {
  return withState([&](State& state) {
    if (state.resources[resource].use_count() > 1)
      throw Failure(CAL_RESULT_BUSY, "a context still uses the resource; call calCtxReleaseMem first");
    state.resources.remove(resource);
  });
}

CALresult calResMap(CALvoid** pointer, CALuint* pitch, CALresource resource, CALuint) {
  return create(pointer, [&](State& state) {
    CALuint& elements = cleared(pitch);
    void* contents = state.resources[resource]->map();
    elements = state.resources[resource]->layout().pitch;
    return contents;
  });
}

CALresult calResUnmap(CALresource resource) {
  return withState([&](State& state) { state.resources[resource]->unmap(); });
}

CALresult calCtxGetMem(CALmem* mem, CALcontext context, CALresource resource) {
  return create(mem, [&](State& state) {
    if (!state.resources[resource]->isVisibleTo(state.contexts[context].device()))
      throw Failure(CAL_RESULT_ERROR, "the resource belongs to another device");
    return state.contexts[context].mems.add(state.resources[resource]);
  });
}

CALresult calCtxReleaseMem(CALcontext context, CALmem mem) {
  return withState([&](State& state) {
    Context& owner = state.contexts[context];
    owner.mems.remove(mem);
    for (auto& [name, variable] : owner.variables)
      if (variable.mem == mem) variable.mem = 0;
  });
}

CALresult calCtxSetMem(CALcontext context, CALname name, CALmem mem) {
  return withState([&](State& state) {
    Context& owner = state.contexts[context];
    if (mem != 0) owner.mems[mem];
    owner.variables[name].mem = mem;
  });
}

CALresult calMemCopy(CALevent* event, CALcontext context, CALmem source, CALmem target, CALuint) {
  return create(event, [&](State& state) {
    Context& owner = state.contexts[context];
    const Clock::time_point start = Clock::now();
    const Layout &from = owner.mems[source]->layout(), &to = owner.mems[target]->layout();
    if (from.format != to.format) throw Failure(CAL_RESULT_ERROR, "the source and the target have different formats");
    const std::size_t bytes = from.format.stored.bytes();
    device::Transfer transfer{from.width * bytes, from.height, 0, from.pitch * bytes, 0, to.pitch * bytes};
    if (from.width > to.width || from.height > to.height) {
      if (std::size_t{from.width} * from.height > std::size_t{to.width} * to.height || from.bytes() > to.bytes())
        throw Failure(CAL_RESULT_ERROR, "the target is smaller than the source");
      transfer = {.rowBytes = from.bytes()};
    }
    if (owner.mems[source] == owner.mems[target]) return owner.addEvent(0, start);
    Use read(*owner.mems[source], owner.device(), Use::Kind::Words);
    Use written(*owner.mems[target], owner.device(), Use::Kind::Words);
    const device::Ticket ticket = owner.device().copy(*read.view().buffer, *written.view().buffer, transfer);
    read.finish(ticket, false);
    written.finish(ticket, true);
    return owner.addEvent(ticket, start);
  });
}
