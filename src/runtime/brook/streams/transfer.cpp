#include "runtime/brook/streams/transfer.h"

#include <algorithm>
#include <cstring>

#include "runtime/brook/streams/struct_transfer.h"

namespace brcc::runtime {
namespace {

/// One side of a copy: where the box starts in an array of some shape.
struct Side {
  Extent offset;
  Extent shape;
};

Side sideOf(const Region& region) { return {region.offset, region.storage->shape()}; }
Side hostSideOf(const Region& region) { return {{}, region.shape}; }
std::size_t fieldBytes(const Region& region, unsigned field) {
  return region.storage->type().fields[field].format.bytes();
}

/// Cuts the copy of a box into as few transfers as it can.
void forEachTransfer(const Side& source, const Side& target, const Extent& size, std::size_t bytes, auto visit) {
  if (countOf(size) == 0) return;
  const unsigned runRank = std::min(unbrokenRank(size, source.shape), unbrokenRank(size, target.shape));
  device::Transfer transfer{.rowBytes = bytes};
  for (unsigned i = 0; i < runRank; ++i) transfer.rowBytes *= size[i];
  if (runRank < maxRank) {
    Extent step{};
    step[runRank] = 1;
    transfer.rows = size[runRank];
    transfer.sourcePitch = linearIndex(step, source.shape) * bytes;
    transfer.targetPitch = linearIndex(step, target.shape) * bytes;
  }
  forEachPosition(size, std::min(runRank + 1, maxRank), [&](const Extent& position) {
    transfer.sourceOffset = linearIndex(sum(source.offset, position), source.shape) * bytes;
    transfer.targetOffset = linearIndex(sum(target.offset, position), target.shape) * bytes;
    visit(transfer);
  });
}

/// `start` queues one transfer between the storage and the host.
void transferWithHost(Storage& storage, const Side& source, const Side& target, const Extent& size, std::size_t bytes,
                      auto start) {
  try {
    forEachTransfer(source, target, size, bytes, [&](const device::Transfer& part) { storage.track(start(part)); });
  } catch (...) {
    storage.wait();
    throw;
  }
}

}  // namespace

void startUpload(const void* source, const Region& target, unsigned field) {
  Storage& storage = *target.storage;
  transferWithHost(storage, hostSideOf(target), sideOf(target), target.shape, fieldBytes(target, field),
                   [&](const auto& part) { return storage.device().upload(source, storage.buffer(field), part); });
}

void startDownload(const Region& source, void* target, unsigned field, bool isAsync) {
  Storage& storage = *source.storage;
  transferWithHost(storage, sideOf(source), hostSideOf(source), source.shape, fieldBytes(source, field),
                   [&](device::Transfer part) {
                     // Waiting for each row of a box would be slow.
                     part.isAsync = isAsync || !source.isUnbroken();
                     return storage.device().download(storage.buffer(field), target, part);
                   });
}

void finishIntact(Storage& storage) {
  storage.wait();
  if (storage.collectDamage()) throw Failure(brook::BR_ERROR_KERNEL, "{}", storage.damage()->take());
}

void uploadField(const Bytes& source, const Region& target, unsigned field) {
  startUpload(source.data(), target, field);
  finishIntact(*target.storage);
}

Bytes downloadField(const Region& source, unsigned field) {
  Bytes bytes(countOf(source.shape) * fieldBytes(source, field));
  startDownload(source, bytes.data(), field);
  finishIntact(*source.storage);
  return bytes;
}

void upload(const void* source, const Region& target) {
  target.storage->type().isPacked() ? startUpload(source, target, 0) : uploadStructs(source, target);
}

void download(const Region& source, void* target, bool isAsync) {
  source.storage->type().isPacked() ? startDownload(source, target, 0, isAsync) : downloadStructs(source, target);
}

void copy(const Region& source, const Region& target) {
  if (source == target) return;
  Storage &from = *source.storage, &to = *target.storage;
  if (source.overlaps(target) || (&from != &to && overlap(source.wrappedBytes(), target.wrappedBytes()))) {
    Storage between(from.device(), from.type(), from.rank(), source.shape, true);
    copy(source, between.whole());
    return copy(between.whole(), target);
  }
  for (unsigned field = 0; field < from.type().fields.size(); ++field) {
    if (&from.device() != &to.device()) {
      uploadField(downloadField(source, field), target, field);
      continue;
    }
    forEachTransfer(sideOf(source), sideOf(target), source.shape, fieldBytes(source, field), [&](const auto& part) {
      const device::Ticket ticket = from.device().copy(from.buffer(field), to.buffer(field), part);
      from.track(ticket);
      to.track(ticket);
    });
  }
}

void copyRows(const Rows& source, const Rows& target, std::size_t width, std::size_t height) {
  Storage &from = *source.storage, &to = *target.storage;
  for (unsigned field = 0; width != 0 && field < from.type().fields.size(); ++field) {
    const std::size_t bytes = from.type().fields[field].format.bytes();
    const device::Transfer rows{
        width * bytes, height, source.first * bytes, source.pitch * bytes, target.first * bytes, target.pitch * bytes};
    const device::Ticket ticket = from.device().copy(from.buffer(field), to.buffer(field), rows);
    from.track(ticket);
    to.track(ticket);
  }
}

void copyRun(const Region& source, const Region& target, std::size_t count) {
  copyRows({source.storage, source.first(), 0}, {target.storage, target.first(), 0}, count, 1);
}

void resample(const Region& source, const Region& target) {
  auto scaled = [&](std::uint32_t index, unsigned dimension) {
    return static_cast<std::uint32_t>(std::uint64_t{index} * source.shape[dimension] / target.shape[dimension]);
  };
  for (unsigned field = 0; field < source.storage->type().fields.size(); ++field) {
    const std::size_t bytes = fieldBytes(source, field);
    const Bytes from = downloadField(source, field);
    Bytes to(countOf(target.shape) * bytes);
    forEachPosition(target.shape, 0, [&](const Extent& p) {
      const Extent read = {scaled(p[0], 0), scaled(p[1], 1), scaled(p[2], 2), scaled(p[3], 3)};
      std::memcpy(&to[linearIndex(p, target.shape) * bytes], &from[linearIndex(read, source.shape) * bytes], bytes);
    });
    uploadField(to, target, field);
  }
}

}  // namespace brcc::runtime
