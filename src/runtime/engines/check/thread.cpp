#include "runtime/engines/check/thread.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/device/element.h"
#include "runtime/engines/check/arithmetic.h"

namespace brcc::check {
namespace {

using il::File;
using il::Opcode;
using il::Write;

constexpr Value swizzleConstants = {0, floatOne};
constexpr Value absentLanes = {0, 0, 0, floatOne};
constexpr const char* uninitialisedRead = "reads shared memory that is uninitialised";
constexpr const char* sharedOutOfRange = "a shared access is out of range";

bool hasLane(unsigned lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

unsigned nonzeroLanes(const Value& floats) {
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 4; ++lane) lanes |= asFloat(floats[lane]) != 0 ? 1U << lane : 0;
  return lanes;
}

/// Writes to `target` as `mask` says, and returns the lanes written.
unsigned merge(Value& target, const Value& result, const il::Mask& mask, unsigned produced) {
  unsigned written = 0;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (mask[lane] == Write::Keep || (mask[lane] == Write::Result && !hasLane(produced, lane))) continue;
    target[lane] = mask[lane] == Write::Result ? result[lane] : mask[lane] == Write::One ? floatOne : 0;
    written |= 1U << lane;
  }
  return written;
}

}  // namespace

Thread::Thread(Environment& environment)
    : environment_(environment), shader_(environment.shader), registers_(shader_.registerCount) {}

void Thread::start(std::uint32_t number) {
  std::ranges::fill(registers_, Value{});
  returns_.clear();
  next_ = 0;
  number_ = number;
  registers_[ThreadSlot] = splat(number);
  if (const std::uint32_t groupSize = shader_.program.threadsPerGroup; groupSize != 0) {
    registers_[ThreadInGroupSlot] = splat(number % groupSize);
    registers_[GroupSlot] = splat(number / groupSize);
  } else {
    const device::Rectangle& pixels = environment_.launch.pixels;
    auto centre = [](std::uint32_t pixel) { return bitsOf(static_cast<float>(pixel) + 0.5F); };
    registers_[PositionSlot] = {centre(pixels.x + number % pixels.width), centre(pixels.y + number / pixels.width), 0,
                                floatOne};
  }
}

void Thread::run() {
  state_ = State::Running;
  while (state_ == State::Running) {
    step_ = &shader_.steps[next_++];
    if (step_->instruction.opcode != Opcode::Func) ++environment_.instructionsExecuted;
    execute();
  }
}

void Thread::execute() {
  switch (il::info(step_->instruction.opcode).family) {
    case il::Family::Control: return executeControl();
    case il::Family::Memory: return executeMemory();
    case il::Family::Integer:
    case il::Family::Float:
    case il::Family::Across:
    case il::Family::Wide: return executeArithmetic();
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

void Thread::executeMemory() {
  switch (static_cast<il::MemoryOpcode>(step_->instruction.opcode)) {
    using enum il::MemoryOpcode;
    case Sample: return write(sample(source(0)));
    case Load: return write(load(source(0)));
    case LdsReadVec: return write(readSlice(source(0)));
    case LdsWriteVec: return writeSlice(source(0));
    case LdsLoad: {
      const std::optional<std::uint32_t> address = sharedAddress(source(0)[0]);
      if (address && !environment_.shared.isWritten(*address)) report(Finding::SharedUninitialised, uninitialisedRead);
      return write(splat(address ? environment_.shared.load(access(), *address) : 0));
    }
    case LdsStore:
      if (const std::optional<std::uint32_t> address = sharedAddress(source(0)[0]))
        environment_.shared.store(access(), *address, source(1)[0]);
      return;
    case Fence:
      if ((step_->instruction.number & il::FenceThreads) != 0) state_ = State::AtBarrier;
  }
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
  report(Finding::ArrayRange, "a local array's index is out of range");
  return nullptr;
}

Value Thread::readElement(const il::Register& reg, const Place& place) {
  if (reg.file == File::IndexedTemp) {
    const Value* element = indexedTemp(reg, place);
    return element != nullptr ? *element : Value{};
  }
  const std::uint32_t index = indexOf(reg, place);
  if (reg.file == File::Global) return environment_.global.load(access(), index);
  const auto& buffers = environment_.launch.constants;
  return reg.number < buffers.size() && index < buffers[reg.number].size() ? buffers[reg.number][index] : Value{};
}

Value Thread::source(unsigned number) {
  const il::Source& source = step_->instruction.sources[number];
  const Place& place = step_->sources[number];
  Value element;
  const Value& raw =
      il::isArray(source.reg.file) ? element = readElement(source.reg, place) : named(source.reg.file, place.slot);
  auto pick = [&](unsigned lane) {
    const auto choice = static_cast<unsigned>(source.swizzle[lane]);
    return (choice < 4 ? raw : swizzleConstants)[choice % 4];
  };
  const Value value = {pick(0), pick(1), pick(2), pick(3)};
  if (source.negate == 0 && !source.abs && !source.hasArithmetic()) return value;
  return modify(value, source, il::info(step_->instruction.opcode).source);
}

void Thread::write(Value result, unsigned produced) {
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

void Thread::checkGatherIndex(const Value& index, const Value& last) {
  Value packedIndex{}, packedLast{};
  unsigned rank = 0;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (!hasLane(resultLanes(), lane)) continue;
    packedIndex[rank] = index[lane];
    packedLast[rank++] = last[lane];
  }
  checkGather(environment_.reporter, access(), packedIndex, packedLast, rank);
}

Value Thread::sample(const Value& coordinates) {
  const il::Resource& resource = shader_.resources[step_->instruction.number];
  const device::View& view = environment_.launch.inputs[resource.number];
  auto texel = [&](Word coordinate, std::uint32_t size) {
    const double floor = std::floor(asFloat(coordinate) * (resource.isNormalized ? static_cast<float>(size) : 1.0F));
    return std::isnan(floor) ? 0 : static_cast<Word>(static_cast<int>(std::clamp<double>(floor, INT32_MIN, INT32_MAX)));
  };
  const Value index = {texel(coordinates[0], view.width), resource.is1d ? 0 : texel(coordinates[1], view.height)};
  const Value last = {view.width - 1, view.height - 1};
  checkGather(environment_.reporter, access(), index, last, view.height == 1 && index[1] == 0 ? 1 : 2);
  auto clamped = [&](unsigned lane) { return asInt(index[lane]) < 0 ? 0 : std::min(index[lane], last[lane]); };
  return device::loadElement(elementAt(view, clamped(0), clamped(1)), view.format, absentLanes);
}

Value Thread::load(const Value& coordinates) const {
  const il::Resource& resource = shader_.resources[step_->instruction.number];
  const device::View& view = environment_.launch.inputs[resource.number];
  const Word x = coordinates[0], y = resource.is1d ? 0 : coordinates[1];
  if (x >= view.width || y >= view.height) return {};
  return device::loadElement(elementAt(view, x, y), view.format, absentLanes);
}

void Thread::report(Finding finding, const char* message) {
  environment_.reporter.report(finding, step_->instruction, number_, [message] { return message; });
}

Value Thread::readSlice(const Value& address) {
  const std::uint32_t owner = address[0], slice = shader_.program.ldsDwordsPerThread;
  const unsigned lanes = resultLanes();
  Value value{};
  bool isInitialised = false;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (!hasLane(lanes, lane)) continue;
    if (owner >= shader_.program.threadsPerGroup || address[1] >= slice || address[1] + lane >= slice) {
      report(Finding::SharedRange, sharedOutOfRange);
      return value;
    }
    const std::uint32_t dword = owner * slice + address[1] + lane;
    isInitialised |= environment_.shared.isWritten(dword);
    value[lane] = environment_.shared.load(access(), dword);
  }
  // Code often fetches four dwords to use one, so unwritten ones beside it are no fault.
  if (!isInitialised && lanes != 0) report(Finding::SharedUninitialised, uninitialisedRead);
  return value;
}

void Thread::writeSlice(const Value& value) {
  const il::Program& program = shader_.program;
  const std::uint32_t first =
      number_ % program.threadsPerGroup * program.ldsDwordsPerThread + step_->instruction.number;
  Value masked{};
  const unsigned lanes = merge(masked, value, step_->instruction.destination.mask, 0xF);
  for (unsigned lane = 0; lane < 4; ++lane)
    if (hasLane(lanes, lane)) environment_.shared.store(access(), first + lane, masked[lane]);
}

std::optional<std::uint32_t> Thread::sharedAddress(Word byte) {
  const Place& array = shader_.sharedArrays.at(step_->instruction.number);
  if (byte / 4 < array.size) return array.slot + byte / 4;
  report(Finding::SharedRange, sharedOutOfRange);
  return std::nullopt;
}

}  // namespace brcc::check
