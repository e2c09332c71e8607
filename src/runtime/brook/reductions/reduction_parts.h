// Chooses the kernel for each launch of a reduction or a scan.
//
// A body such as `r += a * a` cannot take partial results as elements, so its descriptor has two other reductions: the
// operator alone, and one that maps each element before it applies the operator. Any other body serves for both.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

class ReductionParts {
public:
  enum class Operands : std::uint8_t { Elements, PartialResults };

  /// It starts with the elements. The call has its own kernel again afterwards.
  ReductionParts(Call& call, const Argument& input);
  ReductionParts(const ReductionParts&) = delete;
  ReductionParts& operator=(const ReductionParts&) = delete;
  ~ReductionParts();

  /// Says what the launches from now on will read.
  void take(Operands operands);
  /// If so, even an element that is folded with no other must go through a launch.
  bool mapsOperands() const { return mapsOperands_; }

private:
  using Table = std::array<const void*, 7>;

  Call& call_;
  const void* const* own_ = nullptr;  ///< Null if the body serves.
  std::optional<Table> mappingFold_;
  Table operator_{};
  bool mapsOperands_ = false;
};

}  // namespace brcc::runtime
