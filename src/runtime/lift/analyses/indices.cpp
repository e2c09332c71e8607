#include "runtime/lift/analyses/indices.h"

#include <algorithm>

namespace brcc::lift {
namespace {

using namespace ir;

/// Looking no deeper keeps each query cheap.
constexpr unsigned maxSumDepth = 4;

void addTo(Sum& sum, const Function& function, Value value, unsigned depth) {
  if (const auto bits = function.bitsOf(value)) {
    sum.constant = static_cast<std::int32_t>(sum.constant + *bits);
  } else if (function[value].op == Op::IAdd && depth < maxSumDepth) {
    for (const Value operand : function[value].operands()) addTo(sum, function, operand, depth + 1);
  } else {
    sum.terms.push_back(value);
  }
}

}  // namespace

Sum::Sum(const Function& function, Value value) {
  addTo(*this, function, value, 0);
  std::ranges::sort(terms);
}

std::optional<RowClamp> rowClampOf(const Function& function, Value value) {
  // Each of the three operations may have its operands in either order.
  for (unsigned order = 0; order < 8 && function[value].op == Op::UMin; ++order) {
    const unsigned inMinimum = order & 1, inSum = order >> 1 & 1, inMask = order >> 2;
    const Value index = function[value].args[inMinimum], limit = function[value].args[1 - inMinimum];
    const Value column = function.operandOf(limit, Op::IAdd, inSum);
    if (function.operandOf(column, Op::And, inMask) == index)
      return RowClamp{index, function[limit].args[1 - inSum], function[column].args[1 - inMask]};
  }
  return std::nullopt;
}

}  // namespace brcc::lift
