// Lays the threads of a domain on pixels, so that they run in one launch with long rows, and finds each its elements.
#pragma once

#include <optional>

#include "runtime/brook/calls/domain.h"
#include "runtime/brook/calls/shader_edit.h"

namespace brcc::runtime {

/// Pixel x runs along the domain's first dimension that is longer than 1, and pixel y counts through the others; or
/// else the raster is flat, and all the threads are numbered in one run that is folded into rows.
///
/// A stream whose elements then form a rectangle is bound as that. The shader is edited to index any other.
class Raster {
public:
  /// The leading output's surface says which pixel the shader expects for each position.
  Raster(Call& call, const Argument& leading, const Domain& domain, bool usesPosition);

  /// Whether a raster would run in longer rows than the domain's own.
  static bool lengthensRows(Call& call, const Argument& leading, const Domain& domain, bool usesPosition);

  std::pmr::vector<device::Rectangle> pixels() const;
  const ShaderEdit& edit() const { return edit_; }
  /// How a pass sees a stream that each thread has one element of; null for any other.
  const Surface* placementOf(int argument, bool isRead) const;

private:
  using Term = ShaderEdit::Term;
  /// What a step in each dimension adds to an index.
  using Strides = Extent;
  struct Placed {
    int argument;
    bool isRead;
    Surface surface;
  };

  void place(const Argument& argument, int number);
  Surface placeForReading(const Region& region, int number);
  Surface placeForWriting(const Region& region, int number);
  Surface placeResized(const Region& region, int number);
  Surface readAt(Term index, const Surface& run, int number);
  void tellPosition();

  std::optional<std::uint32_t> commonStep(const Strides& strides, unsigned firstAxis) const;
  std::optional<Surface> rectangleAt(Storage& storage, std::size_t first, const Strides& strides) const;

  Term counter();
  Term distanceAlong(unsigned axis);
  Term times(Term term, std::uint32_t stride, bool variesInRow);
  Term offsetBy(const Strides& strides);
  Term scaled(Term position, std::uint32_t numerator, std::uint32_t denominator);

  Call& call_;
  const Surface& leading_;
  const Domain& domain_;
  unsigned columnAxis_;
  bool isFlat_;
  std::uint32_t width_, height_;
  bool movesPixel_ = false;
  ShaderEdit edit_;
  std::pmr::vector<Placed> placed_;
};

}  // namespace brcc::runtime
