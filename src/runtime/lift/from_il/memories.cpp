#include "runtime/lift/from_il/memories.h"

#include "core/support/assert.h"

namespace brcc::lift {

using il::Opcode;
using ir::AtomicKind;
using ir::noValue;
using ir::Op;
using ir::Value;
using Kind = Parameter::Kind;

Memories::Memories(const il::Program& program, Shader& shader, ir::Builder& builder, Registers& registers)
    : program_(program), shader_(shader), b_(builder), registers_(registers) {
  for (const il::SharedArray& array : program.sharedArrays) {
    sharedStarts_[array.number] = shader.sharedWords * 4;
    shader.sharedWords += array.size / 4;
  }
  exchangeStart_ = shader.sharedWords * 4;
  if (std::ranges::any_of(program.instructions, il::exchangesWithNeighbors))
    shader.sharedWords += 4 * program.threadsPerGroup;
}

void Memories::access(const il::Instruction& instruction) {
  instruction_ = &instruction;
  const auto eachLane = [](auto word) { return Lanes{word(0), word(1), word(2), word(3)}; };
  const auto eachStored = [&](unsigned index, auto store) {
    const Lanes words = stored(index);
    for (unsigned lane = 0; lane < 4; ++lane)
      if (words[lane] != noValue) store(lane, words[lane]);
  };
  const auto loadShared = [&](unsigned word) { return b_.op(Op::LoadShared, sharedAddress(word)); };
  const auto storeShared = [&](unsigned word, Value value) { b_.op(Op::StoreShared, sharedAddress(word), value); };
  const auto loadSharedPart = [&](unsigned bytes, Op shift) {
    writeToAll(partOf(loadShared(0), sharedAddress(), bytes, shift));
  };
  const unsigned arenaBytes = 1U << instruction.variant;
  switch (static_cast<il::MemoryOpcode>(instruction.opcode)) {
    using enum il::MemoryOpcode;
    case Sample: return write(sample());
    case Load: return write(load());
    case ResInfo: return write(describeResource());
    case BufInfo: return writeToAll(sizeOfBuffer());
    case LdsReadVec: {
      const Value thread = source(0, 0), offset = source(0, 1);
      const Lanes words = eachLane([&](unsigned lane) { return b_.access(Op::LoadSlice, 0, lane, thread, offset); });
      return write(il::exchangesWithNeighbors(instruction) ? transposeWithNeighbors(words) : words);
    }
    case LdsWriteVec:
      return eachStored(0,
                        [&](unsigned lane, Value word) { b_.access(Op::StoreSlice, instruction.number, lane, word); });
    case LdsLoad: return writeToAll(loadShared(0));
    case LdsLoadByte: return loadSharedPart(1, Op::SShr);
    case LdsLoadUByte: return loadSharedPart(1, Op::UShr);
    case LdsLoadShort: return loadSharedPart(2, Op::SShr);
    case LdsLoadUShort: return loadSharedPart(2, Op::UShr);
    case LdsLoadVec: return write(eachLane(loadShared));
    case LdsStore: return storeShared(0, source(1, 0));
    case LdsStoreByte: return storePart(sharedTarget(), sharedAddress(), 1);
    case LdsStoreShort: return storePart(sharedTarget(), sharedAddress(), 2);
    case LdsStoreVec: return eachStored(2, storeShared);
    case SrvRawLoad:
    case SrvStructLoad:
    case UavRawLoad:
    case UavStructLoad:
    case UavLoad: return write(loadBuffer());
    case UavArenaLoad: return writeToAll(partOf(loadBuffer()[0], source(0, 0), arenaBytes, Op::UShr));
    case UavRawStore:
    case UavStructStore: return storeBuffer(stored(1));
    case UavStore: return storeBuffer(eachLane([&](unsigned lane) { return source(1, lane); }));
    case UavArenaStore:
      return arenaBytes == 4 ? storeBuffer({source(1, 0)}) : storePart(bufferTarget(), source(0, 0), arenaBytes);
    case Fence:
      if ((instruction.number & il::memoryFences) != 0 && !program_.uavs.empty()) b_.op(Op::Fence);
      if ((instruction.number & il::FenceThreads) != 0 && shader_.isCompute()) b_.op(Op::Barrier);
  }
}

void Memories::read(const il::Instruction& instruction) {
  instruction_ = &instruction;
  const ir::Operands position{source(0, 0), source(0, 1), source(0, 2), source(0, 3)};
  Lanes words{};
  for (unsigned lane = 0; lane < 4; ++lane) words[lane] = b_.read(instruction.number, lane, position);
  write(words);
}

void Memories::update(const il::Instruction& instruction) {
  instruction_ = &instruction;
  if (il::isWideAtomic(instruction.opcode)) return updateTwoWords();
  const Value old = ifValid([&](const Target& target) { return change(target); });
  if (il::info(instruction.opcode).hasDestination()) writeToAll(old);
}

void Memories::updateTwoWords() {
  const Opcode opcode = instruction_->opcode;
  const AtomicKind kind = opcode == Opcode::UavLongAdd || opcode == Opcode::LdsLongAdd ? AtomicKind::Add
                          : il::info(opcode).sources == 2                              ? AtomicKind::FAdd
                                                                                       : AtomicKind::CompareExchange;
  const Value zero = shader_.function.constant(ir::Type::I64, 0);
  const auto operand = [&](unsigned index) {
    if (index >= il::info(opcode).sources) return zero;
    const Value bits = registers_.readDouble(instruction_->sources[index]), low = b_.op(Op::LowWord, bits);
    return b_.op(Op::MakeLong, low, b_.op(Op::HighWord, bits));
  };
  const Value first = operand(1), second = operand(2);
  const Target target = il::accessesUav(opcode) ? bufferTarget(2) : sharedTarget(2);
  const ir::Variable old = shader_.function.addVariable(ir::Type::I64);
  b_.set(old, zero);
  b_.beginIf(b_.op(Op::And, target.isValid, b_.op(Op::IEq, b_.op(Op::And, target.index, b_.i32(1)), b_.i32(0))));
  b_.set(old, atomic(target, kind, first, second));
  b_.endIf();
  const Value result = b_.get(old), low = b_.op(Op::LowWord, result), high = b_.op(Op::HighWord, result);
  write({low, high, low, high});
}

void Memories::addFloat(const il::FloatAddition& addition) {
  const il::Instruction exchange = addition.exchange();
  instruction_ = &exchange;
  const Value addend = b_.op(Op::AsInt, registers_.read(addition.addend, il::Data::Float, 2));
  const Value old = ifValid([&](const Target& target) { return atomic(target, AtomicKind::FAdd, addend); });
  registers_.write({addition.scratch, il::maskOf(0x7)}, {old, old, b_.i32(~0U)});
  instruction_ = nullptr;
}

Value Memories::ifValid(const std::function<Value(const Target&)>& update) {
  const Target target = il::accessesUav(instruction_->opcode) ? bufferTarget() : sharedTarget();
  const ir::Variable old = shader_.function.addVariable(ir::Type::I32);
  b_.set(old, b_.i32(0));
  b_.beginIf(target.isValid);
  b_.set(old, update(target));
  b_.endIf();
  return b_.get(old);
}

Value Memories::source(unsigned index, unsigned lane) {
  return registers_.read(instruction_->sources[index], il::dataOf(instruction_->opcode, index), lane);
}

Lanes Memories::stored(unsigned index) {
  return registers_.finish(instruction_->destination,
                           {source(index, 0), source(index, 1), source(index, 2), source(index, 3)});
}

const il::Resource& Memories::resource() const { return *il::find(program_.resources, instruction_->number); }

Value Memories::extentOf(unsigned axis) { return registers_.parameter({Kind::InputSize, instruction_->number, axis}); }

Lanes Memories::texel(const std::array<Value, 2>& position) {
  Lanes words{};
  for (unsigned lane = 0; lane < 4; ++lane)
    words[lane] = b_.access(Op::Sample, instruction_->number, lane, position[0], position[1]);
  return words;
}

Lanes Memories::sample() {
  std::array position{b_.f32(0), b_.f32(0)};
  for (unsigned axis = 0; axis < (resource().is1d ? 1U : 2U); ++axis) {
    position[axis] = source(0, axis);
    if (il::hasNormalizedCoordinates(*instruction_, resource()))
      position[axis] = b_.op(Op::FMul, position[axis], b_.op(Op::SToF, extentOf(axis)));
  }
  return texel(position);
}

Lanes Memories::load() {
  std::array position{b_.f32(0), b_.f32(0)};
  Value isInside = b_.boolean(true);
  for (unsigned axis = 0; axis < (resource().is1d ? 1U : 2U); ++axis) {
    const Value index = source(0, axis);
    isInside = b_.op(Op::And, isInside, b_.op(Op::ULt, index, extentOf(axis)));
    position[axis] = b_.op(Op::SToF, index);
  }
  Lanes words = texel(position);
  for (Value& word : words) word = b_.op(Op::Select, isInside, word, b_.i32(0));
  return words;
}

Lanes Memories::describeResource() {
  const Value hasLevel = b_.op(Op::IEq, source(0, 0), b_.i32(0));
  Lanes sizes{b_.i32(0), b_.i32(0), b_.i32(0), b_.i32(1)};
  for (unsigned axis = 0; axis < (resource().is1d ? 1U : 2U); ++axis)
    sizes[axis] = b_.op(Op::Select, hasLevel, extentOf(axis), b_.i32(0));
  for (Value& size : sizes) size = instruction_->variant != 0 ? size : b_.op(Op::UToF, size);
  return sizes;
}

Value Memories::sizeOfBuffer() {
  if (buffer() == nullptr) return extentOf(0);
  if (buffer()->isTyped()) return ofBuffer(Kind::BufferWidth);
  const Value words = ofBuffer(Kind::BufferWords);
  return buffer()->stride != 0 ? b_.op(Op::UDiv, words, b_.i32(buffer()->stride / 4))
                               : b_.op(Op::Shl, words, b_.i32(2));
}

/// Through four words of shared memory for each thread. Lockstep orders the loads after the stores.
Lanes Memories::transposeWithNeighbors(const Lanes& words) {
  const auto addressOf = [&](Value thread, Value lane) {
    const Value word = b_.op(Op::IAdd, b_.op(Op::Shl, thread, b_.i32(2)), lane);
    return b_.op(Op::IAdd, b_.op(Op::Shl, word, b_.i32(2)), b_.i32(exchangeStart_));
  };
  const Value thread = b_.op(Op::ThreadInGroup);
  for (unsigned lane = 0; lane < 4; ++lane) b_.op(Op::StoreShared, addressOf(thread, b_.i32(lane)), words[lane]);
  const Value first = b_.op(Op::And, thread, b_.i32(~3U)), place = b_.op(Op::And, thread, b_.i32(3));
  Lanes transposed{};
  for (unsigned lane = 0; lane < 4; ++lane)
    transposed[lane] = b_.op(Op::LoadShared, addressOf(b_.op(Op::IAdd, first, b_.i32(lane)), place));
  return transposed;
}

Value Memories::byteAddress(std::uint32_t stride) {
  const Value first = source(0, 0);
  if (stride == 0) return first;
  const bool hasOwnOffset = instruction_->opcode == Opcode::LdsLoadVec || instruction_->opcode == Opcode::LdsStoreVec;
  const Value offset = hasOwnOffset ? source(1, 0) : source(0, 1);
  return b_.op(Op::IAdd, b_.op(Op::IMul, first, b_.i32(stride)), offset);
}

/// All shared arrays lie in one memory; an address outside its array goes outside that.
Value Memories::sharedAddress(unsigned word) {
  const il::SharedArray& array = *il::find(program_.sharedArrays, instruction_->number);
  const Value address = b_.op(Op::IAdd, byteAddress(array.stride), b_.i32(4 * word));
  if (array.size == 4 * shader_.sharedWords) return address;
  const Value isInside = b_.op(Op::ULt, address, b_.i32(array.size));
  return b_.op(Op::Select, isInside, b_.op(Op::IAdd, address, b_.i32(sharedStarts_.at(array.number))), b_.i32(~0U));
}

Memories::Target Memories::sharedTarget(unsigned words) {
  const Value index = b_.op(Op::UShr, sharedAddress(), b_.i32(2));
  return {Op::AtomicShared, 0, index, b_.op(Op::ULt, index, b_.i32(shader_.sharedWords / words * words))};
}

/// Null for a resource.
const il::Buffer* Memories::buffer() const {
  return il::find(il::uavOf(*instruction_) ? program_.uavs : program_.srvs, instruction_->number);
}

std::size_t Memories::numberOfBuffer() {
  return shader_.placeOf({instruction_->number, !il::uavOf(*instruction_), buffer()->isTyped()});
}

Value Memories::ofBuffer(Kind kind) {
  const std::size_t number = numberOfBuffer();
  return registers_.parameter(shader_.buffers[number].parameter(kind));
}

/// The first two operands of `Op::LoadBuffer`.
std::pair<Value, Value> Memories::bufferAddress() {
  if (!buffer()->isTyped()) return {byteAddress(buffer()->stride), b_.boolean(true)};
  const Value x = source(0, 0);
  const Value hasColumn = b_.op(Op::ULt, x, ofBuffer(Kind::BufferWidth));
  if (buffer()->kind == il::Buffer::Kind::Typed1d) return {x, hasColumn};
  const Value y = source(0, 1);
  return {b_.op(Op::IAdd, b_.op(Op::IMul, y, ofBuffer(Kind::BufferPitch)), x),
          b_.op(Op::And, hasColumn, b_.op(Op::ULt, y, ofBuffer(Kind::BufferHeight)))};
}

Memories::Target Memories::bufferTarget(unsigned words) {
  const std::size_t number = numberOfBuffer();
  shader_.buffers[number].hasAtomics = true;
  const auto [address, isValid] = bufferAddress();
  const auto fits = [&](Value first, Kind size) {
    return b_.op(Op::ULt, b_.op(Op::Or, first, b_.i32(words - 1)), ofBuffer(size));
  };
  if (buffer()->isTyped())
    return {Op::AtomicBuffer, number, address,
            words == 1 ? isValid : b_.op(Op::And, isValid, fits(source(0, 0), Kind::BufferWidth))};
  const Value index = b_.op(Op::UShr, address, b_.i32(2));
  return {Op::AtomicBuffer, number, index, fits(index, Kind::BufferWords)};
}

Lanes Memories::loadBuffer() {
  const auto [address, isValid] = bufferAddress();
  Lanes words{};
  for (unsigned lane = 0; lane < 4; ++lane)
    words[lane] = b_.access(Op::LoadBuffer, numberOfBuffer(), lane, address, isValid);
  return words;
}

void Memories::storeBuffer(const Lanes& words) {
  const auto [address, isValid] = bufferAddress();
  for (unsigned lane = 0; lane < 4; ++lane)
    if (words[lane] != noValue) b_.access(Op::StoreBuffer, numberOfBuffer(), lane, address, isValid, words[lane]);
}

Value Memories::bitOffset(Value address, unsigned bytes) {
  return b_.op(Op::Shl, b_.op(Op::And, address, b_.i32(4 - bytes)), b_.i32(3));
}

Value Memories::partOf(Value word, Value address, unsigned bytes, Op shiftRight) {
  const Value spareBits = b_.i32(32 - 8 * bytes);
  const Value raised = b_.op(Op::Shl, word, b_.op(Op::ISub, spareBits, bitOffset(address, bytes)));
  return b_.op(shiftRight, raised, spareBits);
}

/// Engines store whole words, and other threads may own the rest of this one.
void Memories::storePart(const Target& target, Value address, unsigned bytes) {
  const Value offset = bitOffset(address, bytes);
  const Value mask = b_.op(Op::Shl, b_.i32((1U << 8 * bytes) - 1), offset);
  const Value bits = b_.op(Op::And, b_.op(Op::Shl, source(1, 0), offset), mask);
  b_.beginIf(target.isValid);
  exchangeUntilDone(target, [&](Value old) { return b_.op(Op::Or, b_.op(Op::And, old, b_.op(Op::Not, mask)), bits); });
  b_.endIf();
}

Value Memories::change(const Target& target) {
  const Value b = source(1, 0);
  const Value c = il::info(instruction_->opcode).sources > 2 ? source(2, 0) : noValue;
  switch (static_cast<il::AtomicOpcode>(instruction_->opcode)) {
    using enum il::AtomicOpcode;
    case UavCmp:
    case UavReadCmp: return atomic(target, AtomicKind::CompareExchange, b, c);
    case LdsCmp:
    case LdsReadCmp: return atomic(target, AtomicKind::CompareExchange, c, b);
    case LdsMaskOr:
      return exchangeUntilDone(target,
                               [&](Value old) { return b_.op(Op::Or, b_.op(Op::And, old, b_.op(Op::Not, b)), c); });
    case UavAtomic:
    case UavReadAtomic:
    case LdsAtomic:
    case LdsReadAtomic: break;
    case UavLongAdd:
    case UavDoubleAdd:
    case UavLongCmp:
    case LdsLongAdd:
    case LdsDoubleAdd:
    case LdsLongCmp: BRCC_UNREACHABLE("an atomic of one word");
  }
  const auto incremented = [&](Value old) {
    return b_.op(Op::Select, b_.op(Op::UGe, old, b), b_.i32(0), b_.op(Op::IAdd, old, b_.i32(1)));
  };
  // 0 wraps round to the largest number.
  const auto decremented = [&](Value old) { return b_.op(Op::UMin, b_.op(Op::ISub, old, b_.i32(1)), b); };
  switch (static_cast<il::Atomic>(instruction_->variant)) {
    using enum il::Atomic;
    case Add: return atomic(target, AtomicKind::Add, b);
    case Sub: return atomic(target, AtomicKind::Add, b_.op(Op::ISub, b_.i32(0), b));
    case Min: return atomic(target, AtomicKind::SMin, b);
    case Max: return atomic(target, AtomicKind::SMax, b);
    case UMin: return atomic(target, AtomicKind::UMin, b);
    case UMax: return atomic(target, AtomicKind::UMax, b);
    case And: return atomic(target, AtomicKind::And, b);
    case Or: return atomic(target, AtomicKind::Or, b);
    case Xor: return atomic(target, AtomicKind::Xor, b);
    case Exchange: return atomic(target, AtomicKind::Exchange, b);
    case ReverseSub: return exchangeUntilDone(target, [&](Value old) { return b_.op(Op::ISub, b, old); });
    case Increment: return exchangeUntilDone(target, incremented);
    case Decrement: return exchangeUntilDone(target, decremented);
  }
  BRCC_UNREACHABLE("an atomic operation");
}

Value Memories::atomic(const Target& target, AtomicKind kind, Value operand, Value expected) {
  return b_.access(target.op, target.buffer, static_cast<unsigned>(kind), target.index, operand,
                   expected != noValue ? expected : b_.i32(0));
}

/// For what OpenCL has no atomic. Gives the old word.
Value Memories::exchangeUntilDone(const Target& target, const std::function<Value(Value)>& updated) {
  const ir::Variable guess = shader_.function.addVariable(ir::Type::I32);
  b_.set(guess, b_.i32(0));
  const ir::Builder::Label loop = b_.beginLoop();
  const Value expected = b_.get(guess);
  const Value found = atomic(target, AtomicKind::CompareExchange, updated(expected), expected);
  b_.set(guess, found);
  b_.beginIf(b_.op(Op::IEq, found, expected));
  b_.leave(loop);
  b_.endIf();
  b_.endLoop();
  return b_.get(guess);
}

}  // namespace brcc::lift
