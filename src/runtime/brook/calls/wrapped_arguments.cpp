#include "runtime/brook/calls/wrapped_arguments.h"

#include <algorithm>
#include <cstring>

#include "runtime/brook/calls/written_streams.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

bool isWrapped(const Argument& argument) { return argument.isStream() && argument.region.storage->wrapped(); }

/// The threads of a map, if each has one element of a stream output.
std::optional<Domain> domainOf(Call& call, const brook::ArgumentInfo* info) {
  const Argument* leading = call.find(Role::Output);
  if (leading == nullptr || leading->region.isEmpty() || std::ranges::any_of(call.arguments(), &Argument::isVout))
    return std::nullopt;
  return resolveDomain(call, *leading, info);
}

Region partUsed(Call& call, const Argument& argument, const std::optional<Domain>& domain) {
  if (!domain) return argument.region;
  const bool isInStep = argument.role == Role::Input ? argument.region.shape == call.find(Role::Output)->region.shape
                                                     : argument.role == Role::Output;
  return isInStep && isInside(*domain, argument.region.shape) ? argument.partIn(*domain) : argument.region;
}

bool shareOnlyMemory(const Region& a, const Region& b) {
  return a.storage != b.storage && overlap(a.wrappedBytes(), b.wrappedBytes());
}

/// Whether the byte is in one of the region's elements, and not only between them.
bool holds(const Region& region, const std::byte* byte) {
  if (!overlap(region.wrappedBytes(), {byte, 1})) return false;
  Storage& storage = *region.storage;
  const std::size_t index = (byte - storage.wrapped()->bytes.data()) / storage.type().hostSize;
  return region.overlaps({&storage, positionOf(index, storage.shape()), unitShape});
}

}  // namespace

bool WrappedArguments::areNeededBy(Call& call) {
  bool needsCare = false;
  for (const Argument& argument : call.arguments()) {
    if (!isWrapped(argument)) continue;
    needsCare |= isMirrored(argument.region);
    if (!argument.isWritten()) continue;
    requireWritable(argument.region);
    const Storage& own = *argument.region.storage;
    needsCare |= std::ranges::any_of(call.arguments(), [&](const Argument& other) {
      return isWrapped(other) && other.region.storage != &own &&
             overlap(other.region.storage->wrapped()->bytes, own.wrapped()->bytes);
    });
  }
  return needsCare;
}

WrappedArguments::WrappedArguments(Call& call, const brook::ArgumentInfo* info) : call_(call), wrapped_(call.memory()) {
  const std::optional<Domain> domain = domainOf(call, info);
  std::pmr::vector<Region> mirrored(call.memory());
  for (Argument& argument : call.arguments()) {
    if (!isWrapped(argument) || argument.region.isEmpty()) continue;
    const Region used = partUsed(call, argument, domain);
    wrapped_.push_back({&argument, used, used});
    if (isMirrored(used) && std::ranges::count(mirrored, used) == 0) mirrored.push_back(used);
  }
  if (!mirrored.empty()) reservation_.emplace(mirrored);
  for (const Region& region : mirrored) takeFromCaller(region, region);

  if (areWrittenTwice()) {
    profile::tookSlowPath("two streams that are written wrap the same memory, so each is written apart and copied");
    for (Wrapped& each : wrapped_)
      if (each.argument->isWritten()) writeApart(each);
    return;
  }
  for (const Wrapped& input : wrapped_) {
    if (std::ranges::none_of(wrapped_, [&](const Wrapped& output) { return overwrites(output, input); })) continue;
    profile::tookSlowPath("two streams wrap the same memory, so the one that is read is copied first");
    call.substituteCopy(*input.argument);
  }
}

/// Whether the kernel could store to an element of `input` before another thread or pass has read it.
bool WrappedArguments::overwrites(const Wrapped& output, const Wrapped& input) const {
  const Region &to = output.used, &from = input.used;
  if (!output.argument->isWritten() || !input.argument->isRead()) return false;
  if (isMirrored(to) || isMirrored(from) || !shareOnlyMemory(to, from)) return false;
  const bool areSameElements = to.wrappedBytes().data() == from.wrappedBytes().data() &&
                               to.storage->type() == from.storage->type() &&
                               to.storage->shape() == from.storage->shape() && to.shape == from.shape &&
                               output.argument->region.shape == input.argument->region.shape;
  return !areSameElements || input.argument->role != Role::Input || output.argument->role != Role::Output ||
         call_.hasSeveralPasses();
}

bool WrappedArguments::areWrittenTwice() const {
  for (const Wrapped& a : wrapped_) {
    for (const Wrapped& b : wrapped_)
      if (a.argument->isWritten() && b.argument->isWritten() && shareOnlyMemory(a.used, b.used)) return true;
  }
  return false;
}

void WrappedArguments::writeApart(Wrapped& written) {
  Region& region = written.argument->region;
  const Extent start = difference(written.used.offset, region.offset);
  region = call_.temporary(region, region.rank(), region.shape);
  written.onDevice = region.part(start, written.used.shape);
  copy(written.used, written.onDevice);
  if (written.argument->role == Role::Scatter) written.original = packWrapped(written.used);
}

void WrappedArguments::giveBack() {
  for (const Wrapped& each : wrapped_)
    if (!each.original.empty()) mergeScatter(each);
  for (const Wrapped& each : wrapped_) {
    const bool isElsewhere = isMirrored(each.used) || each.onDevice != each.used;
    if (each.argument->isWritten() && each.original.empty() && isElsewhere) giveToCaller(each.onDevice, each.used);
  }
}

void WrappedArguments::mergeScatter(const Wrapped& scatter) {
  const Region& region = scatter.used;
  const ElementType& type = region.storage->type();
  Bytes stored = scatter.original;
  download(scatter.onDevice, stored.data());
  finishIntact(*scatter.onDevice.storage);

  std::optional<Extent> conflict;
  const auto mergeComponent = [&](const Extent& position, std::size_t offset, std::size_t bytes) {
    const std::size_t at = linearIndex(position, region.shape) * type.hostSize + offset;
    if (std::memcmp(&stored[at], &scatter.original[at], bytes) == 0) return;
    std::byte* target = region.part(position, unitShape).wrappedBytes().data() + offset;
    const auto writesIt = [&](const Wrapped& other) {
      return other.argument->role == Role::Output && holds(other.used, target);
    };
    if (std::memcmp(target, &scatter.original[at], bytes) != 0 || std::ranges::any_of(wrapped_, writesIt))
      conflict = position;
    std::memcpy(target, &stored[at], bytes);
  };
  forEachPosition(region.shape, 0, [&](const Extent& position) {
    for (const Field& field : type.fields) {
      for (unsigned i = 0; i < field.width(); ++i)
        mergeComponent(position, field.hostOffset + i * field.scalarBytes(), field.scalarBytes());
    }
  });
  if (conflict) reportLostStore(call_, *scatter.argument, *conflict);
}

}  // namespace brcc::runtime
