// Changes where a pixel shader finds its position and its elements. A shader knows only its pixel, so this is how it
// reads a resized input, or runs over any box in one launch, whichever compiler wrote it.
#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "runtime/brook/descriptor.h"

namespace brcc::runtime {

/// A few integer operations on the pixel, and what their results replace. It is recorded anew for each launch, and
/// the record is the key of the edited shader.
class ShaderEdit {
public:
  /// An unsigned number that each thread works out.
  enum class Term : std::uint32_t {};

  explicit ShaderEdit(std::pmr::memory_resource* memory) : steps_(memory), constants_(memory) {}

  Term column() { return add({Kind::Pixel, 0}); }
  Term row() { return add({Kind::Pixel, 1}); }
  /// Compiled in, so another value makes another shader.
  Term literal(std::uint32_t value) { return add({Kind::Literal, value}); }
  /// Passed with the launch.
  Term constant(std::uint32_t value);
  /// A comparison gives all ones or 0.
  Term compute(ir::Op op, Term a, Term b) { return add({Kind::Compute, static_cast<unsigned>(op), a, b}); }

  /// The shader takes this for its pixel, which must be below `lift::maxExtent`. Its outputs stay at the real one.
  void setPixel(Term x, Term y) { change({Kind::SetPixel, 0, x, y}); }
  /// Every sample of the argument is at this texel, or at the real pixel.
  void readAt(int argument, Term x, Term y) { change({Kind::ReadAt, static_cast<unsigned>(argument), x, y}); }
  void readAtPixel(int argument) { change({Kind::ReadAtPixel, static_cast<unsigned>(argument)}); }
  /// Each `o<n>` of the argument goes to this element of a UAV instead, whose number is n after the pass's own UAVs.
  void writeAt(int argument, Term index) { change({Kind::WriteAt, static_cast<unsigned>(argument), index}); }
  /// Compiles in the sizes of a reduction's block.
  void fixFactor(Term x, Term y) { change({Kind::FixFactor, 0, x, y}); }

  /// A reduction's thread also copies the texel at (x, y) of its input, if `index` is not all ones, to that element of
  /// the output's storage. Field n of that is UAV n.
  void carry(int input, Term x, Term y, Term index) {
    change({Kind::Carry, static_cast<unsigned>(input), x, y, index});
  }

  bool carries() const;
  bool redirectsOutput(int argument) const;
  /// One slot each, after the pass's own.
  std::span<const std::uint32_t> constants() const { return constants_; }
  /// The pass's own shader, if nothing is changed.
  Shader& shaderFor(const brook::PassData& pass) const;

private:
  enum class Kind : std::uint32_t {
    Pixel,
    Literal,
    Constant,
    Compute,
    SetPixel,
    ReadAt,
    ReadAtPixel,
    WriteAt,
    FixFactor,
    Carry
  };
  struct Step {
    Kind kind;
    std::uint32_t number = 0;
    Term a{}, b{}, c{};
  };

  lift::Shader applyTo(const brook::PassData& pass) const;
  Term add(const Step& step);
  void change(const Step& step);

  std::pmr::vector<Step> steps_;  ///< A term is the number of its step.
  std::pmr::vector<std::uint32_t> constants_;
  bool changesShader_ = false;
};

}  // namespace brcc::runtime
