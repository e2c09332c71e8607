// A program made ready to interpret: each register has a slot, and each jump knows its target.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/il/program.h"
#include "runtime/engines/check/names.h"
#include "runtime/engines/check/value.h"

namespace brcc::check {

/// The first slots of a thread's registers.
enum FixedSlot : std::uint32_t {
  PositionSlot,
  ThreadSlot,  ///< `vaTid0` or `vObjIndex0`
  ThreadInGroupSlot,
  GroupSlot,
  Thread3dSlot,
  ThreadInGroup3dSlot,
  Group3dSlot,
  FirstOutputSlot,
  FirstFreeSlot = FirstOutputSlot + il::limits::outputs,
};

/// Where an `il::Register` is: in `Shader::literals` if it is a literal, else in the thread's registers.
struct Place {
  std::uint32_t slot = 0;
  std::uint32_t indexSlot = 0;
  std::uint32_t size = 0;  ///< Of an indexed temporary array.
};

struct Step {
  il::Instruction instruction;
  Place destination;
  std::array<Place, 3> sources;
  /// The step that follows a jump. For a switch, that is when no case matches.
  std::uint32_t target = 0;
  bool pauses = false;  ///< A thread in lockstep waits before it for those of its wavefront that are behind.
};

struct Shader {
  explicit Shader(il::Program valid);

  /// Such as `i0`, for a sample or for an instruction with the mark of a gather's index. Empty if it is unknown.
  std::string slotGatheredBy(const Step& step) const;

  il::Program program;  ///< Its instructions have moved to `steps`.
  Names names;
  std::vector<Step> steps;
  std::vector<Value> literals;
  std::uint32_t registerCount = FirstFreeSlot;
  std::map<std::uint32_t, Place> localArrays;
  /// From a switch's step and a case's value to the case's first step.
  std::map<std::pair<std::uint32_t, Word>, std::uint32_t> cases;
  /// Shared memory holds the threads' slices, then the arrays. A place is in dwords.
  std::map<std::uint32_t, Place> sharedArrays;
  std::uint32_t sharedDwords = 0;
  std::array<il::Resource, il::limits::resources> resources;
  std::set<std::uint32_t> usedUavs, typedUavsWithAtomics;
  bool hasBarrier = false;
};

}  // namespace brcc::check
