#include "runtime/brook/embedding.h"

#include "runtime/brook/calls/deferred_logs.h"
#include "runtime/brook/streams/stream_impl.h"
#include "runtime/device/profile.h"

namespace brcc::embedding {
namespace {

using runtime::ElementType;
using runtime::Storage;

brook::StreamData streamOver(BaseDevice& device, auto makeBuffer) {
  brook::StreamData data(nullptr);
  StreamImpl& stream = *data.impl();
  stream.attempt(brook::BR_ERROR_DECLARATION, "sharing memory", [&] {
    stream.device = &device;
    stream.storage = std::make_unique<Storage>(device.device, ElementType(brook::BR_FORMAT_UCHAR_1), makeBuffer());
    stream.elements = runtime::Region::dense(*stream.storage, 1, unitShape);
  });
  return data;
}

}  // namespace

brook::StreamData viewOf(const brook::StreamData& stream, const brook::StreamData::ElementType& type,
                         const Placement& placement) {
  brook::StreamData view(nullptr);
  view.impl()->descendFrom(*stream.impl(), brook::BR_ERROR_KERNEL);
  view.impl()->attempt(brook::BR_ERROR_DOMAIN, "a view", [&] {
    Storage& storage = stream.impl()->region().storage->seenAs(ElementType(type), placement.field);
    view.impl()->elements = {&storage, placement.rank, placement.shape, placement.strides, placement.first};
  });
  return view;
}

brook::StreamData inLines(const brook::StreamData& stream, unsigned length) {
  brook::StreamData view(nullptr);
  view.impl()->descendFrom(*stream.impl(), brook::BR_ERROR_KERNEL);
  view.impl()->attempt(brook::BR_ERROR_DOMAIN, "a scan", [&] { view.impl()->elements = stream.impl()->region(); });
  view.impl()->scannedLength = length;
  return view;
}

brook::StreamData wrapDeviceMemory(BaseDevice& device, std::span<std::byte> memory) {
  return streamOver(device, [&] { return device.device.wrapDeviceMemory(memory); });
}

brook::StreamData allocateShared(BaseDevice& device, std::size_t bytes) {
  return streamOver(device, [&] { return device.device.allocateScratch(bytes); });
}

std::byte* addressOf(const brook::StreamData& shared) { return shared.impl()->storage->buffer(0).address(); }

void setMessageHandler(device::MessageHandler handler) { device::messageHandler = handler; }

void flushMessages() { runtime::printDeferredLogs(); }

void setInterrupted(bool isInterrupted) {
  if (device::Device* processor = runtime::openedProcessor()) processor->setInterrupted(isInterrupted);
}

void beginProfile() {
  runtime::startDeferredWork();
  profile::beginTable();
}

std::string endProfile() {
  runtime::startDeferredWork();
  return profile::endTable();
}

}  // namespace brcc::embedding
