// Loads in which each thread has an address of its own.
#pragma once

#include "runtime/engines/cpu/codegen/access.h"

namespace brcc::cpu {

/// Each way of loading gives the parts of the first sibling, then those of the second, and so on.
class Gather : public Access {
public:
  using Access::Access;

protected:
  Parts gather();
  /// Defines the siblings.
  void emitFromRun(lift::PlaceInRun place);

  /// The threads whose indices are safe to load from.
  Parts loadingThreads();
  /// A lane from a word that holds it above `bits` other bits.
  Value* narrowLane(Value* word, Value* bits);
  /// For elements that lie `stride` channels apart, from one start or from one for each part.
  Parts deinterleave(Value* start, unsigned stride);
  Parts deinterleave(const Parts& starts, unsigned stride);

private:
  Parts safeIndices();
  Parts gatherNarrow();
  Parts gatherNarrowElements();
  Parts gatherWords();
  Parts gatherPairs();
  Parts gatherElements();
  std::array<Parts, 4> gatherConsecutiveWords(Value* indices, unsigned bytes, unsigned count);
};

}  // namespace brcc::cpu
