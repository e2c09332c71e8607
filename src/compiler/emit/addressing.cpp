#include "compiler/emit/addressing.h"

#include <algorithm>

#include "compiler/lower/arithmetic.h"

namespace brcc::emit {

using ir::Op;
using ir::Value;

namespace {

constexpr std::uint32_t outside = 0xFFFFFFFF;
constexpr std::uint32_t largestIndex = 0x7FFFFFFF;

Values first(const Values& values, std::size_t count) { return {values.begin(), values.begin() + count}; }

}  // namespace

Values Addressing::constant(Usage usage, const sema::Variable* parameter, unsigned words, unsigned leaf) {
  const Value slot = b_.i32(shader_.technique.slotOf(usage, parameter) + leaf);
  return b_.lanes(words,
                  [&](unsigned i) { return b_.access(Op::LoadConstant, shader_.layout.constantBuffer(), i, slot); });
}

unsigned Addressing::constantBufferOf(const sema::Variable& array) {
  const auto& arrays = shader_.layout.constantArrays;
  return std::ranges::find(arrays, &array, &abi::Field::parameter) - arrays.begin();
}

/// The last dimension does not wrap.
Values Addressing::decode(Value index, const Values& shape) {
  Values position;
  for (std::size_t i = 0; i + 1 < shape.size(); ++i) {
    position.push_back(b_.op(Op::URem, index, shape[i]));
    index = b_.op(Op::UDiv, index, shape[i]);
  }
  position.push_back(index);
  return position;
}

Value Addressing::encode(const Values& position, const Values& shape) {
  Value index = position.back();
  for (std::size_t i = position.size() - 1; i-- > 0;)
    index = b_.op(Op::IAdd, b_.op(Op::IMul, index, shape[i]), position[i]);
  return index;
}

Values Addressing::domainSize(unsigned rank) {
  const Values shape = constant(Usage::StreamShape, shader_.layout.leadingOutput, rank);
  const Values rest = b_.map(Op::ISub, shape, constant(Usage::DomainOffset, nullptr, rank));
  const Values size = constant(Usage::DomainSize, nullptr, rank);
  return b_.map(Op::Select, b_.map(Op::INe, size, {b_.i32(0)}), size, rest);
}

Value Addressing::locateThread() {
  const Value isInside = shader_.kernel().groupSize != 0 ? locateInGrid() : locatePixel();
  position_.resize(4, b_.i32(0));
  return isInside;
}

Value Addressing::locatePixel() {
  position_ = b_.lanes(2, [&](unsigned lane) { return b_.access(Op::Pixel, 0, lane); });
  if (!isTranslated()) return ir::noValue;

  const sema::Variable* leading = shader_.layout.leadingOutput;
  const Values buffer = constant(Usage::BufferShape, leading, 1);
  const Values shape = constant(Usage::StreamShape, leading, 4);
  if (leading->type.rank() == 1) {
    // Only a gather may be translated, and then the domain's rectangle is launched as it is.
    const Value isDirect = b_.op(Op::IEq, shape[0], buffer[0]);
    position_ = b_.map(Op::Select, {isDirect}, position_, {encode(position_, buffer), b_.i32(0)});
  } else if (leading->type.rank() != 2) {
    position_ = decode(encode(position_, buffer), shape);
  }
  if (!shader_.layout.hasDomainConstants) return ir::noValue;
  const Values relative = b_.map(Op::ISub, position_, constant(Usage::DomainOffset, nullptr, position_.size()));
  return b_.reduce(Op::And, b_.map(Op::ULt, relative, domainSize(position_.size())));
}

Value Addressing::locateInGrid() {
  const unsigned rank = isTranslated() ? std::max(2U, shader_.layout.leadingOutput->type.rank()) : 2;
  const Values size = domainSize(rank);
  // The outermost dimension in use does not wrap, so that a kernel's own test of `instance()` stops surplus threads.
  Values divisors = size;
  Value outer = size.back();
  for (std::size_t i = rank - 1; i-- > 0; outer = b_.op(Op::IMul, size[i], outer)) {
    divisors[i] = b_.op(Op::Select, b_.op(Op::IEq, outer, b_.i32(1)), b_.i32(largestIndex), size[i]);
  }

  const Value thread = b_.op(Op::Thread);
  const Values relative = decode(thread, divisors);
  position_ = b_.map(Op::IAdd, relative, constant(Usage::DomainOffset, nullptr, rank));
  return b_.op(Op::ULt, thread, outer);
}

/// position * inputSize / outputSize. The product needs 64 bits, so a float estimate is put right by the remainder.
Values Addressing::positionIn(const sema::Variable& stream) {
  if (shader_.technique.slotOf(Usage::SizeBeforeResizing, &stream) == shader_.technique.constants.size())
    return position_;
  const Values from = constant(Usage::SizeBeforeResizing, &stream, 4);
  const Values to = constant(Usage::StreamShape, shader_.layout.leadingOutput, 4);
  const std::vector<ir::Variable> result = b_.declare(position_);
  b_.beginIf(b_.reduce(Op::Or, b_.map(Op::INe, from, to)));
  const Values ratio = b_.map(Op::FDiv, b_.map(Op::SToF, from), b_.map(Op::SToF, to));
  const Values estimate = b_.map(Op::FToS, b_.map(Op::FMul, ratio, b_.map(Op::SToF, position_)));
  const Values product = b_.map(Op::IMul, position_, from);
  const Values rest = b_.map(Op::ISub, product, b_.map(Op::IMul, estimate, to));
  const Values lowered = b_.map(Op::IAdd, estimate, b_.map(Op::Mask, b_.map(Op::SLt, rest, {b_.i32(0)})));
  b_.setAll(result, b_.map(Op::ISub, lowered, b_.map(Op::Mask, b_.map(Op::SGe, rest, to))));
  b_.endIf();
  return b_.getAll(result);
}

Values Addressing::texelOf(const sema::Variable& parameter, const Values& position) {
  if (!isTranslated()) return b_.map(Op::SToF, first(position, 2));
  const Value index = encode(position, constant(Usage::StreamShape, &parameter, position.size()));
  return b_.map(Op::SToF, decode(index, constant(Usage::BufferShape, &parameter, 2)));
}

Values Addressing::readTexel(const sema::Variable& parameter, const Values& texel) {
  Values words;
  std::uint32_t resource = shader_.layout.resourceOf(parameter);
  for (const sema::Leaf& leaf : leavesOf(parameter.type)) {
    words.append(b_.lanes(leaf.type.wordCount(),
                          [&](unsigned i) { return b_.access(Op::Sample, resource, i, texel[0], texel[1]); }));
    ++resource;
  }
  return words;
}

Values Addressing::readElement(const sema::Variable& parameter, const Values& position) {
  return readTexel(parameter, texelOf(parameter, position));
}

Values Addressing::readStream(const sema::Variable& parameter) {
  if (isTranslated() && shader_.layout.hasDomainConstants) {
    // Beside a scatter, an input may have any shape.
    Values position = position_;
    while (b_.function().isConstant(position.back())) position.pop_back();
    const Values last = b_.map(Op::ISub, constant(Usage::StreamShape, &parameter, position.size()), {b_.i32(1)});
    return readElement(parameter, b_.map(Op::UMin, position, last));
  }
  if (shader_.kernel().groupSize != 0) return readElement(parameter, position_);
  return readTexel(parameter, b_.lanes(2, [&](unsigned lane) { return b_.access(Op::PixelCentre, 0, lane); }));
}

Values Addressing::load(const lower::StreamAccess& access) {
  const auto eachWord = [&](Op op, std::uint32_t resource, Value a, Value b) {
    return b_.lanes(access.words.size(), [&](unsigned i) { return b_.access(op, resource, access.words[i], a, b); });
  };
  if (access.parameter->storage == sema::Storage::Scatter)
    return eachWord(Op::LoadGlobal, 0, *globalIndex(access), ir::noValue);

  Values texel;
  if (isTranslated() && access.indices.size() != 2) {
    const Values shape = constant(Usage::StreamShape, access.parameter, access.indices.size());
    texel = texelOf(*access.parameter, clampIndices(b_, access.indices, shape));
  } else {
    // Sampling clamps.
    texel = b_.lanes(2, [&](unsigned i) {
      if (i == access.indices.size()) return b_.f32(0);
      const lower::Index index = access.indices[i];
      return index.type == sema::Scalar::Float ? index.value
                                               : b_.op(isSigned(index.type) ? Op::SToF : Op::UToF, index.value);
    });
  }
  return eachWord(Op::Sample, shader_.layout.resourceOf(*access.parameter) + access.leaf, texel[0], texel[1]);
}

std::optional<Value> Addressing::globalIndex(const lower::StreamAccess& access) {
  const std::vector<abi::Field>& scatters = shader_.pass().scatters;
  const auto field = std::ranges::find_if(
      scatters, [&](const abi::Field& f) { return f.parameter == access.parameter && f.leaf == access.leaf; });
  if (field == scatters.end()) return std::nullopt;

  const Values position = b_.lanes(access.indices.size(), [&](unsigned i) { return asInteger(b_, access.indices[i]); });
  Value index = position[0];
  if (position.size() == 2) {
    // The height is unknown here, so the row is only kept from overflowing.
    const Values pitch = constant(Usage::Pitch, access.parameter, 1);
    const Value row = b_.op(Op::UMin, position[1], b_.op(Op::UDiv, b_.i32(largestIndex), pitch[0]));
    const Value isInRow = b_.op(Op::ULt, position[0], pitch[0]);
    index = b_.op(Op::Select, isInRow, encode({position[0], row}, pitch), b_.i32(outside));
  } else if (position.size() > 2 && isTranslated()) {
    const Values shape = constant(Usage::StreamShape, access.parameter, position.size());
    const Value isInside = b_.reduce(Op::And, b_.map(Op::ULt, position, shape));
    index = b_.op(Op::Select, isInside, encode(position, shape), b_.i32(outside));
  }
  if (scatters.size() == 1) return index;
  const Value element = b_.op(Op::UMin, index, b_.i32(largestIndex / scatters.size()));
  return b_.op(Op::IAdd, b_.op(Op::IMul, element, b_.i32(scatters.size())), b_.i32(field - scatters.begin()));
}

void Addressing::store(const lower::StreamAccess& access, const Values& words) {
  const std::optional<Value> index = globalIndex(access);
  if (!index) return;
  if (guard_ != ir::noValue) b_.beginIf(guard_);
  b_.lanes(words.size(), [&](unsigned i) { return b_.access(Op::StoreGlobal, 0, access.words[i], *index, words[i]); });
  if (guard_ != ir::noValue) b_.endIf();
}

}  // namespace brcc::emit
