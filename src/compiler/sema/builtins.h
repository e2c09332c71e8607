#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace brcc::sema {

enum class Builtin : std::uint8_t {
#define BUILTIN(id, ...) id,
#include "compiler/sema/builtins.def"
#undef BUILTIN
};

struct BuiltinInfo {
  enum class Operands : std::uint8_t {
    None,
    Number,
    Integer,
    Real,   ///< Integers become floats.
    Real3,  ///< Likewise, with three components.
    Bits,   ///< 32-bit words, of which a double has two.
    Word,   ///< One of them.
    Float4,
    Atomic,  ///< A place in memory, and values of its type.
  };
  enum class Result : std::uint8_t {
    Same,
    Component,
    Truth,
    Truths,
    Counts,  ///< An int for each component.
    Floats,
    Ints,
    UInts,
    Doubles,
    Float4,
    Position,
    Nothing
  };
  /// Who else has it. Host code cannot hide one of AMD's from kernels, and can call one of C's. Programs cannot name a
  /// Hidden one.
  enum class Source : std::uint8_t { Amd, AmdAndC, C, New, Hidden };

  std::string_view name;
  std::uint8_t arity;
  Operands operands;
  Result result;
  Source source;
};

inline constexpr std::array builtinTable = {
#define BUILTIN(id, name, arity, operands, result, source) \
  BuiltinInfo{name, arity, BuiltinInfo::Operands::operands, BuiltinInfo::Result::result, BuiltinInfo::Source::source},
#include "compiler/sema/builtins.def"
#undef BUILTIN
};

constexpr const BuiltinInfo& info(Builtin builtin) { return builtinTable[static_cast<std::size_t>(builtin)]; }

/// Also knows C's other names, such as `fabs` and `sqrtf`.
std::optional<Builtin> findBuiltin(std::string_view name);

}  // namespace brcc::sema
