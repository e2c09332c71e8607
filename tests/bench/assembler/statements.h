// Random statements of IL, over every form of operand, modifier and control, and with slips of spacing and case.
#pragma once

#include <cstdint>
#include <string>

namespace brcc::bench {

struct Statement {
  std::string text;
  std::string shader;  ///< With all that the statement needs around it.
};

Statement randomStatement(std::uint64_t seed);

}  // namespace brcc::bench
