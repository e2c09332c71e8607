#include "runtime/brook/transfer.h"

#include <algorithm>
#include <cstring>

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

void startUpload(const void* source, const Region& target, unsigned field) {
  Storage& storage = *target.storage;
  transferWithHost(storage, hostSideOf(target), sideOf(target), target.shape, fieldBytes(target, field),
                   [&](const auto& part) { return storage.device().upload(source, storage.buffer(field), part); });
}

void startDownload(const Region& source, void* target, unsigned field) {
  Storage& storage = *source.storage;
  transferWithHost(storage, sideOf(source), hostSideOf(source), source.shape, fieldBytes(source, field),
                   [&](const auto& part) { return storage.device().download(storage.buffer(field), target, part); });
}

/// The device cannot follow damage through the host, so it stops here.
void finishIntact(Storage& storage) {
  storage.wait();
  if (storage.collectDamage()) throw Failure(brook::BR_ERROR_KERNEL, "{}", storage.damage()->take());
}

/// Copies `count` elements of `bytes` each; `sourceOffset` gives the byte offset of the i-th.
void copyElements(const std::byte* source, auto sourceOffset, std::byte* target, std::size_t targetStride,
                  std::size_t count, std::size_t bytes) {
  auto run = [&](auto size) {
    for (std::size_t i = 0; i < count; ++i) std::memcpy(target + i * targetStride, source + sourceOffset(i), size);
  };
  // With a size that the compiler knows, each copy is one move.
  if (bytes == 4) return run(std::integral_constant<std::size_t, 4>());
  if (bytes == 16) return run(std::integral_constant<std::size_t, 16>());
  run(bytes);
}

auto every(std::size_t stride) {
  return [stride](std::size_t i) { return i * stride; };
}

}  // namespace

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
  const ElementType& type = target.storage->type();
  if (type.isPacked()) return startUpload(source, target, 0);
  const std::size_t count = countOf(target.shape);
  Bytes packed;
  for (unsigned field = 0; field < type.fields.size(); ++field) {
    const std::size_t bytes = fieldBytes(target, field);
    packed.resize(count * bytes);
    copyElements(static_cast<const std::byte*>(source) + type.fields[field].hostOffset, every(type.hostSize),
                 packed.data(), bytes, count, bytes);
    uploadField(packed, target, field);
  }
}

void download(const Region& source, void* target) {
  const ElementType& type = source.storage->type();
  if (type.isPacked()) return startDownload(source, target, 0);
  for (unsigned field = 0; field < type.fields.size(); ++field) {
    const std::size_t bytes = fieldBytes(source, field);
    copyElements(downloadField(source, field).data(), every(bytes),
                 static_cast<std::byte*>(target) + type.fields[field].hostOffset, type.hostSize, countOf(source.shape),
                 bytes);
  }
}

void copy(const Region& source, const Region& target) {
  Storage &from = *source.storage, &to = *target.storage;
  for (unsigned field = 0; field < from.type().fields.size(); ++field) {
    if (&from.device() != &to.device() || source.overlaps(target)) {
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

void copyRun(const Region& source, std::size_t from, const Region& target, std::size_t to, std::size_t count) {
  for (unsigned field = 0; count != 0 && field < source.storage->type().fields.size(); ++field) {
    const std::size_t bytes = fieldBytes(source, field);
    const device::Transfer run{.rowBytes = count * bytes,
                               .sourceOffset = (source.first() + from) * bytes,
                               .targetOffset = (target.first() + to) * bytes};
    const device::Ticket ticket =
        source.storage->device().copy(source.storage->buffer(field), target.storage->buffer(field), run);
    source.storage->track(ticket);
    target.storage->track(ticket);
  }
}

void resample(const Region& source, const Region& target) {
  auto scaled = [&](std::uint32_t index, unsigned dimension) {
    return static_cast<std::uint32_t>(std::uint64_t{index} * source.shape[dimension] / target.shape[dimension]);
  };
  std::vector<std::uint32_t> columns(target.shape[0]);
  for (std::uint32_t x = 0; x < columns.size(); ++x) columns[x] = scaled(x, 0);

  for (unsigned field = 0; field < source.storage->type().fields.size(); ++field) {
    const std::size_t bytes = fieldBytes(source, field);
    const Bytes from = downloadField(source, field);
    Bytes to(countOf(target.shape) * bytes);
    forEachPosition(target.shape, 1, [&](const Extent& row) {
      const Extent sourceRow = {0, scaled(row[1], 1), scaled(row[2], 2), scaled(row[3], 3)};
      copyElements(
          &from[linearIndex(sourceRow, source.shape) * bytes], [&](std::size_t x) { return columns[x] * bytes; },
          &to[linearIndex(row, target.shape) * bytes], bytes, columns.size(), bytes);
    });
    uploadField(to, target, field);
  }
}

}  // namespace brcc::runtime
