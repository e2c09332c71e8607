// Loads and stores of a gang: whole vectors where its indices are consecutive, and element by element elsewhere.
#pragma once

#include "runtime/engines/cpu/values.h"
#include "runtime/lift/siblings.h"

namespace brcc::cpu {

/// Where a `lift::Memory` lies. Streams and constants are packed; shared and private memory have a plane for each lane,
/// and a private plane has a word for each thread of the gang.
struct Region {
  lift::Memory memory;
  llvm::Value* base = nullptr;
  std::uint64_t planeBytes = 0;

  bool isPlanar() const { return !memory.isBound(); }
  unsigned elementBytes() const { return isPlanar() ? 4 : memory.format.bytes(); }
  std::uint64_t offsetOf(unsigned lane) const {
    return lane * (isPlanar() ? planeBytes : memory.format.channelBytes());
  }
};

/// The bytes of zeros before and after a plane of shared memory: as many as a gang reads at a stride of four words.
inline std::size_t planePadding(const Gang& gang) { return std::size_t{gang.size()} * 16; }

/// The threads that are running.
struct Active {
  Parts mask;
  llvm::Value* isEveryone;
};

struct AccessContext {
  Gang& gang;
  Values& values;
  const ir::Function& function;
  const lift::Shapes& shapes;
  llvm::Value* exceedsCache;
  bool mayBypassCache;
  llvm::Value* staging;  ///< Room for an index and four words for each thread.
};

/// A kernel that gathers is not bound by its stores, and on Skylake each gather waits for those that bypass the cache.
bool gainsByBypassingCache(const lift::Kernel& kernel, const lift::Shapes& shapes);

void emitLoads(const AccessContext& context, const Region& region, const lift::Siblings& loads, const Active& active);
void emitStores(const AccessContext& context, const Region& region, const lift::Siblings& stores, const Active& active);
/// One thread after another.
void emitAtomic(const AccessContext& context, const Region& region, ir::Value atomic, const Active& active);

}  // namespace brcc::cpu
