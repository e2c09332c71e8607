// What a stream holds: elements in memory, or a recorded launch that would give them.
//
// A launch that is put off becomes a `Recipe`, and gives each stream that it writes new `Contents`. Those are in one of
// three states, and only ever move down this list:
//
// - *Pending*: `recipe` is set and has yet to run. The window lists such recipes in the order of their calls.
// - *Lingering*: the recipe has run, fused with its readers, but this result was not stored. It is computed again if
//   it is read after all, so the recipe keeps its own inputs.
// - *Stored*: `recipe` is null, and `memory` holds the elements, unless `failure` says why they could not be computed.
//
// In any state, contents are *live* while they are still their stream's. Those that are not last as long as a recipe
// reads them, and then give their memory to the pool.
#pragma once

#include <bit>
#include <vector>

#include "runtime/fusion/memory_pool.h"
#include "runtime/fusion/traits.h"

namespace brcc::fusion {

/// A loaded shader. It outlives its handle while a recipe needs it.
struct Kernel {
  std::unique_ptr<device::Program> program;
  std::string name;
  lift::Module module;
  std::shared_ptr<const Traits> traits;  ///< Null until they are needed.
  std::atomic<bool> hasRun = false;

  /// Those of about that size since a later launch last fused with one. Bands, for one, pay only for some sizes.
  unsigned& unfusedLaunches(const Box& threads) { return unfusedBySize[std::bit_width(countOf(threads.size))]; }
  std::array<unsigned, 65> unfusedBySize{};
};

using Constants = std::vector<std::vector<device::ConstantSlot>>;

struct Recipe;
struct Stream;

/// One version of a stream's elements. A launch that is put off, or that writes them all, makes a new one.
struct Contents {
  Contents(MemoryPool& pool, std::size_t bytes) : pool(pool), bytes(bytes) {}
  ~Contents() {
    if (memory) pool.give(std::move(memory));
  }
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;

  bool isStored() const { return recipe == nullptr; }
  bool isPending() const;
  /// Otherwise only recipes can still read them.
  bool isLive() const { return stream != nullptr; }

  MemoryPool& pool;
  const std::size_t bytes;
  Memory memory;
  std::shared_ptr<Recipe> recipe;
  Stream* stream = nullptr;

  std::exception_ptr failure;  ///< Of a launch that was put off, as for `Buffer::damage`.
  device::Ticket ticket = 0;   ///< Of the last such launch that read or made them.
  /// Of a copy to the program's memory, whose failure damages this very memory.
  std::atomic<device::Ticket> download = 0;
  unsigned pendingReaders = 0;
  bool isComputed = false;  ///< By a recipe.
  bool isConsumed = false;  ///< A recipe has read them.
  bool isWanted = false;    ///< They are to be stored when their recipe next runs.
};

/// A buffer as the runtime sees it.
struct Stream {
  std::shared_ptr<Contents> contents;
  /// Its memory, while no recipe has anything to do with it. Work on that needs no lock; see gate.h.
  std::atomic<device::Buffer*> plainMemory = nullptr;
  /// Its results have been needed after the launches that were fused with them, so this many more are stored at once.
  unsigned resultsToStore = 0;
  Stream* nextOrphan = nullptr;
};

struct Recipe {
  struct Input {
    std::shared_ptr<Contents> contents;  ///< Null if the view names memory that is not a stream's.
    device::View view;
  };
  struct Output {
    std::weak_ptr<Contents> contents;
    device::View view;
    std::optional<unsigned> replacedInput;  ///< The stream's old contents, if the launch works in place.
  };

  /// Null if nothing needs that output from this recipe any more.
  Contents* result(std::size_t number) const {
    const std::shared_ptr<Contents> contents = outputs[number].contents.lock();
    return contents && !contents->isStored() ? contents.get() : nullptr;
  }

  std::shared_ptr<Kernel> kernel;
  std::uint64_t number = 0;  ///< In the order of the calls.
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  Constants constants;
  Box threads;
  /// It has yet to run, alone or fused. Afterwards it lingers only for results that were not stored.
  bool isPending = true;
  /// It leaves some elements of its outputs as they were, so each has a `replacedInput`, which the shader need not
  /// read. Such results are always stored.
  bool writesPart = false;
  bool isSmall = false;          ///< It is put off only so that the calls around it can run together.
  std::uint64_t lastSearch = 0;  ///< The latest search for damage that reached it.

  /// A launch that cannot be put off, such as a step of a reduction, still takes its producers in. It has no
  /// `outputs`, but writes these at once.
  struct Sink {
    std::vector<device::View> outputs;
    std::uint64_t foldedInputs = 0;
  };
  std::optional<Sink> sink;
};

inline bool Contents::isPending() const { return !isStored() && recipe->isPending; }

using Recipes = std::span<const std::shared_ptr<Recipe>>;

}  // namespace brcc::fusion
