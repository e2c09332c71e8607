// From AMD's IL tokens to a program, with no help from our reader. Chapter 2 of the IL guide gives their layout.
//
// The guide does not number the opcodes, so the decoder learns those of instructions from the assembler, by giving it
// each one once in its plainest form.
#pragma once

#include <map>

#include "bench/assembler/assembler.h"
#include "core/il/composites.h"
#include "core/il/program.h"

namespace brcc::bench {

/// A statement that our reader expands into several instructions.
struct CompositeUse {
  const il::Composite* composite;
  il::Destination destination;
  std::vector<il::Source> sources;
};

struct Decoded {
  il::Program program;
  std::vector<CompositeUse> composites;  ///< `program` lacks them.
};

class Decoder {
public:
  explicit Decoder(const Assembler& assembler);

  /// Throws `std::runtime_error` for tokens that are malformed, or of a statement that our reader does not know.
  Decoded decode(std::span<const std::uint32_t> tokens) const;

  /// By the opcode token without its numbers, and the modifier token after it, if any.
  using Instructions = std::map<std::pair<std::uint32_t, std::uint32_t>, il::Instruction>;
  using Composites = std::map<std::uint32_t, const il::Composite*>;

private:
  Instructions instructions_;
  Composites composites_;  ///< By the opcode's code.
};

/// The controls that a composite cannot do without, such as `_id(0)`.
std::string_view leastControlsOf(const il::Composite& composite);

}  // namespace brcc::bench
