#include "runtime/brook/calls/repeats.h"

#include "runtime/brook/calls/launch.h"
#include "runtime/brook/calls/map.h"

namespace brcc::runtime {
namespace {

/// Whether either could overwrite what another thread reads or writes through the other.
bool mayClash(const Argument& a, const Argument& b) {
  const auto isElementwise = [](const Argument& each) { return each.role == Role::Input || each.role == Role::Output; };
  return (a.isWritten() || b.isWritten()) && !(isElementwise(a) && isElementwise(b) && a.region == b.region);
}

/// False if the call depends on more than a key says.
bool describe(Call& call, const brook::ArgumentInfo* info, cache::MemoKey& key) {
  for (const unsigned* corner :
       {info != nullptr ? info->startExecDomain : nullptr, info != nullptr ? info->domainDimension : nullptr}) {
    key.add(corner != nullptr, call.toleratesShapes);
    if (corner != nullptr) key.add(Extent{corner[0], corner[1], corner[2], corner[3]});
  }
  for (const Argument& argument : call.arguments()) {
    if (argument.role == Role::ConstantArray) return false;
    if (!argument.isStream()) {
      key.add(static_cast<unsigned>(argument.role), 0);
      continue;
    }
    const Region& region = argument.region;
    if (!region.storage->ownsItsPlanes()) return false;
    unsigned firstUse = 0;
    for (const Argument* other = &argument; other-- != call.arguments().data();) {
      if (other->region.storage != region.storage) continue;
      if (mayClash(argument, *other)) return false;
      firstUse = &argument - other;
    }
    key.add(static_cast<unsigned>(argument.role) | region.rank << 8, firstUse);
    key.add(argument.stream->threads, region.type().fields.size());
    key.add(std::uint64_t{reinterpret_cast<std::uintptr_t>(&region.device())});
    key.add(region.shape);
    key.add(region.strides);
    key.add(region.first);
    for (const Field& field : region.type().fields)
      key.add(static_cast<unsigned>(field.format.channel) << 8 | field.format.lanes, field.width());
  }
  return true;
}

void repeat(KeptLaunch& kept, std::span<const Argument> arguments) {
  const auto rebind = [&](std::vector<device::View>& views, const auto& bindings) {
    for (std::size_t i = 0; i < views.size(); ++i)
      views[i].buffer = &arguments[bindings[i].argument].region.storage->buffer(bindings[i].field);
  };
  rebind(kept.inputs, kept.pass->inputs);
  rebind(kept.outputs, kept.pass->outputs);
  rebind(kept.uavs, kept.pass->uavs);
  for (const unsigned slot : kept.slotsOfArguments)
    kept.slots[slot] = arguments[kept.pass->constants[slot].argument].value;
  const std::span<const device::ConstantSlot> slots = kept.slots;
  track(arguments, kept.program->launch({.inputs = kept.inputs,
                                         .outputs = kept.outputs,
                                         .constants = {&slots, 1},
                                         .threads = kept.threads,
                                         .groups = kept.groups,
                                         .uavs = kept.uavs}));
}

bool isAsGiven(const Argument& argument) {
  return !argument.isStream() || (argument.region == argument.stream->elements && !argument.isResized);
}

}  // namespace

Box runOrRepeatMap(Call& call, const brook::ArgumentInfo* info) {
  cache::MemoKey key;
  if (!describe(call, info, key)) return runMap(call, info);
  cache::Memo<KeptLaunch>& memo = call.descriptor().keptLaunches;
  Box domain;
  const auto runKept = [&](KeptLaunch& kept) {
    repeat(kept, call.arguments());
    domain = kept.domain;
    return true;
  };
  if (memo.use(key, runKept)) return domain;

  call.launches.emplace();
  domain = runMap(call, info);
  if (call.launches && call.launches->size() == 1 && std::ranges::all_of(call.arguments(), isAsGiven))
    memo.keep(key, std::move(call.launches->front()));
  return domain;
}

}  // namespace brcc::runtime
