// What every engine does first with IL text.
#pragma once

#include <string_view>

#include "core/il/reader.h"
#include "runtime/device/device.h"

namespace brcc::device {

/// Throws `Error` with the lines and reasons if the text is not a valid shader.
inline il::Program readShader(std::string_view text) {
  il::Diagnostics diagnostics;
  std::optional<il::Program> program = il::read(text, diagnostics);
  if (!program) throw Error("invalid IL: " + diagnostics.errorText());
  return std::move(*program);
}

}  // namespace brcc::device
