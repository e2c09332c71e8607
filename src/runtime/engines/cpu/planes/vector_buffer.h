// A buffer that can keep vectors, such as `float3`, as a structure of arrays: a *plane* for each lane.
//
// A gang needs the same lane of neighbouring elements in one register. From *packed* elements, as the host has them,
// that takes several loads and shuffles, and from a plane one load. The layout is changed in place, and these hold:
//
// - Only launches that `hold` the buffer see planes, and the layout does not change while one does.
// - It is packed from `hostData` until `endHostAccess`. To pack it waits for the launches that hold it, and later ones
//   then wait for that. So a transfer that only reads it takes a copy instead. To make planes waits for nobody.
// - A buffer that some launch sees as anything but vectors of one length is *pinned*: packed for good, and never held.
#pragma once

#include <atomic>

#include "runtime/engines/cpu/host_buffer.h"

namespace brcc::cpu {

class VectorBuffer final : public device::Buffer {
public:
  /// A smaller one gains less than it costs to hold.
  static constexpr std::size_t leastBytes = 32 << 10;

  /// Zeros.
  explicit VectorBuffer(std::size_t bytes);
  /// Null for any other kind.
  static VectorBuffer* from(device::Buffer* buffer);

  std::size_t size() const override { return memory_.size(); }
  std::byte* hostData() override;
  void endHostAccess() override { --hostUsers_; }
  void forgetContents() override { memory_.forgetContents(); }

  bool isPinned() const { return isPinned_.load(std::memory_order_acquire); }
  void pin();
  /// Whether planes could serve the view.
  bool suits(const device::View& view);

  // None of these may be called by a launch that holds a buffer.
  /// Counts that share of a pass over it by a kernel that would gain by planes.
  void addPasses(float share);
  bool hasPasses() const { return passes_.load(std::memory_order_relaxed) != 0; }
  /// Whether it has made that many since it was last needed packed, or more if planes have not lasted.
  bool hasMade(float passes) const { return passes_.load(std::memory_order_relaxed) >= passes * patience_; }
  void tryToMakePlanes();
  /// Fails while a launch holds its planes.
  bool tryToPack();
  void pack();
  void packIfHostWaits();
  std::unique_ptr<device::Buffer> packedCopy();

  void hold();
  void release() { --users_; }
  /// These two are for a launch that holds it, unless it is pinned. Packed elements are plane 0.
  bool isPlanar() const { return isPlanar_; }
  std::byte* plane(unsigned lane);

private:
  /// Adds to the users, if there is no change under way and, for a change, no user.
  bool tryToEnter(std::uint32_t amount);
  void changeLayout();

  HostBuffer memory_;
  std::atomic<std::uint8_t> lanes_ = 0;  ///< As the first launch saw it.
  std::atomic<bool> isPlanar_ = false, isPinned_ = false;
  std::atomic<float> patience_ = 1, passes_ = 0;
  std::atomic<unsigned> hostUsers_ = 0;
  /// The launches that hold it, or a mark while it changes. They count only in the process that the high word names,
  /// since their threads are not in a forked child.
  alignas(64) std::atomic<std::uint64_t> users_ = 0;
};

}  // namespace brcc::cpu
