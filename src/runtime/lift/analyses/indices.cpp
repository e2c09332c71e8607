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

}  // namespace brcc::lift
