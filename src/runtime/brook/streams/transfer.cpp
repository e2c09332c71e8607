// A copy takes the first of these ways that suits it:
//
// 1. Rows of bytes, which a device moves at full speed, unless that would interrupt a loop that it replays or
//    runs in bands.
// 2. A loop on the host, if that can reach both sides, until so much has been copied that way that a kernel pays.
// 3. A kernel, if the device can reach both sides. That splits and joins structs, transposes, and fills.
// 4. Otherwise the host's side crosses the bus as it is, and a kernel does the rest.
#include "runtime/brook/streams/transfer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/brook/streams/strided_copies.h"

namespace brcc::runtime {
namespace {

/// Orders the axes as the memory of the slower side has them, and joins those that continue each other on both sides.
void simplify(Region& source, Region& target) {
  const Region from = source, to = target;
  const Strides& leading = (from.storage->isOnDevice() ? to : from).strides;
  std::array<unsigned, maxRank> axes{0, 1, 2, 3};
  std::ranges::sort(axes, {}, [&](unsigned axis) { return std::pair(std::abs(leading[axis]), axis); });
  source = from.reshaped(1, unitShape);
  target = to.reshaped(1, unitShape);
  for (unsigned last = 0; const unsigned axis : axes) {
    if (from.shape[axis] == 1) continue;
    const auto continues = [&](const Region& old, const Region& made) {
      return old.strides[axis] == std::int64_t{made.strides[last]} * made.shape[last];
    };
    if (source.shape[last] != 1 && !(continues(from, source) && continues(to, target))) ++last;
    if (source.shape[last] == 1)
      std::tie(source.strides[last], target.strides[last]) = std::pair(from.strides[axis], to.strides[axis]);
    target.shape[last] = source.shape[last] *= from.shape[axis];
    target.rank = source.rank = last + 1;
  }
}

/// The axis that numbers the rows, if the copy is a few transfers of rows that are long or few.
std::optional<unsigned> rowAxisOf(const Region& source, const Region& target) {
  constexpr std::size_t shortRowBytes = 64, manyRows = 4096, manyTransfers = 64, longTransferBytes = 16 << 10;
  if (!source.storage->isPlanar() || !target.storage->isPlanar()) return std::nullopt;
  const unsigned axis = source.strides[0] == 1 && target.strides[0] == 1 ? 1 : 0;
  const std::size_t length = axis == 1 ? source.shape[0] : 1, rows = countOf(source.shape) / length;
  const std::size_t rowBytes = length * source.type().hostSize;
  const bool areApart =
      source.shape[axis] == 1 || std::cmp_greater_equal(std::min(source.strides[axis], target.strides[axis]), length);
  const bool areFew = rows / source.shape[axis] <= manyTransfers || rowBytes * source.shape[axis] >= longTransferBytes;
  return areApart && areFew && (rowBytes > shortRowBytes || rows < manyRows) ? std::optional(axis) : std::nullopt;
}

void moveRows(const Region& source, const Region& target, unsigned axis, bool isAsync) {
  Storage &from = *source.storage, &to = *target.storage;
  device::Device& device = (from.isOnDevice() ? from : to).device();
  for (unsigned field = 0; field < from.type().fields.size(); ++field) {
    const std::size_t bytes = from.type().fields[field].format.bytes();
    device::Transfer rows{.rowBytes = (axis == 1 ? source.shape[0] : 1) * bytes,
                          .rows = source.shape[axis],
                          .sourcePitch = source.strides[axis] * bytes,
                          .targetPitch = target.strides[axis] * bytes,
                          .isAsync = isAsync || source.rank > 1};  // Waiting for each plane would be slow.
    forEachPosition(source.shape, axis + 1, [&](const Extent& position) {
      rows.sourceOffset = source.part(position, unitShape).first * bytes;
      rows.targetOffset = target.part(position, unitShape).first * bytes;
      const device::Ticket ticket =
          !from.isOnDevice() ? device.upload(from.wrapped().bytes.data(), to.buffer(field), rows)
          : !to.isOnDevice() ? device.download(from.buffer(field), to.wrapped().bytes.data(), rows)
                             : device.copy(from.buffer(field), to.buffer(field), rows);
      from.track(ticket);
      to.track(ticket);
    });
  }
}

/// One side is only in the host's memory, and the other is out of the host's reach.
void crossBus(const Region& source, const Region& target) {
  // Long enough for a device's quickest kind of transfer, and short enough to stay in its cache.
  constexpr std::size_t pieceBytes = 16 << 20;
  const bool isUpload = !source.storage->isOnDevice();
  const Region &onHost = isUpload ? source : target, &onDevice = isUpload ? target : source;
  const std::span<std::byte> memory = onHost.wrappedBytes();
  if (const unsigned axis = source.rank - 1; memory.size() > pieceBytes && source.shape[axis] > 1) {
    Extent half = source.shape, second{};
    second[axis] = half[axis] /= 2;
    copy(source.part({}, half), target.part({}, half));
    return copy(source.part(second, difference(source.shape, second)),
                target.part(second, difference(source.shape, second)));
  }
  const Span span(onHost.shape, onHost.strides);
  // What lies between the elements may be read, but it may belong to another thread.
  if (!onHost.type().isAligned() ||
      (isUpload ? std::cmp_greater(span.length(), 2 * countOf(onHost.shape)) : !onHost.isUnbroken())) {
    const ElementType aligned = onHost.type().aligned();
    const Bytes bytes(countOf(onHost.shape) * aligned.hostSize);
    const OwnedRegion packed(bytes.data(), aligned, onDevice);
    copy(source, packed.region);
    return copy(packed.region, target);
  }
  Storage structs(onDevice.device(), onHost.type(), span.length(), Storage::Kind::Structs);
  const Region image{&structs, onHost.rank, onHost.shape, onHost.strides, span.before};
  // The padding of the host's structs keeps its bytes by making the round trip.
  if (isUpload || onHost.type().hasPadding()) {
    structs.track(structs.device().upload(memory.data(), structs.buffer(0), {memory.size()}));
    finishIntact(structs);
  }
  if (isUpload) return copyByKernel(image, target);
  copyByKernel(source, image);
  structs.track(structs.device().download(structs.buffer(0), memory.data(), {memory.size()}));
  finishIntact(structs);
}

void startCopy(Region source, Region target, bool isAsync) {
  if (source.isEmpty() || source.coincidesWith(target)) return;
  Storage &from = *source.storage, &to = *target.storage;
  const bool areOnDevices = from.isOnDevice() && to.isOnDevice();
  if (areOnDevices && &from.device() != &to.device()) {
    const Bytes elements = download(source);
    return copy(OwnedRegion(elements.data(), source.type(), target).region, target);
  }
  if (source.overlaps(target)) {
    const OwnedRegion between(source, source.rank, source.shape);
    copy(source, between.region);
    return copy(between.region, target);
  }
  // In their own axes, the regions have the rows of the calls around them.
  if (areOnDevices && mayBeWrittenInBands(target)) return copyByKernel(source, target);
  simplify(source, target);
  if (areOnDevices && paysToReplayCopy(source)) return copyByKernel(source, target);
  if (const std::optional<unsigned> axis = rowAxisOf(source, target); axis && (from.isOnDevice() || to.isOnDevice())) {
    try {
      return moveRows(source, target, *axis, isAsync);
    } catch (...) {
      if (!areOnDevices) (from.isOnDevice() ? from : to).wait();
      throw;
    }
  }
  const bool isInHostsReach = from.isInHostsReach() && to.isInHostsReach();
  if (areOnDevices && (!isInHostsReach || paysToCopyByKernel(source))) return copyByKernel(source, target);
  isInHostsReach ? copyOnHost(source, target) : crossBus(source, target);
}

}  // namespace

void copy(const Region& source, const Region& target) {
  startCopy(source, target, false);
  if (!source.storage->isOnDevice()) target.storage->wait();
  if (!target.storage->isOnDevice()) finishIntact(*source.storage);
}

void startUpload(const void* source, const Region& target) {
  startCopy(OwnedRegion(source, target.type(), target).region, target, false);
}
void startDownload(const Region& source, void* target, bool isAsync) {
  startCopy(source, OwnedRegion(target, source.type(), source).region, isAsync);
}

void finishIntact(Storage& storage) {
  storage.wait();
  if (storage.collectDamage()) throw Failure(brook::BR_ERROR_KERNEL, "{}", storage.damage()->take());
}

void upload(const void* source, const Region& target) {
  startUpload(source, target);
  finishIntact(*target.storage);
}

Bytes download(const Region& source) {
  Bytes bytes(countOf(source.shape) * source.type().hostSize);
  startDownload(source, bytes.data());
  finishIntact(*source.storage);
  return bytes;
}

void fill(const Region& target, const void* element) {
  if (!target.storage->isInHostsReach() && !target.isEmpty())
    return fillByKernel(target, static_cast<const std::byte*>(element));
  OwnedRegion one(element, target.type(), target.part({}, unitShape));
  copy({&one.storage, target.rank, target.shape, {}}, target);
}

void resample(const Region& source, const Region& target) {
  const auto scaled = [&](std::uint32_t index, unsigned dimension) {
    return static_cast<std::uint32_t>(std::uint64_t{index} * source.shape[dimension] / target.shape[dimension]);
  };
  const std::size_t bytes = source.type().hostSize;
  const Bytes from = download(source);
  Bytes to(countOf(target.shape) * bytes);
  forEachPosition(target.shape, 0, [&](const Extent& p) {
    const Extent read = {scaled(p[0], 0), scaled(p[1], 1), scaled(p[2], 2), scaled(p[3], 3)};
    std::memcpy(&to[linearIndex(p, target.shape) * bytes], &from[linearIndex(read, source.shape) * bytes], bytes);
  });
  upload(to.data(), target);
}

}  // namespace brcc::runtime
