// What a pass sees as g[].
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/brook/streams/region.h"

namespace brcc::runtime {

struct ScatterField {
  Region region;  ///< Dense.
  unsigned field;
};

/// One field is bound where it is, if the device allows. Otherwise the fields are interleaved in 16-byte slots.
class GlobalBuffer {
public:
  GlobalBuffer(device::Device& device, std::span<const ScatterField> fields);

  const device::View& view() const { return view_; }
  /// Brings what the shader stored into the streams.
  void writeBack();

private:
  device::Device& device_;
  std::span<const ScatterField> fields_;
  device::View view_;
  std::vector<device::ConstantSlot> slots_;
  std::unique_ptr<device::Buffer> staging_;
};

}  // namespace brcc::runtime
