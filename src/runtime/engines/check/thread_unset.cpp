// Finds uses of elements of local arrays that were never set.
//
// Each lane of each register remembers whether it came from such an element. Moves and selects pass that on, since a
// program may copy an array that is only partly filled; any other use is reported, at the line that read the element.
#include "runtime/engines/check/thread.h"

namespace brcc::check {

using il::File;
using il::Opcode;

void Thread::markArraysUnset() {
  std::ranges::fill(unset_, UnsetLanes{});
  for (const auto& [number, array] : shader_.localArrays) {
    for (std::uint32_t slot = 0; slot < array.size; ++slot)
      unset_[array.slot + slot].fill({nullptr, number, slot, true});
  }
}

Thread::UnsetLanes* Thread::unsetIn(const il::Register& reg, const Place& place) {
  if (reg.file == File::Temp) return &unset_[place.slot];
  if (reg.file != File::IndexedTemp || indexOf(reg, place) >= place.size) return nullptr;
  return &unset_[place.slot + indexOf(reg, place)];
}

Thread::Unset Thread::unsetInSource(unsigned number, unsigned lane) {
  const il::Source& source = step_->instruction.sources[number];
  const UnsetLanes* lanes = unsetIn(source.reg, step_->sources[number]);
  if (lanes == nullptr || source.swizzle[lane] > il::Lane::W) return {};
  Unset unset = (*lanes)[static_cast<unsigned>(source.swizzle[lane])];
  if (source.reg.file == File::IndexedTemp) unset.read = step_;
  return unset;
}

void Thread::reportUse(const Unset& unset) {
  if (!unset.isUnset) return;
  environment_.reporter.report(Finding::ArrayUninitialised, {unset.read->instruction, number_}, [&] {
    return fmt::format("reads {}, which is uninitialised", shader_.names.localElement(unset.array, unset.slot));
  });
}

void Thread::followUnset() {
  const il::Instruction& instruction = step_->instruction;
  const il::OpcodeInfo& opcode = il::info(instruction.opcode);
  const auto checkIndex = [&](const il::Register& reg, const Place& place) {
    if (reg.indexFile == File::Temp) reportUse(unset_[place.indexSlot][static_cast<unsigned>(reg.indexLane)]);
  };
  checkIndex(instruction.destination.reg, step_->destination);
  UnsetLanes* target = opcode.hasDestination() ? unsetIn(instruction.destination.reg, step_->destination) : nullptr;
  const bool selects = instruction.opcode == Opcode::CmovLogical;
  const bool copies = target != nullptr && (selects || instruction.opcode == Opcode::Mov);

  UnsetLanes copied{};
  for (unsigned number = 0; number < opcode.sources; ++number) {
    checkIndex(instruction.sources[number].reg, step_->sources[number]);
    for (unsigned lane = 0; lane < 4; ++lane) {
      const Unset unset = hasLane(lanesRead(), lane) ? unsetInSource(number, lane) : Unset{};
      if (!unset.isUnset || (selects && number != 0 && (source(0)[lane] != 0) != (number == 1))) continue;
      if (copies && !(selects && number == 0)) {
        copied[lane] = unset;
      } else {
        reportUse(unset);
      }
    }
  }
  for (unsigned lane = 0; target != nullptr && lane < 4; ++lane)
    if (instruction.destination.mask[lane] != il::Write::Keep) (*target)[lane] = copied[lane];
}

}  // namespace brcc::check
