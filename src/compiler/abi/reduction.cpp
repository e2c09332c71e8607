#include "compiler/abi/reduction.h"

#include <algorithm>
#include <functional>

namespace brcc::abi {

using namespace signature;

void setOrder(KernelSignature& kernel, Order order) {
  if (!kernel.isReduction) return;
  kernel.order = order;
  // Groups shuffle their elements, and fold only partial results.
  if (order == Order::Kept || kernel.part == Part::MappingFold)
    std::erase_if(kernel.grouped.passes, std::mem_fn(&Pass::tallies));
  if (order == Order::Sequential) kernel.grouped.passes.clear();
}

void setIdentity(KernelSignature& reduction, std::span<const std::uint32_t> words) {
  if (words.empty()) return;
  for (const Leaf& leaf : reduction.parameters[reduction.leadingOutput].element.leaves) {
    std::ranges::copy(words.first(leaf.type.words()), reduction.identity.emplace_back().begin());
    words = words.subspan(leaf.type.words());
  }
}

}  // namespace brcc::abi
