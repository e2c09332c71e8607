// One compiled form of a shader, and the commands that a launch of it comes to.
#pragma once

#include <memory_resource>

#include "runtime/engines/gpu/pacing.h"
#include "runtime/engines/gpu/session.h"

namespace brcc::gpu {

/// A small buffer that a launch fills, and that the next keeps if it wants the same words.
class WordBuffer {
public:
  Handle holding(Session& session, const Words& words);

private:
  Memory memory_;
  std::size_t capacity_ = 0;
  std::shared_ptr<const Words> contents_;
};

/// All that a launch needs besides its streams' memory.
struct Arguments {
  std::vector<Words> constants;
  Words words;
  std::array<std::size_t, 3> groups{};
  std::array<std::size_t, 3> group{};

  std::size_t groupCount() const { return groups[0] * groups[1] * groups[2]; }
  std::size_t groupItems() const { return group[0] * group[1] * group[2]; }
};

class Variant {
public:
  Variant(Session& session, Translation translation, std::uint32_t groupSize, device::Effort effort);

  /// If so, it has given the launch its interior.
  bool canRun(lift::OrderedLaunch& launch) const;

  bool hasRun() const { return hasRun_; }

  std::pmr::vector<Use> usesOf(const device::Launch& launch, std::pmr::memory_resource& arena) const;
  void findArguments(const lift::OrderedLaunch& launch, Arguments& arguments) const;
  bool needsPacing(const Arguments& arguments) const;

  /// The queue runs one of these at a time, which is what the kernel's arguments need.
  SharedEvent run(const Arguments& arguments, Uses uses, bool isPaced);

private:
  std::size_t fillingGroupsOf(const Arguments& arguments) const;

  /// That one command may run.
  std::size_t mostGroupsOf(const Arguments& arguments) const;

  /// Groups are counted row by row. Runs up to `wanted` from the `first`, as one box, and says how many.
  std::size_t enqueueSlice(const Arguments& arguments, std::size_t first, std::size_t wanted);
  void runInTimedSlices(const Arguments& arguments);
  static void bind(const lift::Memory& memory, const device::Launch& launch, Arguments& arguments);
  std::array<std::size_t, 3> groupFor(const Grid& grid, std::uint32_t planes) const;

  Session& session_;
  Translation translation_;
  std::uint32_t groupSize_;
  std::size_t maxGroupSize_ = 0;
  std::unique_ptr<DriverKernel> kernel_;
  std::vector<WordBuffer> wordBuffers_;  ///< By argument.
  std::vector<Handle> handles_;          ///< Of the launch that is being enqueued, like the words.
  Words words_;
  Pacing pacing_;
  std::atomic<bool> hasRun_ = false;
};

}  // namespace brcc::gpu
