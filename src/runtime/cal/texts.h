// Objects and images, which are both just valid IL text. libaticalrt holds them, for libaticalcl as well.
#pragma once

#include <string>
#include <string_view>

#include "CAL/cal.h"

namespace brcc::cal {

/// What calclImageWrite puts before the text.
inline constexpr std::string_view imageSignature = "; Brook CAL image 1\n";

// The handles are small numbers, so a stale one throws `Failure` instead of crashing.
#pragma GCC visibility push(default)
CALobject addObject(std::string il);
CALimage addImage(std::string il);
std::string textOf(CALobject object);
std::string textOf(CALimage image);
void remove(CALobject object);
void remove(CALimage image);
#pragma GCC visibility pop

}  // namespace brcc::cal
