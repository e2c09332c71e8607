// Makes a call on streams that wrap the caller's memory mean the same, whether the device works there or on mirrors,
// and however many streams wrap the same bytes. The rest of a call only knows that streams share elements if they
// share a storage.
#pragma once

#include "runtime/brook/calls/call.h"
#include "runtime/brook/streams/mirrored_memory.h"

namespace brcc::runtime {

class WrappedArguments {
public:
  /// Whether any argument is mirrored, or overlaps another. Throws if constant memory would be written.
  static bool areNeededBy(Call& call);

  /// Fills the mirrors, and substitutes copies for streams that overlap those of another storage.
  WrappedArguments(Call& call, const brook::ArgumentInfo* info);

  /// Brings the results to the caller's memory, by the rules of `WrittenStreams`.
  void giveBack();

private:
  struct Wrapped {
    Argument* argument;
    Region used;      ///< The part of the stream that the call can reach.
    Region onDevice;  ///< The same elements, or a copy of them.
    Bytes original;   ///< Of a scatter that is written apart.
  };

  bool overwrites(const Wrapped& output, const Wrapped& input) const;
  bool areWrittenTwice() const;
  void writeApart(Wrapped& written);
  void mergeScatter(const Wrapped& scatter);

  Call& call_;
  std::pmr::vector<Wrapped> wrapped_;
  std::optional<Reservation> reservation_;
};

}  // namespace brcc::runtime
