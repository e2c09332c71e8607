// Loads and stores of a gang: whole vectors where its indices are consecutive, and element by element elsewhere.
#pragma once

#include <map>
#include <set>

#include "runtime/engines/cpu/codegen/narrow_values.h"
#include "runtime/engines/cpu/codegen/pieces.h"
#include "runtime/lift/analyses/runs.h"
#include "runtime/lift/analyses/siblings.h"
#include "runtime/lift/analyses/walks.h"

namespace brcc::cpu {

/// Where a `lift::Memory` lies. Streams and constants are packed; shared and private memory have a plane for each lane,
/// and a private plane has a word for each thread of the gang.
struct Region {
  lift::Memory memory;
  llvm::Value* base = nullptr;
  llvm::Value* bytes = nullptr;  ///< From there to the end of the buffer, if the memory is bound.
  std::uint64_t planeBytes = 0;

  bool isPlanar() const { return !memory.isBound(); }
  unsigned elementBytes() const { return isPlanar() ? 4 : memory.format.bytes(); }
};

/// The bytes of zeros before and after a plane of shared memory: as many as a gang reads at a stride of four words.
inline std::size_t planePadding(const Gang& gang) { return std::size_t{gang.size()} * 16; }

/// Room for an index and four words for each thread.
inline llvm::Value* newStaging(Gang& gang) {
  return gang.stackSlot(llvm::ArrayType::get(gang.getInt32Ty(), 5ULL * gang.size()));
}

/// The threads that are running.
struct Active {
  Parts mask;
  llvm::Value* isEveryone;
  bool mayHaveParted;  ///< Otherwise the threads that are not running are no part of this call.
  bool isInLoop;       ///< One of the kernel's own.
};

/// What the code around the body gives it.
struct Surroundings {
  std::vector<llvm::Value*> parameters;
  std::vector<Region> regions;
  bool exceedsCache;
  llvm::Value* takesLocks;
  llvm::Value* column;   ///< Of the first thread; in a compute shader, its number in the group.
  llvm::Value* row;      ///< In a compute shader, the group.
  llvm::Value* threads;  ///< The number of the last that runs, plus 1.
  /// Set for a whole gang, all of whose threads are in the launch: the number of the first that runs, and whether no
  /// other core has any of them.
  llvm::Value *firstThread, *isOwnGang;
  std::array<Parts, 2> pixels;  ///< Each thread's column and row, if the gang spans rows.
  Pieces* pieces;
  bool goesDownColumn;           ///< The loop around the gang changes only its row.
  bool followsInterior = false;  ///< Then its rows are in the cache already.

  bool isWhole() const { return firstThread != nullptr; }
};

/// What has been loaded of a run.
struct LoadedRun {
  llvm::Value* starts = nullptr;                    ///< An array of each thread's index of it.
  std::map<unsigned, std::array<Parts, 4>> chunks;  ///< By their first byte.
};

struct AccessContext {
  Gang& gang;
  Values& values;
  NarrowValues& narrow;
  const ir::Function& function;
  const lift::Shapes& shapes;
  const Surroundings& around;
  bool mayBypassCache;
  std::vector<lift::Walk> walks;
  std::vector<ir::Value> highWords;  ///< By value: a word that it is joined with, as the low one.
  std::vector<bool> isUsed;          ///< By value.
  llvm::Value* staging;
  lift::Runs runs;
  mutable std::map<std::uint32_t, LoadedRun> loadedRuns;
  /// A memory, and the terms of an index but for its constant. Loads that differ only in that share their lines.
  mutable std::set<std::pair<std::uint64_t, std::vector<ir::Value>>> prefetchedRows;
};

void emitLoads(const AccessContext& context, const Region& region, const lift::Siblings& loads, const Active& active);
void emitStores(const AccessContext& context, const Region& region, const lift::Siblings& stores, const Active& active);

struct Update {
  lift::Siblings atomic;  ///< Just one.
  Active active;
};
/// One thread after another. None of them needs the result of an earlier one.
void emitAtomics(const AccessContext& context, std::span<const Update> updates);
/// For one thread. Gives the old word.
llvm::Value* emitAtomicUpdate(Gang& gang, llvm::Value* takesLocks, ir::AtomicKind kind, llvm::Value* address,
                              llvm::Value* operand, llvm::Value* expected);

}  // namespace brcc::cpu
