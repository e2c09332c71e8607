#include "runtime/engines/check/shader.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace brcc::check {
namespace {

using il::File;
using il::Opcode;

class Placer {
public:
  explicit Placer(Shader& shader) : shader_(shader) {
    for (const il::Literal& literal : shader.program.literals) {
      literals_[literal.number] = shader.literals.size();
      shader.literals.push_back(literal.value);
    }
    for (const il::Array& array : shader.program.indexedTemps) {
      shader.localArrays[array.number] = {.slot = shader.registerCount, .size = array.size};
      shader.registerCount += array.size;
    }
  }

  Place place(const il::Register& reg) {
    Place result = reg.file == File::IndexedTemp ? shader_.localArrays[reg.number] : Place{.slot = slot(reg)};
    result.indexSlot = slot(reg.index());
    return result;
  }

private:
  std::uint32_t slot(const il::Register& reg) {
    switch (reg.file) {
      case File::Literal: return literals_[reg.number];
      case File::Output: return FirstOutputSlot + reg.number;
      case File::ObjectIndex:
      case File::AbsoluteThread: return ThreadSlot;
      case File::ThreadInGroup: return ThreadInGroupSlot;
      case File::GroupId: return GroupSlot;
      case File::AbsoluteThread3d: return Thread3dSlot;
      case File::ThreadInGroup3d: return ThreadInGroup3dSlot;
      case File::GroupId3d: return Group3dSlot;
      case File::Temp: {
        const auto [entry, isNew] = temps_.try_emplace(reg.number, shader_.registerCount);
        if (isNew) ++shader_.registerCount;
        return entry->second;
      }
      case File::Position:
      case File::WinCoord: return PositionSlot;
      case File::None:
      case File::Constant:
      case File::Global:
      case File::IndexedTemp:
      case File::Memory: break;
    }
    return 0;
  }

  Shader& shader_;
  std::unordered_map<std::uint32_t, std::uint32_t> temps_, literals_;
};

struct Block {
  std::uint32_t start;
  std::vector<std::uint32_t> exits;      ///< The steps that jump to just after the block.
  std::vector<std::uint32_t> continues;  ///< Those that jump to its end, where a wavefront joins again.
};

void linkBlocks(Shader& shader) {
  std::vector<Step>& steps = shader.steps;
  std::vector<Block> blocks;
  auto innermost = [&](auto isWanted) -> Block& {
    return *std::find_if(blocks.rbegin(), blocks.rend(),
                         [&](const Block& block) { return isWanted(steps[block.start].instruction.opcode); });
  };
  for (std::uint32_t i = 0; i < steps.size(); ++i) {
    const Opcode opcode = steps[i].instruction.opcode;
    if (il::opensBlock(opcode)) {
      blocks.push_back({i, {i}});
    } else if (opcode == Opcode::Else || opcode == Opcode::Default) {
      steps[blocks.back().start].target = i + 1;
      blocks.back().exits.front() = i;
    } else if (opcode == Opcode::Case) {
      shader.cases[{blocks.back().start, steps[i].instruction.number}] = i + 1;
    } else if (il::isBreak(opcode)) {
      innermost([](Opcode start) { return !il::isIf(start); }).exits.push_back(i);
    } else if (il::isContinue(opcode) || opcode == Opcode::EndLoop) {
      Block& loop = innermost([](Opcode start) { return start == Opcode::WhileLoop; });
      steps[i].target = loop.start + 1;
      if (opcode != Opcode::EndLoop && shader.program.needsLockstep) loop.continues.push_back(i);
    }
    if (!il::closesBlock(opcode)) continue;
    for (const std::uint32_t exit : blocks.back().exits) steps[exit].target = i + 1;
    for (const std::uint32_t jump : blocks.back().continues) steps[jump].target = i;
    blocks.pop_back();
  }
}

void linkCalls(std::vector<Step>& steps) {
  std::unordered_map<std::uint32_t, std::uint32_t> entries;
  for (std::uint32_t i = 0; i < steps.size(); ++i)
    if (steps[i].instruction.opcode == Opcode::Func) entries[steps[i].instruction.number] = i + 1;
  for (Step& step : steps)
    if (il::isCall(step.instruction.opcode)) step.target = entries[step.instruction.number];
}

bool isSeenByOthers(const il::Instruction& instruction) {
  const auto isGlobal = [](const auto& operand) { return operand.reg.file == File::Global; };
  const il::Control control = il::info(instruction.opcode).control;
  return isGlobal(instruction.destination) || std::ranges::any_of(instruction.sources, isGlobal) ||
         il::accessesUav(instruction.opcode) || il::accessesSharedArray(instruction.opcode) ||
         control == il::Control::LdsOffset || control == il::Control::LdsExchange;
}

void markPauses(std::vector<Step>& steps) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Opcode opcode = steps[i].instruction.opcode, before = i != 0 ? steps[i - 1].instruction.opcode : Opcode::Nop;
    const bool mayJoin = opcode == Opcode::EndLoop || il::closesBlock(before) || il::isCall(before);
    steps[i].pauses = mayJoin || isSeenByOthers(steps[i].instruction);
  }
}

}  // namespace

/// A marked index is followed forwards, through what is computed from it, to the first access that it reaches.
std::string Shader::slotGatheredBy(const Step& step) const {
  if (!step.instruction.isGatherIndex) return fmt::format("i{}", step.instruction.number);
  std::set<std::pair<std::uint32_t, il::Lane>> derived;  // Temporaries, with their lanes.
  const auto isDerived = [&](File file, std::uint32_t number, il::Lane lane) {
    return file == File::Temp && derived.contains({number, lane});
  };
  for (const Step& later : std::span(&step, &steps.back())) {
    const il::Instruction& instruction = later.instruction;
    std::array<bool, 4> takes{};
    takes.fill(&later == &step);
    for (const il::Source& source : instruction.sources) {
      const il::Register& reg = source.reg;
      if (reg.file == File::Constant && isDerived(reg.indexFile, reg.indexNumber, reg.indexLane))
        return fmt::format("cb{}", reg.number);
      for (unsigned lane = 0; lane < 4; ++lane) takes[lane] |= isDerived(reg.file, reg.number, source.swizzle[lane]);
    }
    if (il::info(instruction.opcode).family == il::Family::Memory && (takes[0] || takes[1]))
      return fmt::format("{}{}", il::accessesUav(instruction.opcode) ? "uav" : "i", instruction.number);
    for (unsigned lane = 0; lane < 4 && instruction.destination.reg.file == File::Temp; ++lane) {
      if (instruction.destination.mask[lane] == il::Write::Keep) continue;
      const std::pair written{instruction.destination.reg.number, static_cast<il::Lane>(lane)};
      derived.erase(written);
      if (takes[lane]) derived.insert(written);
    }
  }
  return {};
}

Shader::Shader(il::Program valid) : program(std::move(valid)), names(program) {
  Placer placer(*this);
  for (const il::Instruction& instruction : std::exchange(program.instructions, {})) {
    Step& step = steps.emplace_back(Step{instruction, placer.place(instruction.destination.reg)});
    for (unsigned i = 0; i < step.sources.size(); ++i) step.sources[i] = placer.place(instruction.sources[i].reg);
    hasBarrier |= instruction.opcode == Opcode::Fence && (instruction.number & il::FenceThreads) != 0;
    const std::optional<std::uint32_t> uav = il::uavOf(instruction);
    if (!uav) continue;
    usedUavs.insert(*uav);
    if (il::info(instruction.opcode).family == il::Family::Atomic && il::find(program.uavs, *uav)->isTyped())
      typedUavsWithAtomics.insert(*uav);
  }
  linkBlocks(*this);
  linkCalls(steps);
  // Running into a function returns, so this ends whatever comes last.
  steps.push_back({.instruction = {.opcode = Opcode::Func}});
  if (program.needsLockstep) markPauses(steps);

  sharedDwords = program.threadsPerGroup * program.ldsDwordsPerThread;
  for (const il::SharedArray& array : program.sharedArrays) {
    sharedArrays[array.number] = {.slot = sharedDwords, .size = array.size / 4};
    sharedDwords += array.size / 4;
  }
  for (const il::Resource& resource : program.resources) resources[resource.number] = resource;
}

}  // namespace brcc::check
