// What libbrook shows to the binding of another language, beyond the public API.
#pragma once

#include <string>

#include "brook/StreamData.h"
#include "core/system/export.h"
#include "runtime/brook/devices.h"
#include "runtime/device/messages.h"

namespace brcc::embedding {

/// Elements of some type in the memory of a stream. Positions and strides count those elements.
struct Placement {
  /// The memory is that of this field alone, or else that of a stream with one buffer.
  unsigned field = 0;
  std::int64_t first = 0;
  unsigned rank = 1;
  Extent shape = unitShape;
  Strides strides{};
};

/// A sub-stream. If `type` is the stream's own, it has all the fields.
BROOK_EXPORTED_FUNCTION brook::StreamData viewOf(const brook::StreamData& stream,
                                                 const brook::StreamData::ElementType& type,
                                                 const Placement& placement);

/// A sub-stream with the same elements, whose scan starts afresh after each `length` of them.
BROOK_EXPORTED_FUNCTION brook::StreamData inLines(const brook::StreamData& stream, unsigned length);

/// A stream of bytes in memory that another library has on the device, which must outlive it.
BROOK_EXPORTED_FUNCTION brook::StreamData wrapDeviceMemory(BaseDevice& device, std::span<std::byte> memory);
/// One of bytes whose memory never moves, and which fusion leaves alone. It may hold anything.
BROOK_EXPORTED_FUNCTION brook::StreamData allocateShared(BaseDevice& device, std::size_t bytes);
/// Of such a stream, on the host or on the device.
BROOK_EXPORTED_FUNCTION std::byte* addressOf(const brook::StreamData& shared);

BROOK_EXPORTED_FUNCTION void setMessageHandler(device::MessageHandler handler);
/// Gives it what kernels that are still queued print, as an exit would.
BROOK_EXPORTED_FUNCTION void flushMessages();

/// As `device::Device` has it, for the cpu engine if that has been opened.
BROOK_EXPORTED_FUNCTION void setInterrupted(bool isInterrupted);

/// They nest. Both first run the calls that were put off, and the second gives the table.
BROOK_EXPORTED_FUNCTION void beginProfile();
BROOK_EXPORTED_FUNCTION std::string endProfile();

}  // namespace brcc::embedding
