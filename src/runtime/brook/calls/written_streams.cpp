#include "runtime/brook/calls/written_streams.h"

#include <algorithm>
#include <cstring>

#include "runtime/brook/streams/transfer.h"

namespace brcc::runtime {

WrittenStreams::WrittenStreams(Call& call, const Dispatch& dispatch)
    : call_(call), domain_(dispatch.domain), targets_(call.memory()) {
  targets_.reserve(std::ranges::count_if(call.arguments(), &Argument::isWritten));
  for (Argument& argument : call.arguments())
    if (argument.isWritten() && !argument.region.isEmpty()) targets_.emplace_back(&argument, argument.region);
  for (Target& target : targets_) {
    const bool isShared = std::ranges::any_of(
        targets_, [&](const Target& other) { return &other != &target && other.elements.overlaps(target.elements); });
    if (!isShared) continue;
    if (target.argument->role != Role::Scatter) {
      call.tookSlowPath(*target.argument, "shares elements with another output, so it is written apart and copied");
      call.substituteCopy(*target.argument, domain_, dispatch.technique == nullptr);
      continue;
    }
    call.tookSlowPath(*target.argument, "shares elements with another output, so the host merges them");
    call.substituteCopy(*target.argument);
    target.original = download(target.elements);
  }
}

void WrittenStreams::writeBack() {
  for (const Target& target : targets_) {
    if (target.argument->role != Role::Scatter || target.argument->region == target.elements) continue;
    !target.original.empty() ? mergeScatter(target) : copy(target.argument->region, target.elements);
  }
  // A thread stores to its outputs last.
  for (const Target& target : targets_) {
    if (target.argument->role != Role::Output || target.argument->region == target.elements) continue;
    copy(target.argument->partIn(domain_), target.elements.part(domain_.offset, domain_.size));
  }
}

bool WrittenStreams::isWrittenByOutput(const Region& element) const {
  return std::ranges::any_of(targets_, [&](const Target& output) {
    return output.argument->role == Role::Output &&
           output.elements.part(domain_.offset, domain_.size).overlaps(element);
  });
}

void WrittenStreams::mergeScatter(const Target& scatter) {
  const Region& elements = scatter.elements;
  const Bytes stored = download(scatter.argument->region);
  Bytes merged = download(elements);
  std::optional<Extent> conflict;
  const auto mergeComponent = [&](const Extent& position, std::size_t offset, std::size_t bytes) {
    const std::size_t at = linearIndex(position, elements.shape) * elements.type().hostSize + offset;
    const auto isChangedIn = [&](const Bytes& all) { return std::memcmp(&all[at], &scatter.original[at], bytes) != 0; };
    if (!isChangedIn(stored)) return;
    if (isChangedIn(merged) || isWrittenByOutput(elements.part(position, unitShape))) conflict = position;
    std::memcpy(&merged[at], &stored[at], bytes);
  };
  forEachPosition(elements.shape, 0, [&](const Extent& position) {
    for (const Field& field : elements.type().fields) {
      for (unsigned i = 0; i < field.width(); ++i)
        mergeComponent(position, field.hostOffset + i * field.scalarBytes(), field.scalarBytes());
    }
  });
  upload(merged.data(), elements);
  if (!conflict) return;
  call_.report(*scatter.argument,
               Failure(brook::BR_ERROR_INVALID_PARAMATER,
                       "element {} of {} was also written through another argument, so a store is lost",
                       toText(*conflict, elements.rank), call_.nameOf(*scatter.argument)));
}

}  // namespace brcc::runtime
