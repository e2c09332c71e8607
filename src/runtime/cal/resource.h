// The memory behind a CALresource.
#pragma once

#include <memory>
#include <vector>

#include "core/il/limits.h"
#include "runtime/cal/format.h"

namespace brcc::cal {

/// A Radeon's limits, which programs plan their layouts by.
inline constexpr CALuint pitchAlignment = 64;
inline constexpr CALuint wavefrontSize = il::radeon::wavefront;

struct Layout {
  CALuint width, height, pitch;
  ElementFormat format;

  std::size_t elements() const { return std::size_t{pitch} * height; }
  std::size_t bytes() const { return elements() * format.stored.bytes(); }
};

/// The contents live in a buffer on one device, or on the host if they belong to the caller or to several devices.
class Resource {
public:
  /// `callerMemory` may be null.
  Resource(std::vector<device::Device*> devices, const Layout& layout, void* callerMemory);

  const Layout& layout() const { return layout_; }
  bool isVisibleTo(const device::Device& device) const;

  void* map();
  void unmap();

  /// The buffer that a device can use as it is; null if the contents must be copied from the host.
  device::Buffer* residentBuffer() const;
  /// Records work on the resident buffer.
  void track(device::Ticket ticket, bool writes);

  /// The contents on the host, once all work on them has finished. Changes to them need a call of `publish`.
  std::byte* hostContents();
  void publish();

private:
  std::vector<device::Device*> devices_;
  Layout layout_;
  std::unique_ptr<device::Buffer> buffer_;
  std::byte* host_ = nullptr;
  std::vector<std::byte> ownHost_;
  bool isHostCurrent_ = true;
  bool isMapped_ = false;
  device::Ticket lastTicket_ = 0;
};

/// A resource as a device sees it for one launch or copy.
class Use {
public:
  enum class Kind : std::uint8_t { Slots, Words, Elements };

  Use(Resource& resource, device::Device& device, Kind kind);

  /// For slots, of 16 bytes, or words, one row that covers the whole resource.
  const device::View& view() const { return view_; }
  void finish(device::Ticket ticket, bool writes);

private:
  Resource& resource_;
  device::Device& device_;
  device::View view_;
  std::unique_ptr<device::Buffer> staging_;
  std::vector<device::ConstantSlot> floats_;  ///< Of a normalized format.
};

}  // namespace brcc::cal
