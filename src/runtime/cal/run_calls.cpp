// CAL's functions for running shaders.
#include <algorithm>
#include <cstring>

#include "runtime/cal/state.h"
#include "runtime/device/shader.h"

using namespace brcc;
using namespace brcc::cal;

namespace {

using Kind = Variable::Kind;
using Shape = std::array<std::uint32_t, 3>;

constexpr std::uint64_t mostThreads = INT32_MAX;

template <class T>
T& grownTo(std::vector<T>& vector, std::size_t index) {
  vector.resize(std::max(vector.size(), index + 1));
  return vector[index];
}

Resource& boundTo(State& state, Context& context, const Variable& variable) {
  if (variable.mem != 0) return *context.mems[variable.mem];
  if (variable.kind == Kind::Uav && variable.number == il::counterUav) return state.atomicCountersOf(context.device());
  throw Failure(CAL_RESULT_ERROR, "no memory is bound to {}", variable.name);
}

Use::Kind useOf(Kind kind) {
  if (kind == Kind::Global) return Use::Kind::Slots;
  return kind == Kind::Srv || kind == Kind::Uav ? Use::Kind::Words : Use::Kind::Elements;
}

void clip(Box& pixels, const Layout& output) {
  pixels.size[0] = std::min(pixels.size[0], output.width - std::min(pixels.offset[0], output.width));
  pixels.size[1] = std::min(pixels.size[1], output.height - std::min(pixels.offset[1], output.height));
}

std::vector<device::ConstantSlot> constantsOf(Resource& resource) {
  constexpr std::size_t slotBytes = sizeof(device::ConstantSlot);
  const std::size_t bytes = std::min(resource.layout().bytes(), il::limits::constantSlots * slotBytes);
  std::vector<device::ConstantSlot> slots((bytes + slotBytes - 1) / slotBytes);
  std::memcpy(slots.data(), resource.hostContents(), bytes);
  return slots;
}

/// `launch` says which threads to run; the bindings are filled in here.
device::Ticket run(State& state, Context& context, Module& module, device::Launch launch, const Shape& group) {
  std::vector<device::View> inputs, outputs, uavs;
  std::vector<std::vector<device::ConstantSlot>> constants;
  std::vector<std::pair<Use, bool>> uses;
  for (const CALname name : module.names) {
    const Variable& variable = context.variables[name];
    if (!variable.isUsed) continue;
    Resource& resource = boundTo(state, context, variable);
    const Kind kind = variable.kind;
    if (kind == Kind::Constants) {
      grownTo(constants, variable.number) = constantsOf(resource);
      continue;
    }
    if (kind == Kind::Output) clip(launch.threads, resource.layout());
    const bool isWritten = kind != Kind::Input && kind != Kind::Srv;
    std::vector<device::View>& views = !isWritten ? inputs : kind == Kind::Output ? outputs : uavs;
    device::View& view = kind == Kind::Global ? launch.global : grownTo(views, variable.number);
    view = uses.emplace_back(Use(resource, context.device(), useOf(kind)), isWritten).first.view();
  }
  if (launch.groups == 0 && countOf(launch.threads.size) == 0) return 0;

  const std::vector<std::span<const device::ConstantSlot>> spans(constants.begin(), constants.end());
  launch.inputs = inputs;
  launch.outputs = outputs;
  launch.uavs = uavs;
  launch.constants = spans;
  const device::Ticket ticket = module.programFor(group).launch(launch);
  for (auto& [use, isWritten] : uses) use.finish(ticket, isWritten);
  return ticket;
}

std::uint32_t volumeOf(const CALdomain3D& size) {
  return std::min(std::min(std::uint64_t{size.width} * size.height, mostThreads + 1) * size.depth, mostThreads + 1);
}

device::Ticket runGrid(State& state, Context& context, const CALprogramGrid& grid) {
  Module& module = context.modules[context.functions[grid.func]];
  const il::Program& shader = module.shader();
  if (shader.stage != il::Stage::Compute) throw Failure(CAL_RESULT_ERROR, "a grid needs a compute shader");
  const std::uint32_t threads = volumeOf(grid.gridBlock), groups = volumeOf(grid.gridSize);
  if (shader.hasVariableGroup ? threads == 0 || threads > shader.threadsPerGroup : threads != shader.threadsPerGroup) {
    throw Failure(CAL_RESULT_INVALID_PARAMETER, "gridBlock must have {}the {} threads that the shader declares",
                  shader.hasVariableGroup ? "at most " : "", shader.threadsPerGroup);
  }
  if (groups > mostThreads / threads) throw Failure(CAL_RESULT_INVALID_PARAMETER, "the grid is too large");
  return run(state, context, module,
             {.groups = groups, .gridHeight = grid.gridSize.height, .gridDepth = grid.gridSize.depth},
             {grid.gridBlock.width, grid.gridBlock.height, grid.gridBlock.depth});
}

}  // namespace

CALresult calCtxRunProgram(CALevent* event, CALcontext context, CALfunc func, const CALdomain* domain) {
  return create(event, [&](State& state) {
    Context& owner = state.contexts[context];
    const Clock::time_point start = Clock::now();
    Module& module = owner.modules[owner.functions[func]];
    const auto [x, y, width, height] = required(domain);
    const std::uint64_t threads = std::uint64_t{width} * height;
    if (std::max(std::uint64_t{x} + width, std::uint64_t{y} + height) > device::pixelLimit || threads > mostThreads)
      throw Failure(CAL_RESULT_ERROR, "the domain is too large");
    device::Launch launch;
    if (module.shader().stage == il::Stage::Compute) {
      device::coverWithGroups(launch, module.shader(), width, height);
    } else {
      launch.threads = Box::rectangle(x, y, width, height);
    }
    return owner.addEvent(run(state, owner, module, launch, module.shader().groupShape()), start);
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
    const Clock::time_point start = Clock::now();
    device::Ticket ticket = 0;
    for (const CALprogramGrid& grid : std::span(&required(array.gridArray), array.num))
      ticket = std::max(ticket, runGrid(state, owner, grid));
    return owner.addEvent(ticket, start);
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
