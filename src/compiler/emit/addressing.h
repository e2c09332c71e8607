// Positions in streams, and the texels and `g[]` indices that they stand for: in each form of shader.
#pragma once

#include <memory>

#include "compiler/emit/slots.h"
#include "compiler/lower/lower.h"

namespace brcc::emit {

/// An index of `g[]` at which engines drop a store.
inline constexpr std::uint32_t outsideIndex = 0xFFFFFFFF;
inline constexpr std::uint32_t largestIndex = 0x7FFFFFFF;

class Addressing {
public:
  virtual ~Addressing() = default;

  /// The most dimensions that a stream can have.
  virtual unsigned highestRank() const = 0;
  /// The position in the leading output that a pixel stands for.
  virtual Values positionOfPixel(const Values& pixel) = 0;
  /// For a position that is inside the stream.
  virtual Values texelOf(ParameterId stream, const Values& position) = 0;
  /// For the thread's position, in an input that may be smaller than the domain.
  virtual Values texelNear(ParameterId input, const Values& position) = 0;
  /// For indices of any value.
  virtual Values texelOfGather(ParameterId gather, std::span<const lower::Index> indices) = 0;
  /// For a position of any value; one outside the stream gives an index outside `g[]`.
  virtual ir::Value indexInScatter(ParameterId scatter, const Values& position) = 0;
};

/// A stream is its resource: element (x, y) is texel (x, y).
class PlainAddressing : public Addressing {
public:
  PlainAddressing(Slots& slots, lower::VectorBuilder& builder) : slots_(slots), b_(builder) {}

  unsigned highestRank() const override { return 2; }
  Values positionOfPixel(const Values& pixel) override { return pixel; }
  Values texelOf(ParameterId stream, const Values& position) override;
  Values texelNear(ParameterId input, const Values& position) override { return texelOf(input, position); }
  Values texelOfGather(ParameterId gather, std::span<const lower::Index> indices) override;
  ir::Value indexInScatter(ParameterId scatter, const Values& position) override;

private:
  Slots& slots_;
  lower::VectorBuilder& b_;
};

/// Element i = ((w * Z + z) * Y + y) * X + x is at texel (i mod W, i div W). Streams of rank 2 stay plain.
class TranslatedAddressing : public Addressing {
public:
  TranslatedAddressing(const Shader& shader, Slots& slots, lower::VectorBuilder& builder)
      : shader_(shader), slots_(slots), b_(builder), plain_(slots, builder) {}

  unsigned highestRank() const override { return 4; }
  Values positionOfPixel(const Values& pixel) override;
  Values texelOf(ParameterId stream, const Values& position) override;
  Values texelNear(ParameterId input, const Values& position) override;
  Values texelOfGather(ParameterId gather, std::span<const lower::Index> indices) override;
  ir::Value indexInScatter(ParameterId scatter, const Values& position) override;

protected:
  /// For a position that is inside the stream.
  virtual ir::Value indexOf(ParameterId stream, const Values& position);

  const Shader& shader_;
  Slots& slots_;
  lower::VectorBuilder& b_;
  PlainAddressing plain_;
};

/// Translated, with scatters in UAVs.
class EvergreenAddressing final : public TranslatedAddressing {
public:
  using TranslatedAddressing::TranslatedAddressing;

  ir::Value indexInScatter(ParameterId scatter, const Values& position) override;

private:
  ir::Value indexOf(ParameterId stream, const Values& position) override;
};

/// A stream that is read is a view, whose texels are its positions. A scatter is a UAV, with a stride for each axis.
class GeneralAddressing final : public Addressing {
public:
  GeneralAddressing(Slots& slots, lower::VectorBuilder& builder) : slots_(slots), b_(builder) {}

  unsigned highestRank() const override { return 4; }
  Values positionOfPixel(const Values& pixel) override { return pixel; }
  Values texelOf(ParameterId /*stream*/, const Values& position) override { return position; }
  Values texelNear(ParameterId /*input*/, const Values& position) override { return position; }
  Values texelOfGather(ParameterId gather, std::span<const lower::Index> indices) override;
  ir::Value indexInScatter(ParameterId scatter, const Values& position) override;

private:
  Slots& slots_;
  lower::VectorBuilder& b_;
};

/// The number of the element at a position, x fastest.
ir::Value encode(lower::VectorBuilder& builder, const Values& position, const Values& shape);
/// The position of an element. The last dimension does not wrap.
Values decode(lower::VectorBuilder& builder, ir::Value index, const Values& shape);

}  // namespace brcc::emit
