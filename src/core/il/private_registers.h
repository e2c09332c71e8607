// The temporaries and literals that the reader adds to a program.
#pragma once

#include <map>

#include "core/il/program.h"

namespace brcc::il {

/// Their numbers are beyond any that text can name, until `renumber` gives them those that the text left free.
class PrivateRegisters {
public:
  explicit PrivateRegisters(Program& program) : program_(program) {}

  /// The same for the same arguments. Expansions of a macro can share theirs, since none is inside another.
  Register temporary(const void* owner, std::uint32_t number);
  Register literal(const std::array<std::uint32_t, 4>& value);

  void renumber();

private:
  Program& program_;
  std::map<std::pair<const void*, std::uint32_t>, std::uint32_t> temporaries_;
  std::map<std::array<std::uint32_t, 4>, std::uint32_t> literals_;
};

}  // namespace brcc::il
