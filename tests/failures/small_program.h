// A program that takes each path of the runtime once, and knows the right answers.
#pragma once

#include <cstdint>

namespace brcc::failures {

/// In order of badness.
enum class Verdict : std::uint8_t { Right, Reported, SilentlyWrong };

/// `Reported` if it heard of an error, and every result that is wrong carries one.
Verdict runSmallProgram();

}  // namespace brcc::failures
