// Objects and images, which are both just valid IL text. libaticalrt holds them, for libaticalcl as well.
#pragma once

#include <string>
#include <string_view>

#include "CAL/cal.h"
#include "core/system/export.h"

namespace brcc::cal {

/// What calclImageWrite puts before the text.
inline constexpr std::string_view imageSignature = "; Brook CAL image 1\n";

// The handles are small numbers, so a stale one throws `Failure` instead of crashing.
BROOK_EXPORTED_FUNCTION CALobject addObject(std::string il);
BROOK_EXPORTED_FUNCTION CALimage addImage(std::string il);
BROOK_EXPORTED_FUNCTION std::string textOf(CALobject object);
BROOK_EXPORTED_FUNCTION std::string textOf(CALimage image);
BROOK_EXPORTED_FUNCTION void remove(CALobject object);
BROOK_EXPORTED_FUNCTION void remove(CALimage image);

}  // namespace brcc::cal
