// Binds recipes' streams and constants to a shader, and runs it.
#pragma once

#include "runtime/fusion/running/compose.h"
#include "runtime/fusion/running/results.h"

namespace brcc::fusion {

/// One fused shader: a whole group, or a part of one that runs in bands.
struct Stage {
  Group group;
  Composition composition;
};

/// A launch with all that it refers to.
struct BoundLaunch {
  device::Launch launch() const;

  std::vector<device::View> inputs, outputs, uavs;
  std::vector<device::ConstantSlot> slots, sizes;
  std::vector<std::span<const device::ConstantSlot>> constants;
  std::vector<device::Rectangle> pixels;
  std::vector<Memory> placeholders;
};

/// Of an input that is stored.
device::Buffer* memoryOf(Group::Operand input, Recipes recipes);

BoundLaunch bindStage(const Stage& stage, Recipes recipes,
                      const std::function<device::Buffer*(Group::Operand)>& memoryOfInput,
                      const std::function<device::Buffer*(const Group::Store&)>& memoryOfStore);

device::Ticket runAlone(const std::shared_ptr<Recipe>& recipe, MemoryPool& pool);
device::Ticket runFused(const Stage& stage, device::Program& program, Recipes recipes, MemoryPool& pool);

/// For `Program::prepare`. It refers to nothing else.
BoundLaunch launchLike(const Stage& stage, Recipes recipes);

}  // namespace brcc::fusion
