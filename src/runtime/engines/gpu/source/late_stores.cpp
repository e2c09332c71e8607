#include "runtime/engines/gpu/source/late_stores.h"

#include <utility>

namespace brcc::gpu {
namespace {

using namespace ir;

/// Each holds registers until it is made.
constexpr std::size_t mostWaitingStores = 16;

}  // namespace

void storeLate(lift::Kernel& kernel) {
  Function& f = kernel.function;
  for (Block& block : f.blocks) {
    Block waiting;
    const auto storeAll = [&] {
      block.insert(block.end(), waiting.begin(), waiting.end());
      waiting.clear();
    };
    for (const Value value : std::exchange(block, {})) {
      const Op op = f[value].op;
      const bool canBePassed = has(op, Pure) || op == Op::Get || op == Op::Set;
      if (op != Op::Store && (!canBePassed || (op == Op::Fetch && waiting.size() >= mostWaitingStores))) storeAll();
      (op == Op::Store ? waiting : block).push_back(value);
    }
    storeAll();
  }
  lift::finishPass(kernel, "store-late");
}

}  // namespace brcc::gpu
