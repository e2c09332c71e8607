// The syntax of registers and of their modifiers.
#pragma once

#include "core/il/program.h"
#include "core/il/scanner.h"

namespace brcc::il {

// While text is read, a macro's `inN` and `outN` are temporaries with numbers beyond those that text can name.
inline constexpr std::uint32_t mostMacroArguments = 256;
inline constexpr std::uint32_t firstMacroInput = 1 << 24;
inline constexpr std::uint32_t firstMacroOutput = firstMacroInput + mostMacroArguments;

constexpr Register macroInput(std::uint32_t number) { return Register::of(File::Temp, firstMacroInput + number); }
constexpr Register macroOutput(std::uint32_t number) { return Register::of(File::Temp, firstMacroOutput + number); }

bool atRegister(Scanner scanner);
Register readRegister(Scanner& scanner);
Destination readDestination(Scanner& scanner);
Source readSource(Scanner& scanner);

/// The scale and `_sat`, which follow an instruction's name.
void readResultModifiers(Scanner& scanner, Destination& destination);
/// The destination of an instruction that has those.
Destination readResult(Scanner& scanner, const Destination& modifiers);

}  // namespace brcc::il
