#include "runtime/brook/wrapped_memory.h"

#include "runtime/brook/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

bool isInPlace(const Argument& argument) {
  if (!argument.isStream()) return false;
  const std::optional<WrappedMemory>& wrapped = argument.region.storage->wrapped();
  return wrapped && wrapped->isInPlace;
}

/// Where the two share a storage, the call sees that for itself.
bool overwrites(Call& call, const Argument& output, const Argument& input) {
  const Region &to = output.region, &from = input.region;
  if (!output.isWritten() || !isInPlace(output) || to.storage == from.storage) return false;
  const std::span<std::byte> written = to.storage->wrapped()->bytes, read = from.storage->wrapped()->bytes;
  if (written.data() >= read.data() + read.size() || read.data() >= written.data() + written.size()) return false;
  const bool areSameElements = written.data() == read.data() && written.size() == read.size() &&
                               to.storage->shape() == from.storage->shape() && to.offset == from.offset &&
                               to.shape == from.shape;
  return !areSameElements || input.role != Role::Input || output.role != Role::Output || call.hasSeveralPasses();
}

}  // namespace

void takeFromCaller(Storage& storage, bool willWrite) {
  const std::optional<WrappedMemory>& wrapped = storage.wrapped();
  if (!wrapped) return;
  if (willWrite && !wrapped->isWritable)
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "a stream that wraps constant memory cannot be written");
  if (wrapped->isInPlace) return;
  upload(wrapped->bytes.data(), storage.whole());
  storage.wait();
}

void giveToCaller(Storage& storage) {
  const std::optional<WrappedMemory>& wrapped = storage.wrapped();
  if (!wrapped || wrapped->isInPlace) return;
  download(storage.whole(), wrapped->bytes.data());
  storage.wait();
}

void takeFromCaller(Call& call) {
  for (Argument& argument : call.arguments()) {
    if (!argument.isStream()) continue;
    takeFromCaller(*argument.region.storage, argument.isWritten());
    if (!argument.isRead() || !isInPlace(argument)) continue;
    const auto overwritesIt = [&](const Argument& output) { return overwrites(call, output, argument); };
    if (std::ranges::none_of(call.arguments(), overwritesIt)) continue;
    profile::tookSlowPath("two streams wrap the same memory, so the one that is read is copied first");
    call.substituteCopy(argument);
  }
}

void giveToCaller(Call& call) {
  for (const Argument& argument : call.arguments())
    if (argument.isWritten()) giveToCaller(*argument.stream->elements.storage);
}

}  // namespace brcc::runtime
