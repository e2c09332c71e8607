// The facts about a launch that code is compiled for.
#pragma once

#include <cstring>
#include <string>

#include "runtime/lift/ordered_launch.h"

namespace brcc::lift {

/// The format of a stream, and what makes the addresses in a view simpler.
struct Binding {
  static constexpr unsigned anyStride = 15;
  /// The stride is 1, and the next is `OrderedLaunch::shortRow`.
  static constexpr unsigned joinedRows = 14;

  device::Channel channel : 3 = device::Channel::Word;
  std::uint8_t lastLane : 2 = 3;
  bool countsChannels : 1 = false;
  bool hasFirst : 1 = false;
  bool hasUnitRows : 1 = true;         ///< Its stride along x is 1.
  std::uint8_t innerStride : 4 = 1;    ///< Along the innermost loop, if it is short.
  std::uint8_t coveredAxes : 4 = 0xF;  ///< Those along which every thread's own coordinate is inside it.

  device::Format format() const { return {channel, static_cast<std::uint8_t>(lastLane + 1)}; }
};

class Specialisation {
public:
  /// What holds for the launch as a whole.
  struct Common {
    std::uint8_t axes = 0b11'10'01'00;  ///< `OrderedLaunch::axes`, in two bits each.
    std::uint8_t depth : 3 = 2;
    std::uint8_t rank : 3 = 2;      ///< Along further axes, every view and the box have only position 0.
    bool isLarge : 1 = false;       ///< Some side is beyond `maxExtent`.
    bool hasShortRows : 1 = false;  ///< The last row of some input lacks elements.
    /// For a shader that needs lockstep: two of its UAVs, or one and `g[]`, are in one buffer.
    bool buffersOverlap : 1 = false;
    std::uint8_t shortRow : 6 = 0;  ///< As in `OrderedLaunch`, like the next.
    bool isCutIntoRows : 1 = false;

    unsigned axisOf(unsigned loop) const { return axes >> 2 * loop & 3; }
  };

  /// Throws `device::Error` if the launch lacks a stream, or is larger than its indices allow.
  Specialisation(const Shader& shader, const OrderedLaunch& launch);

  /// Every stream has this format, is dense, and covers the launch.
  Specialisation(const Shader& shader, device::Format format);

  /// There is one for each of `Shader::inputs`, then for each of `Shader::outputs`, then for `g[]` if the shader uses
  /// it, and then for each of `Shader::buffers`. One that is not typed gets the widest elements that its addresses
  /// allow.
  Binding operator[](std::size_t index) const {
    Binding binding;
    std::memcpy(static_cast<void*>(&binding), &bytes_[index * sizeof binding], sizeof binding);
    return binding;
  }

  /// The streams of these bindings, a bit for each, have a plane for each lane. They are typed, and of whole words.
  void setPlanar(std::uint64_t bindings) {
    planar_ = bindings;
    if (bindings != 0) add(std::array{bindings, foldedInputs});
  }
  bool isPlanar(std::size_t index) const { return index < 64 && (planar_ >> index & 1) != 0; }

  const std::string& key() const { return bytes_; }

  Common common;
  std::uint64_t foldedInputs = 0;  ///< As in the launch. No read of those needs a clamp.

private:
  void add(const auto& facts) { bytes_.append(reinterpret_cast<const char*>(&facts), sizeof facts); }

  std::uint64_t planar_ = 0;
  std::string bytes_;  ///< A string, so that a few bindings need no allocation.
};

/// An empty view if nothing is bound.
device::View viewOf(const BufferUse& buffer, const device::Launch& launch);

/// 0 for a derived parameter.
std::uint32_t valueOf(const Parameter& parameter, const OrderedLaunch& launch);

}  // namespace brcc::lift
