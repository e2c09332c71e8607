#include "runtime/engines/check/thread.h"

#include <algorithm>
#include <utility>

#include "core/support/assert.h"
#include "runtime/engines/check/arithmetic.h"

namespace brcc::check {
namespace {

using il::File;
using il::Opcode;
using il::Write;

constexpr Value swizzleConstants = {0, floatOne};

unsigned nonzeroLanes(const Value& floats) {
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 4; ++lane) lanes |= asFloat(floats[lane]) != 0 ? 1U << lane : 0;
  return lanes;
}

/// `number` counts x fastest.
Value positionIn(const std::array<std::uint32_t, 3>& shape, std::uint32_t number) {
  return {number % shape[0], number / shape[0] % shape[1], number / shape[0] / shape[1], 0};
}

}  // namespace

unsigned merge(Value& target, const Value& result, const il::Mask& mask, unsigned produced) {
  unsigned written = 0;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (mask[lane] == Write::Keep || (mask[lane] == Write::Result && !hasLane(produced, lane))) continue;
    target[lane] = mask[lane] == Write::Result ? result[lane] : mask[lane] == Write::One ? floatOne : 0;
    written |= 1U << lane;
  }
  return written;
}

Thread::Thread(Environment& environment)
    : environment_(environment),
      shader_(environment.shader),
      registers_(shader_.registerCount),
      unset_(shader_.localArrays.empty() ? 0 : shader_.registerCount) {}

void Thread::start(std::uint32_t number) {
  std::ranges::fill(registers_, Value{});
  markArraysUnset();
  returns_.clear();
  state_ = State::Running;
  next_ = 0;
  number_ = number;
  registers_[ThreadSlot] = splat(number);
  if (const std::uint32_t groupSize = shader_.program.threadsPerGroup; groupSize != 0) {
    registers_[ThreadInGroupSlot] = splat(number % groupSize);
    registers_[GroupSlot] = splat(number / groupSize);
    const std::array shape = shader_.program.groupShape();
    const Value& inGroup = registers_[ThreadInGroup3dSlot] = positionIn(shape, number % groupSize);
    const Value& group = registers_[Group3dSlot] = positionIn(environment_.launch.gridShape(), number / groupSize);
    for (unsigned axis = 0; axis < 3; ++axis)
      registers_[Thread3dSlot][axis] = group[axis] * shape[axis] + inGroup[axis];
  } else {
    const Box& pixels = environment_.launch.threads;
    auto centre = [](std::uint32_t pixel) { return bitsOf(static_cast<float>(pixel) + 0.5F); };
    registers_[PositionSlot] = {centre(pixels.offset[0] + number % pixels.size[0]),
                                centre(pixels.offset[1] + number / pixels.size[0]), 0, floatOne};
  }
}

void Thread::run() {
  while (state_ == State::Running) {
    if (shader_.steps[next_].pauses) {
      state_ = State::Paused;
    } else {
      takeStep();
    }
  }
}

void Thread::passBarrier() {
  if (state_ == State::AtBarrier) state_ = State::Running;
}

void Thread::startInstruction() {
  state_ = State::Running;
  holdsResult_ = true;
  takeStep();
  holdsResult_ = false;
}

void Thread::finishInstruction() {
  if (const std::optional<Held> held = std::exchange(held_, std::nullopt)) write(held->result, held->produced);
}

std::strong_ordering Thread::compareProgress(const Thread& other) const {
  // A thread in a function is just before the step to which it will return.
  const auto placeAt = [](const Thread& thread, std::size_t depth) {
    return depth < thread.returns_.size() ? 2 * thread.returns_[depth] - 1 : 2 * thread.next_;
  };
  std::size_t depth = 0;
  while (depth < returns_.size() && placeAt(*this, depth) == placeAt(other, depth)) ++depth;
  return placeAt(*this, depth) <=> placeAt(other, depth);
}

void Thread::takeStep() {
  step_ = &shader_.steps[next_++];
  if (step_->instruction.opcode != Opcode::Func) ++environment_.instructionsExecuted;
  if (!unset_.empty()) followUnset();
  execute();
}

void Thread::execute() {
  switch (il::info(step_->instruction.opcode).family) {
    case il::Family::Control: return executeControl();
    case il::Family::Memory: return executeMemory();
    case il::Family::Atomic: return executeAtomic();
    case il::Family::Integer:
    case il::Family::Float:
    case il::Family::Across:
    case il::Family::Wide: return executeArithmetic();
    case il::Family::General: BRCC_UNREACHABLE("a general shader is refused when it is loaded");
  }
}

void Thread::executeArithmetic() {
  const il::Instruction& instruction = step_->instruction;
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Mov) return write(source(0));

  const unsigned count = il::info(opcode).sources;
  const Value a = source(0), b = count > 1 ? source(1) : Value{}, c = count > 2 ? source(2) : Value{};
  if (instruction.isGatherIndex) checkGatherIndex(a, b);
  const unsigned produced = opcode == Opcode::Cmov     ? nonzeroLanes(a)
                            : opcode == Opcode::SinCos ? 0x3
                            : opcode == Opcode::Crs    ? 0x7
                                                       : 0xF;
  write(compute(instruction, a, b, c), produced);
}

bool Thread::relationHolds() {
  return holds(step_->instruction.relation, asFloat(source(0)[0]), asFloat(source(1)[0]));
}

void Thread::executeControl() {
  const auto isZero = [&] { return source(0)[0] == 0; };
  switch (static_cast<il::ControlOpcode>(step_->instruction.opcode)) {
    using enum il::ControlOpcode;
    case IfLogicalNz: return jumpIf(isZero());
    case IfLogicalZ: return jumpIf(!isZero());
    case Ifc: return jumpIf(!relationHolds());
    case Else:
    case EndLoop:
    case Break:
    case Continue: return jumpIf(true);
    case BreakLogicalNz:
    case ContinueLogicalNz: return jumpIf(!isZero());
    case BreakLogicalZ:
    case ContinueLogicalZ: return jumpIf(isZero());
    case Breakc:
    case Continuec: return jumpIf(relationHolds());
    case Switch: return jumpToCase(source(0)[0]);
    case Call: return callIf(true);
    case CallLogicalNz: return callIf(!isZero());
    case CallLogicalZ: return callIf(isZero());
    case Func:
    case Ret:
    case RetDyn: return returnIf(true);
    case RetLogicalNz: return returnIf(!isZero());
    case RetLogicalZ: return returnIf(isZero());
    case DiscardLogicalNz: return discardIf(!isZero());
    case DiscardLogicalZ: return discardIf(isZero());
    case Kill: return discardIf(std::ranges::any_of(source(0), [](Word lane) { return asFloat(lane) < 0; }));
    case EndIf:
    case WhileLoop:
    case Case:
    case Default:
    case EndSwitch:
    case Nop: return;
  }
}

void Thread::jumpIf(bool condition) {
  if (condition) next_ = step_->target;
}

void Thread::jumpToCase(Word selector) {
  const auto match = shader_.cases.find({next_ - 1, selector});
  next_ = match != shader_.cases.end() ? match->second : step_->target;
}

void Thread::callIf(bool condition) {
  if (condition) returns_.push_back(std::exchange(next_, step_->target));
}

void Thread::discardIf(bool condition) {
  if (condition) state_ = State::Discarded;
}

void Thread::returnIf(bool condition) {
  if (!condition) return;
  if (returns_.empty()) {
    state_ = State::Finished;
    return;
  }
  next_ = returns_.back();
  returns_.pop_back();
}

const Value& Thread::named(File file, std::uint32_t slot) const {
  return file == File::Literal ? shader_.literals[slot] : registers_[slot];
}

std::uint32_t Thread::indexOf(const il::Register& reg, const Place& place) const {
  if (!reg.isIndexed()) return reg.offset;
  return reg.offset + named(reg.indexFile, place.indexSlot)[static_cast<unsigned>(reg.indexLane)];
}

Value* Thread::indexedTemp(const il::Register& reg, const Place& place) {
  const std::uint32_t index = indexOf(reg, place);
  if (index < place.size) return &registers_[place.slot + index];
  environment_.reporter.report(Finding::ArrayRange, access(), [&] {
    return fmt::format("a local array's index is out of range at {}", shader_.names.localElement(reg.number, index));
  });
  return nullptr;
}

Value Thread::readElement(const il::Source& source, const Place& place) {
  const il::Register& reg = source.reg;
  if (reg.file == File::IndexedTemp) {
    const Value* element = indexedTemp(reg, place);
    return element != nullptr ? *element : Value{};
  }
  const std::uint32_t index = indexOf(reg, place);
  if (reg.file == File::Global) {
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < 4; ++lane)
      if (hasLane(lanesRead(), lane)) lanes |= 1U << static_cast<unsigned>(source.swizzle[lane]);
    return environment_.global.load(access(), index, lanes & 0xF);
  }
  const auto& buffers = environment_.launch.constants;
  return reg.number < buffers.size() && index < buffers[reg.number].size() ? buffers[reg.number][index] : Value{};
}

Value Thread::source(unsigned number) {
  const il::Source& source = step_->instruction.sources[number];
  const Place& place = step_->sources[number];
  Value element;
  const Value& raw =
      il::isArray(source.reg.file) ? element = readElement(source, place) : named(source.reg.file, place.slot);
  auto pick = [&](unsigned lane) {
    const auto choice = static_cast<unsigned>(source.swizzle[lane]);
    return (choice < 4 ? raw : swizzleConstants)[choice % 4];
  };
  const Value value = {pick(0), pick(1), pick(2), pick(3)};
  if (source.negate == 0 && !source.abs && !source.hasArithmetic()) return value;
  return modify(value, source, il::dataOf(step_->instruction.opcode, number));
}

void Thread::write(Value result, unsigned produced) {
  if (holdsResult_) {
    held_ = {result, produced};
    return;
  }
  const il::Destination& destination = step_->instruction.destination;
  const Place& place = step_->destination;
  if (destination.scale != 0 || destination.saturate) result = modify(result, destination);
  if (destination.reg.file == File::Global) {
    const unsigned lanes = merge(result, result, destination.mask, produced);
    environment_.global.store(access(), indexOf(destination.reg, place), result, lanes);
    return;
  }
  Value* target =
      destination.reg.file == File::IndexedTemp ? indexedTemp(destination.reg, place) : &registers_[place.slot];
  if (target != nullptr) merge(*target, result, destination.mask, produced);
}

unsigned Thread::resultLanes() const {
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 4; ++lane)
    if (step_->instruction.destination.mask[lane] == Write::Result) lanes |= 1U << lane;
  return lanes;
}

unsigned Thread::lanesRead() const {
  const il::Family family = il::info(step_->instruction.opcode).family;
  return family == il::Family::Integer || family == il::Family::Float ? resultLanes() : 1;
}

void Thread::checkGatherIndex(const Value& index, const Value& last) {
  Value packedIndex{}, packedLast{};
  unsigned rank = 0;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (!hasLane(resultLanes(), lane)) continue;
    packedIndex[rank] = index[lane];
    packedLast[rank++] = last[lane];
  }
  environment_.gathers.note(*step_, number_, packedIndex, packedLast, rank);
}

}  // namespace brcc::check
