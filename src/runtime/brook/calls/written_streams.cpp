#include "runtime/brook/calls/written_streams.h"

#include <algorithm>
#include <cstring>

#include "runtime/brook/streams/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {

WrittenStreams::WrittenStreams(Call& call, const Domain& kept) : call_(call), targets_(call.memory()) {
  for (Argument& argument : call.arguments())
    if (argument.isWritten() && !argument.region.isEmpty()) targets_.push_back({&argument, argument.region});
  for (Target& target : targets_) {
    target.isShared = std::ranges::any_of(
        targets_, [&](const Target& other) { return &other != &target && other.elements.overlaps(target.elements); });
    if (!target.isShared) continue;
    if (target.argument->role != Role::Scatter) {
      profile::tookSlowPath("an output shares elements with another, so it is written apart and copied");
      call.substituteCopy(*target.argument, kept);
      continue;
    }
    profile::tookSlowPath("a scatter shares elements with another output, so the host merges them");
    call.substituteCopy(*target.argument);
    for (unsigned field = 0; field < target.elements.storage->type().fields.size(); ++field)
      originals_[&target].push_back(downloadField(target.elements, field));
  }
}

void WrittenStreams::writeBack(const Domain& domain) {
  for (const Target& target : targets_) {
    if (target.argument->role != Role::Scatter || target.argument->region == target.elements) continue;
    target.isShared ? mergeScatter(target, domain) : copy(target.argument->region, target.elements);
  }
  // A thread stores to its outputs last.
  for (const Target& target : targets_) {
    if (target.argument->role != Role::Output || target.argument->region == target.elements) continue;
    copy(target.argument->partIn(domain), target.elements.part(domain.offset, domain.size));
  }
}

bool WrittenStreams::isWrittenByOutput(const Region& element, const Domain& domain) const {
  return std::ranges::any_of(targets_, [&](const Target& output) {
    return output.argument->role == Role::Output && output.elements.part(domain.offset, domain.size).overlaps(element);
  });
}

void WrittenStreams::mergeScatter(const Target& scatter, const Domain& domain) {
  const std::vector<Field>& fields = scatter.elements.storage->type().fields;
  std::optional<Extent> conflict;
  for (unsigned field = 0; field < fields.size(); ++field) {
    const Bytes& original = originals_.at(&scatter)[field];
    const Bytes stored = downloadField(scatter.argument->region, field);
    Bytes merged = downloadField(scatter.elements, field);
    const std::size_t elementBytes = fields[field].format.bytes(), laneBytes = fields[field].scalarBytes();
    forEachPosition(scatter.elements.shape, 0, [&](const Extent& position) {
      const std::size_t start = linearIndex(position, scatter.elements.shape) * elementBytes;
      for (std::size_t lane = start; lane < start + elementBytes; lane += laneBytes) {
        const auto isChangedIn = [&](const Bytes& bytes) {
          return std::memcmp(&bytes[lane], &original[lane], laneBytes) != 0;
        };
        if (!isChangedIn(stored)) continue;
        if (isChangedIn(merged) || isWrittenByOutput(scatter.elements.part(position, unitShape), domain))
          conflict = position;
        std::memcpy(&merged[lane], &stored[lane], laneBytes);
      }
    });
    uploadField(merged, scatter.elements, field);
  }
  if (conflict) reportLostStore(call_, *scatter.argument, *conflict);
}

void reportLostStore(Call& call, const Argument& scatter, const Extent& position) {
  call.report(scatter, Failure(brook::BR_ERROR_INVALID_PARAMATER,
                               "element {} of {} was also written through another argument, so a store is lost",
                               toText(position, scatter.region.rank()), call.nameOf(scatter)));
}

}  // namespace brcc::runtime
