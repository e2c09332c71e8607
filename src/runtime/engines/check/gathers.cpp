#include "runtime/engines/check/gathers.h"

#include <algorithm>
#include <bit>

namespace brcc::check {
namespace {

/// As Brook+ writes them: the last dimension first.
std::string subscripts(const Value& numbers, unsigned rank, Word addend) {
  std::string text;
  while (rank-- != 0) text += fmt::format("[{}]", asInt(numbers[rank] + addend));
  return text;
}

}  // namespace

GatherWatch::Site& GatherWatch::siteOf(const Step& step) {
  Site*& site = sitesOfSteps_[&step - shader_.steps.data()];
  if (site != nullptr) return *site;
  const il::Instruction& instruction = step.instruction;
  const std::string array = shader_.names.of(shader_.slotGatheredBy(step));
  const std::uint32_t line = instruction.sourceLine != 0 ? instruction.sourceLine : instruction.line;
  site =
      &sites_.try_emplace({instruction.sourceFile, line, array, instruction.isGatherIndex}, Site{array}).first->second;
  return *site;
}

void GatherWatch::note(const Step& step, std::uint32_t thread, const Value& indices, const Value& last, unsigned rank) {
  Site& site = siteOf(step);
  std::uint32_t distance = 0;
  for (unsigned axis = 0; axis < rank; ++axis) {
    const Word index = indices[axis];
    site.highest[axis] = std::max(site.highest[axis], index);
    if (index > last[axis]) distance = std::max(distance, asInt(index) < 0 ? 0 - index : index - last[axis]);
  }
  if (distance > site.distance) site = {site.array, site.highest, &step, thread, distance, indices, last, rank};
}

void GatherWatch::report() {
  for (const auto& [key, site] : sites_) {
    if (site.distance == 0) continue;
    Value swapped = site.highest;
    std::reverse(swapped.begin(), swapped.begin() + site.rank);
    const bool swapFits =
        std::equal(swapped.begin(), swapped.begin() + site.rank, site.last.begin(), std::less_equal());
    reporter_.reportIfWorse(
        Finding::ClampedGather, {site.step->instruction, site.thread}, site.array, std::bit_width(site.distance),
        fmt::format("the gather at {}{} is outside its stream of size {}, and was clamped{}", site.array,
                    subscripts(site.indices, site.rank, 0), subscripts(site.last, site.rank, 1),
                    swapFits ? "; swapping the indices would fit: a stream of {width, height} is indexed [y][x]" : ""));
  }
}

}  // namespace brcc::check
