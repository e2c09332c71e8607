// Forms that the indices of accesses take.
#pragma once

#include "core/ir/ir.h"

namespace brcc::lift {

/// A value as a sum of others and a constant.
struct Sum {
  Sum(const ir::Function& function, ir::Value value);

  std::vector<ir::Value> terms;  ///< Sorted.
  std::int32_t constant = 0;
};

/// An instruction that only repeats an integer or a truth value. It replaces another without touching that one's users.
inline ir::Inst copyOf(const ir::Function& function, ir::Value value) {
  return {.op = ir::Op::Or, .type = function[value].type, .args = {value, value}};
}

}  // namespace brcc::lift
