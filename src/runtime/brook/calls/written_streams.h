// Where a call's results go, when the shaders cannot write the streams themselves.
#pragma once

#include <map>

#include "runtime/brook/calls/domain.h"

namespace brcc::runtime {

/// Outputs and scatters that share elements are each written apart, and brought together afterwards. Shaders assume
/// that they are distinct: some run once for each scatter, and others see copies of them.
class WrittenStreams {
public:
  /// Substitutes copies for those that overlap; that of an output holds only the part that is `kept`. The arguments
  /// have their final shapes.
  WrittenStreams(Call& call, const Domain& kept);

  /// Brings what the shaders stored in stand-ins to the streams. Where two outputs share an element, the later wins;
  /// where a scatter changed an element that something else wrote too, the stream gets an error.
  void writeBack(const Domain& domain);

private:
  struct Target {
    Argument* argument;
    Region elements;  ///< The stream's own.
    bool isShared = false;
  };

  void mergeScatter(const Target& scatter, const Domain& domain);
  bool isWrittenByOutput(const Region& element, const Domain& domain) const;

  Call& call_;
  std::pmr::vector<Target> targets_;
  /// By target, and then by field; only for scatters that are shared.
  std::map<const Target*, std::vector<std::vector<std::byte>>> originals_;
};

/// The error of a scatter that changed an element which something else wrote too.
void reportLostStore(Call& call, const Argument& scatter, const Extent& position);

}  // namespace brcc::runtime
