// CAL's functions for running shaders.
#include <algorithm>
#include <cstring>

#include "runtime/cal/state.h"

using namespace brcc;
using namespace brcc::cal;

namespace {

using Kind = Variable::Kind;

constexpr std::uint64_t mostThreads = INT32_MAX;

template <class T>
T& grownTo(std::vector<T>& vector, std::size_t index) {
  vector.resize(std::max(vector.size(), index + 1));
  return vector[index];
}

Resource& boundTo(Context& context, const Variable& variable, const device::Rectangle& pixels) {
  if (variable.mem == 0) throw Failure(CAL_RESULT_ERROR, "no memory is bound to {}", variable.name);
  Resource& resource = *context.mems[variable.mem];
  const Layout& layout = resource.layout();
  if (variable.kind == Kind::Output &&
      (pixels.x + pixels.width > layout.width || pixels.y + pixels.height > layout.height))
    throw Failure(CAL_RESULT_ERROR, "the domain reaches beyond {}, which is {} x {}", variable.name, layout.width,
                  layout.height);
  return resource;
}

std::vector<device::ConstantSlot> constantsOf(Resource& resource) {
  constexpr std::size_t slotBytes = sizeof(device::ConstantSlot);
  const std::size_t bytes = std::min(resource.layout().bytes(), il::limits::constantSlots * slotBytes);
  std::vector<device::ConstantSlot> slots((bytes + slotBytes - 1) / slotBytes);
  std::memcpy(slots.data(), resource.hostContents(), bytes);
  return slots;
}

/// `launch` says which threads to run; the bindings are filled in here.
device::Ticket run(Context& context, const Module& module, device::Launch launch) {
  std::vector<device::View> inputs, outputs;
  std::vector<std::vector<device::ConstantSlot>> constants;
  std::vector<std::pair<Use, Kind>> uses;
  for (const CALname name : module.names) {
    const Variable& variable = context.variables[name];
    Resource& resource = boundTo(context, variable, launch.pixels);
    if (variable.kind == Kind::Constants) {
      grownTo(constants, variable.number) = constantsOf(resource);
      continue;
    }
    const bool isGlobal = variable.kind == Kind::Global;
    uses.emplace_back(Use(resource, context.device(), isGlobal ? Use::Kind::Bytes : Use::Kind::Elements),
                      variable.kind);
    (isGlobal ? launch.global : grownTo(variable.kind == Kind::Input ? inputs : outputs, variable.number)) =
        uses.back().first.view();
  }
  if (launch.groups == 0 && (launch.pixels.width == 0 || launch.pixels.height == 0)) return 0;

  const std::vector<std::span<const device::ConstantSlot>> spans(constants.begin(), constants.end());
  launch.inputs = inputs;
  launch.outputs = outputs;
  launch.constants = spans;
  const device::Ticket ticket = module.program->launch(launch);
  for (auto& [use, kind] : uses) use.finish(ticket, kind != Kind::Input);
  return ticket;
}

std::uint32_t volumeOf(const CALdomain3D& size) {
  return std::min(std::min(std::uint64_t{size.width} * size.height, mostThreads + 1) * size.depth, mostThreads + 1);
}

device::Ticket runGrid(Context& context, const CALprogramGrid& grid) {
  const Module& module = context.modules[context.functions[grid.func]];
  if (module.threadsPerGroup == 0) throw Failure(CAL_RESULT_ERROR, "a grid needs a compute shader");
  if (volumeOf(grid.gridBlock) != module.threadsPerGroup)
    throw Failure(CAL_RESULT_INVALID_PARAMETER, "gridBlock must have the {} threads that the shader declares",
                  module.threadsPerGroup);
  const std::uint32_t groups = volumeOf(grid.gridSize);
  if (groups > mostThreads / module.threadsPerGroup)
    throw Failure(CAL_RESULT_INVALID_PARAMETER, "the grid is too large");
  return run(context, module, {.groups = groups});
}

}  // namespace

CALresult calCtxRunProgram(CALevent* event, CALcontext context, CALfunc func, const CALdomain* domain) {
  return create(event, [&](State& state) {
    Context& owner = state.contexts[context];
    const Module& module = owner.modules[owner.functions[func]];
    const auto [x, y, width, height] = required(domain);
    const std::uint64_t threads = std::uint64_t{width} * height;
    if (std::max(std::uint64_t{x} + width, std::uint64_t{y} + height) > device::pixelLimit || threads > mostThreads)
      throw Failure(CAL_RESULT_ERROR, "the domain is too large");
    if (module.threadsPerGroup == 0) return owner.addEvent(run(owner, module, {.pixels = {x, y, width, height}}));
    const auto groups = static_cast<std::uint32_t>((threads + module.threadsPerGroup - 1) / module.threadsPerGroup);
    return owner.addEvent(run(owner, module, {.groups = groups}));
  });
}

CALresult calCtxRunProgramGrid(CALevent* event, CALcontext context, CALprogramGrid* grid) {
  CALprogramGridArray one{grid, 1, 0};
  return calCtxRunProgramGridArray(event, context, &one);
}

CALresult calCtxRunProgramGridArray(CALevent* event, CALcontext context, CALprogramGridArray* grids) {
  return create(event, [&](State& state) {
    Context& owner = state.contexts[context];
    const CALprogramGridArray& array = required(grids);
    device::Ticket ticket = 0;
    for (const CALprogramGrid& grid : std::span(&required(array.gridArray), array.num))
      ticket = std::max(ticket, runGrid(owner, grid));
    return owner.addEvent(ticket);
  });
}

CALresult calCtxIsEventDone(CALcontext context, CALevent event) {
  bool isDone = true;
  const CALresult result = withState([&](State& state) { isDone = state.contexts[context].isDone(event); });
  return isDone ? result : CAL_RESULT_PENDING;
}

CALresult calCtxFlush(CALcontext context) {
  // Engines start work as soon as it is queued.
  return withState([&](State& state) { state.contexts[context]; });
}
