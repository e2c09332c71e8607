// The facts about a launch that code is compiled for.
#pragma once

#include <bit>
#include <string>

#include "runtime/device/device.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

/// The format of a stream, and for an input what makes its addresses simpler.
struct Binding {
  device::Channel channel : 3 = device::Channel::Word;
  std::uint8_t lastLane : 2 = 3;
  bool hasAllColumns : 1 = false;  ///< Every pixel's column is inside it.
  bool hasAllRows : 1 = false;
  bool isLinear : 1 = false;  ///< Its rows have no gaps, and their length is `InputUse::rowLength` and a power of two.

  device::Format format() const { return {channel, static_cast<std::uint8_t>(lastLane + 1)}; }
};

/// One binding for each of `Shader::inputs`, then for each of `Shader::outputs`, then for `g[]` if the shader uses it,
/// and then for each of `Shader::buffers`. One that is not typed gets the widest elements that its addresses allow.
class Specialisation {
public:
  /// Throws `device::Error` if the launch lacks a stream, or is larger than 32-bit indices allow.
  Specialisation(const Shader& shader, const device::Launch& launch);
  /// Every stream has this format, and every fact about an input holds.
  Specialisation(const Shader& shader, device::Format format);

  Binding operator[](std::size_t index) const { return std::bit_cast<Binding>(bytes_[index]); }
  /// Whether `Shader::columnFactor` is 1.
  bool hasUnitFactor() const { return (bytes_.back() & unitFactor) != 0; }
  /// Whether the last row of some input lacks elements.
  bool hasShortRows() const { return (bytes_.back() & shortRows) != 0; }
  /// For a shader that needs lockstep: whether two of its UAVs, or one and `g[]`, are in one buffer.
  bool buffersOverlap() const { return (bytes_.back() & overlap) != 0; }
  const std::string& key() const { return bytes_; }

private:
  static constexpr char unitFactor = 1, shortRows = 2, overlap = 4;

  void add(Binding binding) { bytes_.push_back(std::bit_cast<char>(binding)); }

  std::string bytes_;  ///< A string, so that a few bindings need no allocation.
};

/// An empty view if nothing is bound.
device::View viewOf(const BufferUse& buffer, const device::Launch& launch);

/// 0 for a derived parameter.
std::uint32_t valueOf(const Parameter& parameter, const device::Launch& launch);

}  // namespace brcc::lift
