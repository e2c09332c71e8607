// Reading IL text, and launching what it declares.
#pragma once

#include <string_view>

#include "core/il/reader.h"
#include "core/il/validator.h"
#include "runtime/device/device.h"

namespace brcc::device {

/// Throws `Error` with the lines and reasons if the text is not a valid shader.
inline il::Program readShader(std::string_view text) {
  il::Diagnostics diagnostics;
  std::optional<il::Program> program = il::read(text, diagnostics);
  if (!program) throw Error("invalid IL: " + diagnostics.errorText());
  return std::move(*program);
}

/// Likewise, for a program that was read and then changed.
inline il::Program validated(il::Program program) {
  il::Diagnostics diagnostics;
  il::validate(program, diagnostics);
  if (diagnostics.hasErrors()) throw Error("invalid IL: " + diagnostics.errorText());
  return program;
}

/// Gives a launch enough groups for that many threads: in a row, unless the groups have a height of their own.
inline void coverWithGroups(Launch& launch, const il::Program& program, std::uint32_t width, std::uint32_t height) {
  const auto divideUp = [](std::uint64_t threads, std::uint32_t size) { return (threads + size - 1) / size; };
  if (program.groupHeight == 1 || height == 0) {
    launch.groups = divideUp(std::uint64_t{width} * height, program.threadsPerGroup);
    return;
  }
  launch.gridHeight = divideUp(height, program.groupHeight);
  launch.groups = divideUp(width, program.groupShape()[0]) * launch.gridHeight;
}

}  // namespace brcc::device
