#include "runtime/brook/struct_transfer.h"

#include <algorithm>
#include <future>
#include <utility>

#include "runtime/brook/interleaving.h"
#include "runtime/brook/transfer.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

using Direction = Interleaving::Direction;

/// Each field of a piece is then long enough for a device's quickest kind of transfer.
constexpr std::size_t pieceBytes = 16 << 20;
/// One thread rearranges more slowly than a bus carries.
constexpr std::size_t mostThreads = 4;

class StructTransfer {
public:
  StructTransfer(const Region& region, std::byte* structs, Direction direction)
      : region_(region),
        storage_(*region.storage),
        type_(storage_.type()),
        structs_(structs),
        direction_(direction),
        interleaving_(type_, direction, countOf(region.shape)) {}

  void run() { storage_.buffer(0).hostData() != nullptr ? runInPlace() : runStaged(); }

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
    std::vector<std::byte*> arrays(1 + type_.fields.size());
    forEachPosition(region_.shape, runRank, [&](const Extent& position) {
      const std::size_t first = region_.part(position, unitShape).first();
      arrays[0] = structAt(position);
      for (unsigned field = 0; field < type_.fields.size(); ++field)
        arrays[1 + field] = storage_.buffer(field).hostData() + first * type_.fields[field].format.bytes();
      interleaving_.run(arrays, runLength);
    });
    if (!profile::isOn()) return;
    profile::record(profile::Activity::Transfer, direction_ == Direction::Split ? "host to device" : "device to host",
                    start, countOf(region_.shape) * type_.hostSize);
  }

  /// Boxes that are each unbroken on the host. The first is the largest.
  std::vector<Domain> pieces() const {
    Extent size = region_.shape, counts{};
    std::size_t room = pieceBytes / type_.hostSize + 1;
    for (unsigned axis = 0; axis < maxRank; ++axis) {
      size[axis] = std::clamp<std::size_t>(room, 1, size[axis]);
      room /= region_.shape[axis];
      counts[axis] = (region_.shape[axis] - 1) / size[axis] + 1;
    }
    std::vector<Domain> all;
    forEachPosition(counts, 0, [&](const Extent& number) {
      Domain& piece = all.emplace_back();
      for (unsigned axis = 0; axis < maxRank; ++axis) {
        piece.offset[axis] = number[axis] * size[axis];
        piece.size[axis] = std::min(size[axis], region_.shape[axis] - piece.offset[axis]);
      }
    });
    return all;
  }

  /// While one thread's piece travels, the others rearrange theirs.
  void runStaged() {
    const std::vector<Domain> all = pieces();
    const std::size_t threads = std::min(all.size(), mostThreads);
    const auto moveShare = [&](std::size_t thread) {
      const auto staging = std::make_unique_for_overwrite<std::byte[]>(countOf(all[0].size) * type_.hostSize);
      for (std::size_t i = thread; i < all.size(); i += threads) move(all[i], staging.get());
    };
    std::vector<std::future<void>> others;
    others.reserve(threads);
    for (std::size_t thread = 1; thread < threads; ++thread)
      others.push_back(std::async(std::launch::async, moveShare, thread));
    moveShare(0);
    for (std::future<void>& other : others) other.get();
  }

  void move(const Domain& piece, std::byte* staging) {
    const Region part = region_.part(piece.offset, piece.size);
    const std::size_t count = countOf(piece.size);
    std::vector<std::byte*> arrays{structAt(piece.offset)};
    arrays.reserve(1 + type_.fields.size());
    for (const Field& field : type_.fields)
      arrays.push_back(std::exchange(staging, staging + count * field.format.bytes()));

    const bool isUpload = direction_ == Direction::Split;
    if (isUpload) interleaving_.run(arrays, count);
    for (unsigned field = 0; field < type_.fields.size(); ++field)
      isUpload ? startUpload(arrays[1 + field], part, field) : startDownload(part, arrays[1 + field], field);
    finishIntact(storage_);
    if (!isUpload) interleaving_.run(arrays, count);
  }

  const Region& region_;
  Storage& storage_;
  const ElementType& type_;
  std::byte* structs_;
  Direction direction_;
  Interleaving interleaving_;
};

}  // namespace

void uploadStructs(const void* source, const Region& target) {
  StructTransfer(target, static_cast<std::byte*>(const_cast<void*>(source)), Direction::Split).run();
}

void downloadStructs(const Region& source, void* target) {
  StructTransfer(source, static_cast<std::byte*>(target), Direction::Join).run();
}

}  // namespace brcc::runtime
