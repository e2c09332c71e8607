#include "compiler/emit/invocation.h"

#include <algorithm>

#include "compiler/emit/log.h"
#include "compiler/emit/tables.h"
#include "core/support/assert.h"

namespace brcc::emit {

using ir::Op;
using ir::Value;
using signature::Field;

namespace {

constexpr std::array<unsigned, 4> allWords{0, 1, 2, 3};

/// Where part `part` of an element is, if each has `parts`. The limit keeps an index that is outside from wrapping back
/// in.
Value interleaved(lower::VectorBuilder& b, Value index, std::uint32_t parts, std::uint32_t part) {
  const Value element = b.op(Op::UMin, index, b.i32(largestIndex / parts));
  const Value first = b.op(Op::IMul, element, b.i32(parts));
  return b.op(Op::IAdd, first, b.i32(part));
}

}  // namespace

Invocation::Invocation(const Shader& shader, ir::Function& function, lower::MathLibrary& library,
                       Diagnostics& diagnostics)
    : shader_(shader),
      library_(library),
      diagnostics_(diagnostics),
      b_(function, shader.technique.isGeneral()),
      arguments_(shader.signature.parameters.size()) {
  if (shader.technique.isGeneral()) {
    addressing_ = std::make_unique<GeneralAddressing>(slots_, b_);
  } else if (shader.kernel.needsUavs()) {
    addressing_ = std::make_unique<EvergreenAddressing>(shader, slots_, b_);
  } else if (shader.technique.form == signature::Form::Translated) {
    addressing_ = std::make_unique<TranslatedAddressing>(shader, slots_, b_);
  } else {
    addressing_ = std::make_unique<PlainAddressing>(slots_, b_);
  }
  b_.setOrigin(shader.kernel.range.begin);
}

void Invocation::start(Values position) {
  position_ = std::move(position);
  position_.resize(4, b_.i32(0));
  for (const ParameterId constant : parametersOf(Role::Constant)) {
    arguments_[constant].clear();
    unsigned index = 0;
    for (const signature::Leaf& leaf : shader_.parameter(constant).element.leaves)
      arguments_[constant].append(slots_.constant(Usage::Value, constant, leaf.type.words(), index++));
  }
}

std::vector<ParameterId> Invocation::parametersOf(Role role) const {
  std::vector<ParameterId> found;
  for (ParameterId id = 0; id < arguments_.size(); ++id) {
    if (shader_.parameter(id).role == role) found.push_back(id);
  }
  return found;
}

void Invocation::runKernel() { lowerKernel(shader_.kernel, arguments_, b_, *this, library_, diagnostics_); }

Values Invocation::mapElement(const Values& element) {
  if (shader_.kernel.elementMap == nullptr) return element;
  const ParameterId result = shader_.signature.leadingOutput;
  arguments_[parametersOf(Role::Input).at(0)] = arguments_[result] = element;
  lowerKernel(*shader_.kernel.elementMap, arguments_, b_, *this, library_, diagnostics_);
  return arguments_[result];
}

ParameterId Invocation::idOf(const sema::Variable& parameter) const {
  const std::vector<sema::Variable*>& parameters = shader_.kernel.parameters;
  const auto found = std::ranges::find(parameters, &parameter);
  BRCC_ASSERT(found != parameters.end() && "a stream is a parameter of the kernel");
  return found - parameters.begin();
}

std::optional<unsigned> Invocation::constantBufferOf(const sema::Variable& array) {
  const std::vector<Field>& arrays = shader_.signature.constantArrays;
  const auto found = std::ranges::find(arrays, idOf(array), &Field::parameter);
  return found != arrays.end() ? std::optional<unsigned>(found - arrays.begin()) : std::nullopt;
}

/// position * inputSize / outputSize. The product needs 64 bits, so a float estimate is put right by its remainder:
/// once in floats, which brings it within 1, and then exactly.
Values Invocation::positionIn(const sema::Variable& stream) {
  const ParameterId input = idOf(stream);
  if (!shader_.technique.slotOf(Usage::SizeBeforeResizing, input)) return position_;
  const Values inputSize = slots_.constant(Usage::SizeBeforeResizing, input, 4);
  const Values outputSize = slots_.constant(Usage::StreamShape, shader_.signature.leadingOutput, 4);
  const std::vector<ir::Variable> result = b_.declare(position_);
  // The runtime compiles a size of 0 into a general shader, for an input that is not resized.
  const Value isResized = shader_.technique.isGeneral() ? b_.op(Op::INe, inputSize[0], b_.i32(0))
                                                        : b_.reduce(Op::Or, b_.map(Op::INe, inputSize, outputSize));
  b_.beginIf(isResized);

  const Values divisor = b_.map(Op::SToF, outputSize);
  const Values ratio = b_.map(Op::FDiv, b_.map(Op::SToF, inputSize), divisor);
  const Values scaled = b_.map(Op::FMul, ratio, b_.map(Op::SToF, position_));
  const Values rough = b_.map(Op::FToS, scaled);

  const Values product = b_.map(Op::IMul, position_, inputSize),
               productHigh = b_.map(Op::UMulHigh, position_, inputSize);
  const Values taken = b_.map(Op::IMul, rough, outputSize), takenHigh = b_.map(Op::UMulHigh, rough, outputSize);
  // The low word counts as signed, so that a small remainder needs no high one.
  const Values low = b_.map(Op::ISub, product, taken), borrow = b_.map(Op::Mask, b_.map(Op::ULt, product, taken));
  const Values carry = b_.map(Op::IAdd, borrow, b_.map(Op::UShr, low, {b_.i32(31)}));
  const Values high = b_.map(Op::SToF, b_.map(Op::IAdd, b_.map(Op::ISub, productHigh, takenHigh), carry));
  const Values left = b_.map(Op::FMad, high, {b_.f32(0x1p32F)}, b_.map(Op::SToF, low));
  const Values estimate = b_.map(Op::IAdd, rough, b_.map(Op::FToS, b_.map(Op::Floor, b_.map(Op::FDiv, left, divisor))));

  const Values remainder = b_.map(Op::ISub, product, b_.map(Op::IMul, estimate, outputSize));
  // A mask is -1 or 0.
  const Values isTooHigh = b_.map(Op::Mask, b_.map(Op::SLt, remainder, {b_.i32(0)}));
  const Values lowered = b_.map(Op::IAdd, estimate, isTooHigh);
  const Values isTooLow = b_.map(Op::Mask, b_.map(Op::SGe, remainder, outputSize));
  b_.setAll(result, b_.map(Op::ISub, lowered, isTooLow));
  b_.endIf();
  return b_.getAll(result);
}

Values Invocation::extentOf(const sema::Variable& parameter) {
  const ParameterId id = idOf(parameter);
  Values shape = slots_.constant(Usage::StreamShape, id, 4);
  if (parameter.storage != sema::Storage::Stream) return shape;
  const Values own = slots_.constant(Usage::SizeBeforeResizing, id, 4);
  return b_.map(Op::Select, {b_.op(Op::INe, own[0], b_.i32(0))}, own, shape);
}

Values Invocation::load(const lower::StreamAccess& access) {
  const ParameterId array = idOf(*access.parameter);
  if (const signature::Uav* uav = uavOf(access)) {
    uses_[{array, access.leaf}].hasOtherUse = true;
    const Value index = indexOf(access);
    return b_.lanes(access.words.size(), [&](unsigned i) {
      const UavWord word = wordIn(*uav, index, access.words[i]);
      return b_.access(Op::LoadBuffer, word.uav, word.lane, word.index, b_.boolean(true));
    });
  }
  if (shader_.parameter(array).role == Role::Scatter) {
    const std::optional<Value> index = globalIndex(access);
    BRCC_ASSERT(index.has_value() && "a kernel that reads a scatter has them all in one pass");
    return b_.lanes(access.words.size(),
                    [&](unsigned i) { return b_.access(Op::LoadGlobal, 0, access.words[i], *index); });
  }
  const Values texel = addressing_->texelOfGather(array, access.indices);
  const std::uint32_t resource = slots_.resourceOf(array) + access.leaf;
  return b_.lanes(access.words.size(), [&](unsigned i) { return slots_.readWord(resource, access.words[i], texel); });
}

Value Invocation::indexOf(const lower::StreamAccess& access) {
  Values position;
  for (const lower::Index index : access.indices) position.push_back(asScatterIndex(b_, index));
  return addressing_->indexInScatter(idOf(*access.parameter), position);
}

const signature::Uav* Invocation::uavOf(const lower::StreamAccess& access) const {
  const ParameterId scatter = idOf(*access.parameter);
  const std::vector<signature::Uav>& uavs = shader_.pass().uavs;
  const auto found = std::ranges::find_if(
      uavs, [&](const signature::Uav& uav) { return uav.field.parameter == scatter && uav.field.leaf == access.leaf; });
  return found != uavs.end() ? &*found : nullptr;
}

Invocation::UavWord Invocation::wordIn(const signature::Uav& uav, Value index, unsigned word) {
  const auto number = static_cast<std::uint32_t>(&uav - shader_.pass().uavs.data());
  if (uav.parts == 1) return {number, index, word};
  const unsigned partWords = shader_.signature[uav.field].element.leaves[uav.field.leaf].type.words() / uav.parts;
  return {number, interleaved(b_, index, uav.parts, word / partWords), word % partWords};
}

/// The words of one store follow each other, and lane 0 comes last.
void Invocation::storeWords(const signature::Uav& uav, Value index, std::span<const unsigned> words,
                            const Values& values) {
  std::vector<std::pair<UavWord, Value>> stores;
  for (unsigned word = 4; word-- != 0;) {
    const auto found = std::ranges::find(words, word);
    if (found != words.end()) stores.emplace_back(wordIn(uav, index, word), values[found - words.begin()]);
  }
  for (const auto& [word, value] : stores)
    b_.access(Op::StoreBuffer, word.uav, word.lane, word.index, b_.boolean(true), value);
}

void Invocation::storeOwn(const signature::Uav& uav, const Values& words) {
  storeWords(uav, addressing_->indexInScatter(uav.field.parameter, position_), std::span(allWords).first(words.size()),
             words);
}

Values Invocation::loadFromUav(std::uint32_t uav, Value index, unsigned words) {
  return b_.lanes(words, [&](unsigned word) { return b_.access(Op::LoadBuffer, uav, word, index, b_.boolean(true)); });
}

Values Invocation::loadElement(ParameterId stream, Value index) {
  Values words;
  const std::vector<signature::Uav>& uavs = shader_.pass().uavs;
  for (std::uint32_t uav = 0; uav < uavs.size(); ++uav) {
    const Field& field = uavs[uav].field;
    if (field.parameter == stream)
      words.append(loadFromUav(uav, index, shader_.parameter(stream).element.leaves[field.leaf].type.words()));
  }
  return words;
}

void Invocation::storeElement(ParameterId stream, Value index, const Values& words) {
  const Value* next = words.begin();
  for (const signature::Uav& uav : shader_.pass().uavs) {
    if (uav.field.parameter != stream) continue;
    const unsigned count = shader_.parameter(stream).element.leaves[uav.field.leaf].type.words();
    storeWords(uav, index, std::span(allWords).first(count), Values(next, next + count));
    next += count;
  }
}

std::optional<Value> Invocation::globalIndex(const lower::StreamAccess& access) {
  const ParameterId scatter = idOf(*access.parameter);
  const std::vector<Field>& scatters = shader_.pass().scatters;
  const auto field =
      std::ranges::find_if(scatters, [&](const Field& f) { return f.parameter == scatter && f.leaf == access.leaf; });
  if (field == scatters.end()) return std::nullopt;

  const Value index = indexOf(access);
  return scatters.size() == 1 ? index : interleaved(b_, index, scatters.size(), field - scatters.begin());
}

Invocation::FieldUse& Invocation::noteWrite(const lower::StreamAccess& access) {
  const ParameterId scatter = idOf(*access.parameter);
  FieldUse& use = uses_[{scatter, access.leaf}];
  use.isPartlyStored |= access.words.size() != shader_.parameter(scatter).element.leaves[access.leaf].type.words();
  return use;
}

Value Invocation::atomic(const lower::StreamAccess& access, const lower::Atomic& atomic) {
  FieldUse& use = noteWrite(access);
  use.hasWideAtomics |= access.words.size() > 1;
  use.hasOtherUse |= atomic.isSeen || use.hasWideAtomics;
  use.droppedAtomics.insert(atomic.kind);
  const signature::Uav* uav = uavOf(access);
  BRCC_ASSERT(uav != nullptr && "a kernel with atomics has all its scatters in UAVs");
  const UavWord word = wordIn(*uav, indexOf(access), access.words[0]);
  if (!uav->accumulation)
    return b_.access(Op::AtomicBuffer, word.uav, static_cast<unsigned>(atomic.kind), word.index, atomic.operand,
                     atomic.expected);
  Tables(shader_, slots_, b_).accumulate(word.uav, word.index, atomic.operand);
  return b_.i32(0);
}

void Invocation::print(std::uint32_t message, const Values& words) {
  Log(shader_, slots_, b_, position_).append(message, words);
}

void Invocation::failAssertion(std::uint32_t message) { Log(shader_, slots_, b_, position_).noteFailure(message); }

void Invocation::store(const lower::StreamAccess& access, const Values& words) {
  noteWrite(access).hasOtherUse = true;
  const signature::Uav* uav = uavOf(access);
  const std::optional<Value> index = uav != nullptr ? indexOf(access) : globalIndex(access);
  if (!index) return;
  if (guard_ != ir::noValue) b_.beginIf(guard_);
  if (uav != nullptr) {
    storeWords(*uav, *index, access.words, words);
  } else {
    b_.lanes(words.size(),
             [&](unsigned i) { return b_.access(Op::StoreGlobal, 0, access.words[i], *index, words[i]); });
  }
  if (guard_ != ir::noValue) b_.endIf();
}

}  // namespace brcc::emit
