// Where a call's results go, when the shaders cannot write the streams themselves.
#pragma once

#include <map>

#include "runtime/brook/calls/launch.h"
#include "runtime/brook/streams/transfer.h"

namespace brcc::runtime {

/// Outputs and scatters that share elements are each written apart, and brought together afterwards. Shaders assume
/// that they are distinct: some run once for each scatter, and others see copies of them.
class WrittenStreams {
public:
  /// Substitutes copies for those that overlap; that of an output holds only the domain. The arguments
  /// have their final shapes.
  WrittenStreams(Call& call, const Dispatch& dispatch);

  /// Brings what the shaders stored in stand-ins to the streams. Where two outputs share an element, the later wins;
  /// where a scatter changed an element that something else wrote too, the stream gets an error.
  void writeBack();

private:
  struct Target {
    Argument* argument;
    Region elements;  ///< The stream's own.
    Bytes original;   ///< Of a scatter that shares some.
  };

  void mergeScatter(const Target& scatter);
  bool isWrittenByOutput(const Region& element) const;

  Call& call_;
  const Box& domain_;
  std::pmr::vector<Target> targets_;
};

}  // namespace brcc::runtime
