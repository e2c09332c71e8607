// Writes to the log of core/signature/log.h.
#pragma once

#include "compiler/emit/slots.h"

namespace brcc::emit {

/// It does nothing in a pass that has no log.
class Log {
public:
  Log(const Shader& shader, Slots& slots, lower::VectorBuilder& builder, const Values& position)
      : shader_(shader), slots_(slots), b_(builder), position_(position) {}

  void append(std::uint32_t message, const Values& words);
  void noteFailure(std::uint32_t message);

private:
  std::uint32_t uav() const { return static_cast<std::uint32_t>(shader_.pass().uavs.size()); }
  ir::Value numberOfThread();
  ir::Value update(AtomicKind kind, ir::Value index, ir::Value operand);

  const Shader& shader_;
  Slots& slots_;
  lower::VectorBuilder& b_;
  const Values& position_;
};

}  // namespace brcc::emit
