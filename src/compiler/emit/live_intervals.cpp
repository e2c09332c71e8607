#include <algorithm>

#include "compiler/emit/machine.h"

namespace brcc::emit {

/// A word that was written before a loop and is touched inside it lives to the loop's end. A variable that carries a
/// value around a loop always has a write before the loop, so that covers it too.
std::vector<Interval> liveIntervals(Machine& machine) {
  std::vector<std::uint32_t> loopEnds(machine.code.size());
  std::vector<std::uint32_t> openLoops;
  for (std::uint32_t i = 0; i < machine.code.size(); ++i) {
    if (machine.code[i].opcode == il::Opcode::WhileLoop) openLoops.push_back(i);
    if (machine.code[i].opcode != il::Opcode::EndLoop) continue;
    loopEnds[openLoops.back()] = i;
    openLoops.pop_back();
  }

  std::vector<Interval> intervals(machine.wordEnd);
  for (std::uint32_t i = 0; i < machine.code.size(); ++i) {
    Operation& operation = machine.code[i];
    if (operation.opcode == il::Opcode::WhileLoop) openLoops.push_back(i);
    if (operation.opcode == il::Opcode::EndLoop) openLoops.pop_back();
    const auto touch = [&](Word word) {
      Interval& interval = intervals[word];
      interval.first = std::min(interval.first, i);
      const bool isFromOutside = !openLoops.empty() && interval.first < openLoops.back();
      const std::uint32_t last = isFromOutside ? loopEnds[*std::ranges::upper_bound(openLoops, interval.first)] : i;
      interval.last = std::max(interval.last, last);
    };
    operation.forEachRead(touch);
    operation.forEachWrite(touch);
  }
  return intervals;
}

}  // namespace brcc::emit
