// A group's own copies, in shared memory, of the scatters that a kernel only accumulates in, as a histogram does.
// Threads then contend within their group, and reach the scatter once for each element and tile.
#pragma once

#include "compiler/emit/slots.h"

namespace brcc::emit {

class Tables {
public:
  Tables(const Shader& shader, Slots& slots, lower::VectorBuilder& builder)
      : shader_(shader), slots_(slots), b_(builder) {}

  void clear();
  /// An element that the table has no room for goes to the UAV.
  void accumulate(std::uint32_t uav, ir::Value index, ir::Value operand);
  void flush();

private:
  struct Table {
    AtomicKind kind;
    ir::Value first, length;
  };

  Table tableOf(std::uint32_t uav);
  /// The threads of the group share the entries out.
  void forEachEntry(auto visit);

  const Shader& shader_;
  Slots& slots_;
  lower::VectorBuilder& b_;
};

}  // namespace brcc::emit
