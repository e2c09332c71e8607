// Runs an IL assembler, such as AMD's under Wine, as a command.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bench/compiler/corpus.h"

namespace brcc::bench {

struct Assembled {
  std::vector<std::uint32_t> tokens;
  std::string refusal;  ///< The assembler's message, if there are no tokens.
};

/// `COMMAND IN OUT` must read shaders from the file IN, each ended by a NUL, and write a line for each to OUT: its
/// tokens in hexadecimal, or `!` and a message. AMD's library misreads what follows a refusal, until it is loaded
/// again.
class Assembler {
public:
  explicit Assembler(std::string command) : command_(std::move(command)) {}

  std::vector<Assembled> assemble(std::span<const std::string> shaders) const;

private:
  std::string command_;
  WorkFolder work_;
};

}  // namespace brcc::bench
