#include "runtime/brook/streams/struct_transfer.h"

#include <algorithm>

#include "runtime/brook/streams/interleaving.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

using Direction = Interleaving::Direction;

/// Long enough for a device's quickest kind of transfer, and short enough to stay in its cache.
constexpr std::size_t pieceBytes = 16 << 20;

class StructTransfer {
public:
  StructTransfer(const Region& region, std::byte* structs, Direction direction)
      : region_(region), storage_(*region.storage), type_(storage_.type()), structs_(structs), direction_(direction) {}

  void run() {
    if (storage_.buffer(0).hostData() == nullptr) return runOnDevice();
    // As a task, since fusion may otherwise move the buffers' memory for another thread's call.
    storage_.device().runTasks(1, [this](std::uint32_t) { runInPlace(); });
  }

private:
  std::byte* structAt(const Extent& position) const {
    return structs_ + linearIndex(position, region_.shape) * type_.hostSize;
  }

  void runInPlace() {
    finishIntact(storage_);
    const profile::Clock::time_point start = profile::isOn() ? profile::Clock::now() : profile::Clock::time_point();
    const unsigned runRank = unbrokenRank(region_.shape, storage_.shape());
    std::size_t runLength = 1;
    for (unsigned axis = 0; axis < runRank; ++axis) runLength *= region_.shape[axis];
    const Interleaving interleaving(type_, direction_, countOf(region_.shape));
    std::vector<std::byte*> arrays(1 + type_.fields.size());
    forEachPosition(region_.shape, runRank, [&](const Extent& position) {
      const std::size_t first = region_.part(position, unitShape).first();
      arrays[0] = structAt(position);
      for (unsigned field = 0; field < type_.fields.size(); ++field)
        arrays[1 + field] = storage_.buffer(field).hostData() + first * type_.fields[field].format.bytes();
      interleaving.run(arrays, runLength);
    });
    if (!profile::isOn()) return;
    profile::record(profile::Activity::Transfer, direction_ == Direction::Split ? "host to device" : "device to host",
                    start, countOf(region_.shape) * type_.hostSize);
  }

  /// The structs cross the bus as they are, and the device moves each field.
  void runOnDevice() {
    if (region_.isUnbroken()) return inPieces(region_);
    Storage packed(storage_.device(), type_, region_.rank(), region_.shape, true);
    if (direction_ == Direction::Join) copy(region_, packed.whole());
    inPieces(packed.whole());
    if (direction_ == Direction::Split) copy(packed.whole(), region_);
  }

  void inPieces(const Region& run) {
    const std::size_t count = countOf(run.shape), most = std::max<std::size_t>(pieceBytes / type_.hostSize, 1);
    for (std::size_t done = 0; done < count; done += most) {
      const std::size_t length = std::min(most, count - done);
      movePiece(*run.storage, run.first() + done, length, structs_ + done * type_.hostSize);
    }
  }

  void movePiece(Storage& fields, std::size_t first, std::size_t length, std::byte* structs) {
    const auto bytes = static_cast<std::uint32_t>(length * type_.hostSize);
    Storage raw(fields.device(), ElementType(brook::BR_FORMAT_UCHAR_1), 1, {bytes, 1, 1, 1}, true);
    // The host's padding keeps its bytes by making the round trip.
    if (direction_ == Direction::Split || hasPadding()) {
      upload(structs, raw.whole());
      finishIntact(raw);
    }
    for (unsigned field = 0; field < type_.fields.size(); ++field) {
      const std::size_t size = type_.fields[field].format.bytes(), offset = type_.fields[field].hostOffset;
      device::Buffer &joined = raw.buffer(0), &split = fields.buffer(field);
      fields.track(
          direction_ == Direction::Split
              ? fields.device().copy(joined, split, {size, length, offset, type_.hostSize, first * size, size})
              : fields.device().copy(split, joined, {size, length, first * size, size, offset, type_.hostSize}));
    }
    if (direction_ == Direction::Split) return;
    download(raw.whole(), structs);
    finishIntact(raw);
  }

  bool hasPadding() const {
    std::size_t used = 0;
    for (const Field& field : type_.fields) used += field.format.bytes();
    return used < type_.hostSize;
  }

  const Region& region_;
  Storage& storage_;
  const ElementType& type_;
  std::byte* structs_;
  Direction direction_;
};

}  // namespace

void uploadStructs(const void* source, const Region& target) {
  StructTransfer(target, static_cast<std::byte*>(const_cast<void*>(source)), Direction::Split).run();
}

void downloadStructs(const Region& source, void* target) {
  StructTransfer(source, static_cast<std::byte*>(target), Direction::Join).run();
}

}  // namespace brcc::runtime
