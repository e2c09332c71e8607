#include "compiler/emit/addressing.h"

#include <algorithm>

namespace brcc::emit {

using ir::Op;
using ir::Value;

Value encode(lower::VectorBuilder& b, const Values& position, const Values& shape) {
  Value index = position.back();
  for (std::size_t i = position.size() - 1; i-- > 0;) {
    const Value rowStart = b.op(Op::IMul, index, shape[i]);
    index = b.op(Op::IAdd, rowStart, position[i]);
  }
  return index;
}

Values decode(lower::VectorBuilder& b, Value index, const Values& shape) {
  Values position;
  for (std::size_t i = 0; i + 1 < shape.size(); ++i) {
    position.push_back(b.op(Op::URem, index, shape[i]));
    index = b.op(Op::UDiv, index, shape[i]);
  }
  position.push_back(index);
  return position;
}

Values PlainAddressing::texelOf(ParameterId /*stream*/, const Values& position) {
  return b_.map(Op::SToF, {position[0], position[1]});
}

/// Sampling clamps.
Values PlainAddressing::texelOfGather(ParameterId /*gather*/, std::span<const lower::Index> indices) {
  return b_.lanes(2, [&](unsigned i) {
    if (i == indices.size()) return b_.f32(0);
    const auto [value, type] = indices[i];
    return type == sema::Scalar::Float ? value : b_.op(isSigned(type) ? Op::SToF : Op::UToF, value);
  });
}

Value PlainAddressing::indexInScatter(ParameterId scatter, const Values& position) {
  if (position.size() != 2) return position[0];
  const Values pitch = slots_.constant(Usage::Pitch, scatter, 1);
  // The height is unknown here, so the row is only kept from overflowing.
  const Value lastRow = b_.op(Op::UDiv, b_.i32(largestIndex), pitch[0]);
  const Value row = b_.op(Op::UMin, position[1], lastRow);
  const Value isInRow = b_.op(Op::ULt, position[0], pitch[0]);
  const Value index = encode(b_, {position[0], row}, pitch);
  return b_.op(Op::Select, isInRow, index, b_.i32(outsideIndex));
}

Values TranslatedAddressing::positionOfPixel(const Values& pixel) {
  const ParameterId leading = shader_.signature.leadingOutput;
  const Values width = slots_.constant(Usage::BufferShape, leading, 1);
  const Values shape = slots_.constant(Usage::StreamShape, leading, 4);
  // Only a scatter declares its rank.
  const std::uint32_t rank = shader_.parameter(leading).rank();
  if (rank == 2) return pixel;
  if (rank != 1) return decode(b_, encode(b_, pixel, width), shape);

  // Perhaps only a gather is translated, and then the domain's rectangle is launched as it is.
  const Value isPlain = b_.op(Op::IEq, shape[0], width[0]);
  const Value index = encode(b_, pixel, width);
  return b_.map(Op::Select, {isPlain}, pixel, {index, b_.i32(0)});
}

Value TranslatedAddressing::indexOf(ParameterId stream, const Values& position) {
  return encode(b_, position, slots_.constant(Usage::StreamShape, stream, position.size()));
}

Values TranslatedAddressing::texelOf(ParameterId stream, const Values& position) {
  const Value index = indexOf(stream, position);
  const Values texel = decode(b_, index, slots_.constant(Usage::BufferShape, stream, 2));
  return b_.map(Op::SToF, texel);
}

Values TranslatedAddressing::texelNear(ParameterId input, const Values& position) {
  Values varying = position;
  while (b_.function().isConstant(varying.back())) varying.pop_back();
  const Values shape = slots_.constant(Usage::StreamShape, input, varying.size());
  const Values last = b_.map(Op::ISub, shape, {b_.i32(1)});
  return texelOf(input, b_.map(Op::UMin, varying, last));
}

Values TranslatedAddressing::texelOfGather(ParameterId gather, std::span<const lower::Index> indices) {
  if (indices.size() == 2) return plain_.texelOfGather(gather, indices);
  const Values shape = slots_.constant(Usage::StreamShape, gather, indices.size());
  return texelOf(gather, clampIndices(b_, indices, shape));
}

Value TranslatedAddressing::indexInScatter(ParameterId scatter, const Values& position) {
  if (position.size() <= 2) return plain_.indexInScatter(scatter, position);
  const Values shape = slots_.constant(Usage::StreamShape, scatter, position.size());
  const Value isInside = b_.reduce(Op::And, b_.map(Op::ULt, position, shape));
  const Value index = encode(b_, position, shape);
  return b_.op(Op::Select, isInside, index, b_.i32(outsideIndex));
}

Value EvergreenAddressing::indexOf(ParameterId stream, const Values& position) {
  const Values strides = slots_.constant(Usage::Strides, stream, position.size());
  Value rowStart = b_.i32(0);
  for (std::size_t i = 1; i < position.size(); ++i)
    rowStart = b_.op(Op::IAdd, rowStart, b_.op(Op::IMul, position[i], strides[i]));
  return b_.op(Op::IAdd, rowStart, position[0]);
}

Value EvergreenAddressing::indexInScatter(ParameterId scatter, const Values& position) {
  if (position.size() == 1 || shader_.parameter(scatter).role != Role::Scatter) return indexOf(scatter, position);
  Values limits = slots_.constant(Usage::StreamShape, scatter, position.size());
  // As in the other techniques, an index of rank 2 runs on through the planes of a stream of higher rank.
  if (position.size() == 2) {
    const Values shape = slots_.constant(Usage::StreamShape, scatter, 4);
    limits[1] = b_.reduce(Op::IMul, {shape[1], shape[2], shape[3]});
  }
  const Value isInside = b_.reduce(Op::And, b_.map(Op::ULt, position, limits));
  const Value index = indexOf(scatter, position);
  return b_.op(Op::Select, isInside, index, b_.i32(outsideIndex));
}

/// Reading clamps.
Values GeneralAddressing::texelOfGather(ParameterId /*gather*/, std::span<const lower::Index> indices) {
  return b_.lanes(indices.size(), [&](unsigned i) {
    const auto [value, type] = indices[i];
    if (type == sema::Scalar::Float) return b_.op(Op::FToS, value);
    return isSigned(type) ? value : b_.op(Op::UMin, value, b_.i32(largestIndex));
  });
}

/// The runtime compiles a first stride of 1 into the shader. For rank 1, the UAV's own bounds are then the only test.
Value GeneralAddressing::indexInScatter(ParameterId scatter, const Values& position) {
  const Values strides = slots_.constant(Usage::Strides, scatter, position.size());
  const Values shape = slots_.constant(Usage::StreamShape, scatter, position.size());
  Value isInside = b_.reduce(Op::And, b_.map(Op::ULt, position, shape));
  if (position.size() == 1) isInside = b_.op(Op::Or, b_.op(Op::IEq, strides[0], b_.i32(1)), isInside);
  Values offsets = b_.map(Op::IMul, position, strides);
  std::ranges::reverse(offsets);
  const Value index = b_.reduce(Op::IAdd, offsets);
  return b_.op(Op::Select, isInside, index, b_.i32(outsideIndex));
}

}  // namespace brcc::emit
