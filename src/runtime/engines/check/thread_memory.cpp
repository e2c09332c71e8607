// The instructions of a thread that reach resources, shared memory and UAVs.
#include <algorithm>
#include <cmath>

#include "runtime/device/element.h"
#include "runtime/engines/check/arithmetic.h"
#include "runtime/engines/check/thread.h"

namespace brcc::check {
namespace {

using il::Opcode;

Value texelAt(const device::View& view, Word x, Word y) {
  const Value texel = device::loadElement(elementAt(view, x, y), view.format, {0, 0, 0, floatOne});
  return view.format.lanes == 1 ? splat(texel[0]) : texel;
}

/// The bytes of a dword that an access of up to four takes.
class Part {
public:
  Part(Word address, unsigned bytes) : shift_(address % 4 / bytes * bytes * 8), mask_(~0U >> (32 - 8 * bytes)) {}

  Word of(Word dword) const { return dword >> shift_ & mask_; }
  Word replaced(Word dword, Word value) const { return (dword & ~(mask_ << shift_)) | (value & mask_) << shift_; }

private:
  unsigned shift_;
  Word mask_;
};

}  // namespace

void Thread::executeMemory() {
  const il::Instruction& instruction = step_->instruction;
  switch (static_cast<il::MemoryOpcode>(instruction.opcode)) {
    using enum il::MemoryOpcode;
    case Sample: return write(sample(source(0)));
    case Load: return write(load(source(0)));
    case ResInfo: return write(describeResource(source(0)[0]));
    case BufInfo: return write(splat(sizeOfBuffer()));
    case LdsReadVec: return write(readSlice(source(0)));
    case LdsWriteVec: return writeSlice(source(0));
    case LdsLoad: return write(splat(loadShared(1)[0]));
    case LdsLoadByte: return write(splat(+static_cast<std::int8_t>(loadSharedPart(1))));
    case LdsLoadUByte: return write(splat(loadSharedPart(1)));
    case LdsLoadShort: return write(splat(static_cast<std::int16_t>(loadSharedPart(2))));
    case LdsLoadUShort: return write(splat(loadSharedPart(2)));
    case LdsLoadVec: return write(loadShared(resultLanes()));
    case LdsStore: return storeShared(sharedAddress(), source(1)[0]);
    case LdsStoreByte: return storeSharedPart(1);
    case LdsStoreShort: return storeSharedPart(2);
    case LdsStoreVec:
      return storeLanes(source(2), [&](unsigned lane, Word word) { storeShared(sharedAddress() + 4 * lane, word); });
    case SrvRawLoad:
    case SrvStructLoad:
    case UavRawLoad:
    case UavStructLoad: return write(loadWords());
    case UavRawStore:
    case UavStructStore:
      return storeLanes(source(1), [&](unsigned lane, Word word) {
        bufferMemory().store(access(), bufferIndex() + lane, {word}, 1);
      });
    case UavArenaLoad:
      return write(splat(
          Part(bufferAddress(), 1U << instruction.variant).of(bufferMemory().load(access(), bufferIndex(), 0)[0])));
    case UavArenaStore: {
      const Part part(bufferAddress(), 1U << instruction.variant);
      bufferMemory().update(access(), bufferIndex(), [&](Word old) { return part.replaced(old, source(1)[0]); });
      return;
    }
    case UavLoad: return write(bufferMemory().load(access(), bufferIndex(), resultLanes()));
    case UavStore: return bufferMemory().store(access(), bufferIndex(), source(1), 0xF);
    case Fence:
      if ((instruction.number & il::FenceThreads) != 0 && shader_.program.stage == il::Stage::Compute)
        state_ = State::AtBarrier;
  }
}

void Thread::executeAtomic() {
  const il::Instruction& instruction = step_->instruction;
  if (il::isWideAtomic(instruction.opcode)) return executeWideAtomic();
  const Word b = source(1)[0], c = il::info(instruction.opcode).sources > 2 ? source(2)[0] : 0;
  const auto change = [&](Word old) { return computeAtomic(instruction, old, b, c); };
  Word old = 0;
  if (il::accessesUav(instruction.opcode)) {
    old = bufferMemory().update(access(), bufferIndex(), change);
  } else if (const std::optional<std::uint32_t> index = sharedIndex(sharedAddress())) {
    // It does not matter what was there if all of it is replaced unseen.
    const bool onlyStores =
        instruction.opcode == Opcode::LdsAtomic && il::Atomic{instruction.variant} == il::Atomic::Exchange;
    if (!onlyStores && !environment_.shared.isWritten(*index))
      environment_.shared.reportUninitialised(access(), *index);
    old = environment_.shared.update(access(), *index, change);
  }
  if (il::info(instruction.opcode).hasDestination()) write(splat(old));
}

/// No other thread runs in between, so the two words are read and then written.
void Thread::executeWideAtomic() {
  const Opcode opcode = step_->instruction.opcode;
  const bool isShared = !il::accessesUav(opcode);
  const std::optional<std::uint32_t> first = isShared ? sharedIndex(sharedAddress()) : bufferIndex();
  if (!first || (isShared && !sharedIndex(sharedAddress() + 4))) return write({});
  const auto update = [&](unsigned word, const Change& change) {
    return isShared ? environment_.shared.update(access(), *first + word, change)
                    : bufferMemory().update(access(), *first + word, change);
  };
  const auto same = [](Word word) { return word; };
  if (isShared && !environment_.shared.isWritten(*first)) environment_.shared.reportUninitialised(access(), *first);
  const Word low = update(0, same);
  if (*first % 2 != 0 || (!isShared && *first + 1 >= bufferMemory().size())) return write({});
  const Value old{low, update(1, same)};

  const auto bitsIn = [](const Value& value) { return std::uint64_t{value[1]} << 32 | value[0]; };
  const std::uint64_t found = bitsIn(old), operand = bitsIn(source(1));
  std::uint64_t updated = found + operand;
  if (opcode == Opcode::UavDoubleAdd || opcode == Opcode::LdsDoubleAdd)
    updated = std::bit_cast<std::uint64_t>(std::bit_cast<double>(found) + std::bit_cast<double>(operand));
  if (il::info(opcode).sources > 2) updated = found == bitsIn(source(2)) ? operand : found;
  for (unsigned word = 0; word < 2; ++word) update(word, [&](Word) { return static_cast<Word>(updated >> 32 * word); });
  write({old[0], old[1], old[0], old[1]});
}

Value Thread::sample(const Value& coordinates) {
  const il::Resource& resource = shader_.resources[step_->instruction.number];
  const device::View& view = environment_.launch.inputs[resource.number];
  const bool isNormalized = il::hasNormalizedCoordinates(step_->instruction, resource);
  auto texel = [&](Word coordinate, std::uint32_t size) {
    const double floor = std::floor(asFloat(coordinate) * (isNormalized ? static_cast<float>(size) : 1.0F));
    return std::isnan(floor) ? 0 : static_cast<Word>(static_cast<int>(std::clamp<double>(floor, INT32_MIN, INT32_MAX)));
  };
  const Value index = {texel(coordinates[0], view.width()), resource.is1d ? 0 : texel(coordinates[1], view.height())};
  const Value last = {view.width() - 1, view.height() - 1};
  environment_.gathers.note(*step_, number_, index, last, view.height() == 1 && index[1] == 0 ? 1 : 2);
  auto clamped = [&](unsigned lane) { return asInt(index[lane]) < 0 ? 0 : std::min(index[lane], last[lane]); };
  return texelAt(view, clamped(0), clamped(1));
}

Value Thread::load(const Value& coordinates) const {
  const il::Resource& resource = shader_.resources[step_->instruction.number];
  const device::View& view = environment_.launch.inputs[resource.number];
  const Word x = coordinates[0], y = resource.is1d ? 0 : coordinates[1];
  if (x >= view.width() || y >= view.height()) return {};
  return texelAt(view, x, y);
}

Value Thread::describeResource(Word level) const {
  const il::Resource& resource = shader_.resources[step_->instruction.number];
  const device::View& view = environment_.launch.inputs[resource.number];
  Value sizes = {level == 0 ? view.width() : 0, level == 0 && !resource.is1d ? view.height() : 0, 0, 1};
  for (Word& size : sizes) size = step_->instruction.variant != 0 ? size : bitsOf(static_cast<float>(size));
  return sizes;
}

Word Thread::sizeOfBuffer() const {
  const std::uint32_t number = step_->instruction.number;
  const bool isUav = il::uavOf(step_->instruction).has_value();
  const device::View& view = (isUav ? environment_.launch.uavs : environment_.launch.inputs)[number];
  const il::Buffer* buffer = il::find(isUav ? shader_.program.uavs : shader_.program.srvs, number);
  if (buffer == nullptr || buffer->isTyped()) return view.width();
  return buffer->stride != 0 ? view.words() / (buffer->stride / 4) : 4 * view.words();
}

Value Thread::readSlice(const Value& address) {
  const std::uint32_t owner = address[0], slice = shader_.program.ldsDwordsPerThread;
  const unsigned lanes = il::exchangesWithNeighbors(step_->instruction) ? 0xF : resultLanes();
  Value value{};
  bool isInitialised = false;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (!hasLane(lanes, lane)) continue;
    if (owner >= shader_.program.threadsPerGroup || address[1] >= slice || address[1] + lane >= slice) {
      reportSharedRange(owner, address[1] + lane);
      return value;
    }
    const std::uint32_t dword = owner * slice + address[1] + lane;
    isInitialised |= environment_.shared.isWritten(dword);
    value[lane] = environment_.shared.load(access(), dword);
  }
  // Code often fetches four dwords to use one, so unwritten ones beside it are no fault.
  if (!isInitialised && lanes != 0) environment_.shared.reportUninitialised(access(), owner * slice + address[1]);
  return value;
}

void Thread::writeSlice(const Value& value) {
  const il::Program& program = shader_.program;
  const std::uint32_t first =
      number_ % program.threadsPerGroup * program.ldsDwordsPerThread + step_->instruction.number;
  storeLanes(value, [&](unsigned lane, Word word) { environment_.shared.store(access(), first + lane, word); });
}

void Thread::storeLanes(const Value& value, const std::function<void(unsigned, Word)>& store) {
  Value masked{};
  const unsigned lanes = merge(masked, value, step_->instruction.destination.mask, 0xF);
  for (unsigned lane = 0; lane < 4; ++lane)
    if (hasLane(lanes, lane)) store(lane, masked[lane]);
}

void Thread::reportSharedRange(std::optional<std::uint32_t> owner, std::uint32_t word) {
  environment_.reporter.report(Finding::SharedRange, access(), [&] {
    return fmt::format("a shared access is out of range at {}", shader_.names.sharedElement(owner, word));
  });
}

Word Thread::sharedAddress() {
  const Opcode opcode = step_->instruction.opcode;
  const std::uint32_t stride = il::find(shader_.program.sharedArrays, step_->instruction.number)->stride;
  const Value address = source(0);
  if (stride == 0) return address[0];
  return address[0] * stride +
         (opcode == Opcode::LdsLoadVec || opcode == Opcode::LdsStoreVec ? source(1)[0] : address[1]);
}

std::optional<std::uint32_t> Thread::sharedIndex(Word address) {
  const Place& array = shader_.sharedArrays.at(step_->instruction.number);
  if (address / 4 < array.size) return array.slot + address / 4;
  reportSharedRange({}, asInt(address) >> 2);
  return std::nullopt;
}

Value Thread::loadShared(unsigned lanes) {
  Value value{};
  for (unsigned lane = 0; lane < 4; ++lane) {
    const std::optional<std::uint32_t> index =
        hasLane(lanes, lane) ? sharedIndex(sharedAddress() + 4 * lane) : std::nullopt;
    if (!index) continue;
    if (!environment_.shared.isWritten(*index)) environment_.shared.reportUninitialised(access(), *index);
    value[lane] = environment_.shared.load(access(), *index);
  }
  return value;
}

Word Thread::loadSharedPart(unsigned bytes) {
  const std::optional<std::uint32_t> index = sharedIndex(sharedAddress());
  return index ? Part(sharedAddress(), bytes).of(environment_.shared.unwatched(*index)) : 0;
}

void Thread::storeShared(Word address, Word word) {
  if (const std::optional<std::uint32_t> index = sharedIndex(address))
    environment_.shared.store(access(), *index, word);
}

void Thread::storeSharedPart(unsigned bytes) {
  const std::optional<std::uint32_t> index = sharedIndex(sharedAddress());
  if (!index) return;
  Word& dword = environment_.shared.unwatched(*index);
  dword = Part(sharedAddress(), bytes).replaced(dword, source(1)[0]);
}

const il::Buffer& Thread::buffer() const {
  const il::Program& program = shader_.program;
  return *il::find(il::accessesUav(step_->instruction.opcode) ? program.uavs : program.srvs, step_->instruction.number);
}

GlobalMemory& Thread::bufferMemory() {
  return (il::accessesUav(step_->instruction.opcode) ? environment_.uavs : environment_.srvs)
      .at(step_->instruction.number);
}

Word Thread::bufferAddress() {
  const Value address = source(0);
  return buffer().stride != 0 ? address[0] * buffer().stride + address[1] : address[0];
}

/// All ones if it is outside a typed UAV.
std::uint32_t Thread::bufferIndex() {
  if (!buffer().isTyped()) return bufferAddress() / 4;
  const device::View& view = environment_.launch.uavs[step_->instruction.number];
  const Value position = source(0);
  const Word x = position[0], y = buffer().kind == il::Buffer::Kind::Typed2d ? position[1] : 0;
  return x < view.width() && y < view.height() ? y * view.pitch() + x : ~0U;
}

Value Thread::loadWords() {
  Value value{};
  for (unsigned lane = 0; lane < 4; ++lane) {
    // Code often fetches four dwords to use one, so only the first of four is reported on.
    const std::uint32_t index = bufferIndex() + lane;
    if (hasLane(resultLanes(), lane) && (lane == 0 || index < bufferMemory().size()))
      value[lane] = bufferMemory().load(access(), index, lane == 0 || resultLanes() != 0xF)[0];
  }
  return value;
}

}  // namespace brcc::check
