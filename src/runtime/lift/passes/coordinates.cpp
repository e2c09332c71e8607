#include "runtime/lift/passes/coordinates.h"

#include <bit>
#include <cmath>

#include "core/ir/editor.h"
#include "runtime/lift/analyses/ranges.h"

namespace brcc::lift {
namespace {

using namespace ir;

/// Up to here, a float holds every multiple of a half.
constexpr std::int64_t exactLimit = (1 << 23) - 1;
/// Deeper than any coordinate that either compiler emits; the search is exponential in this.
constexpr unsigned maxDepth = 6;
constexpr std::uint32_t oneHalf = 0x3F000000;
constexpr std::uint32_t signBit = 1U << 31;

/// A float that is exactly `whole`, or `whole` + 0.5.
struct Exact {
  Value whole;
  bool hasHalf;
  Range range;
};

class Folder {
public:
  explicit Folder(Code& code) : code_(code), e_(code.function), f_(code.function) {}

  void run() {
    e_.rewrite([&](const Inst& inst) -> std::optional<Value> {
      switch (inst.op) {
        case Op::FToS:
        case Op::FToU: return truncated(inst);
        case Op::Floor: return withoutHalf(inst);
        case Op::SMin: return clampedWithoutFloats(inst);
        case Op::IEq:
        case Op::INe: return signsCompared(inst);
        case Op::LoadConstant: return constantWord(inst);
        case Op::Sample: return read(inst);
        default: return std::nullopt;
      }
    });
  }

private:
  static std::optional<Exact> ifSmall(const Exact& exact) {
    return exact.range.isWithin(-exactLimit, exactLimit) ? std::optional(exact) : std::nullopt;
  }

  std::optional<Exact> ofConstant(float value) {
    if (!(std::abs(value) <= exactLimit) || value * 2 != std::floor(value * 2)) return std::nullopt;
    const auto whole = static_cast<std::int32_t>(std::floor(value));
    return Exact{e_.i32(whole), value != std::floor(value), {whole, whole}};
  }

  std::optional<Exact> combine(Op op, const Exact& a, const Exact& b) {
    const Range& x = a.range;
    const Range& y = b.range;
    if (op == Op::FMul || op == Op::FMulZero) {
      if (a.hasHalf || b.hasHalf || y.least != y.most || y.least < 0) return std::nullopt;
      return ifSmall({e_.op(Op::IMul, a.whole, b.whole), false, {x.least * y.least, x.most * y.least}});
    }
    const bool adds = op == Op::FAdd;
    const int carry = !b.hasHalf ? 0 : adds ? a.hasHalf : a.hasHalf - 1;
    Value whole = f_.bitsOf(b.whole) == 0 ? a.whole : e_.op(adds ? Op::IAdd : Op::ISub, a.whole, b.whole);
    if (carry != 0) whole = e_.op(Op::IAdd, whole, e_.i32(carry));
    const Range range = adds ? Range{x.least + y.least, x.most + y.most} : Range{x.least - y.most, x.most - y.least};
    return ifSmall({whole, a.hasHalf != b.hasHalf, {range.least + carry, range.most + carry}});
  }

  std::optional<Exact> exact(Value value, unsigned depth = 0) {
    const Inst inst = f_[value];
    if (inst.op == Op::Const) return ofConstant(std::bit_cast<float>(static_cast<std::uint32_t>(inst.imm)));
    if (inst.op == Op::SToF || inst.op == Op::UToF) {
      const Range range = rangeOf(code_, inst.args[0]);
      return inst.op == Op::SToF || range.isNatural() ? ifSmall({inst.args[0], false, range}) : std::nullopt;
    }
    const bool isBinary = inst.op == Op::FAdd || inst.op == Op::FSub || inst.op == Op::FMul || inst.op == Op::FMulZero;
    if (depth == maxDepth || (!isBinary && inst.op != Op::Floor)) return std::nullopt;
    const std::optional<Exact> a = exact(inst.args[0], depth + 1);
    if (!a) return std::nullopt;
    if (!isBinary) return Exact{a->whole, false, a->range};
    const std::optional<Exact> b = exact(inst.args[1], depth + 1);
    return b ? combine(inst.op, *a, *b) : std::nullopt;
  }

  std::optional<Value> truncated(const Inst& conversion) {
    const std::optional<Exact> value = exact(conversion.args[0]);
    if (!value || (!value->range.isNatural() && (value->hasHalf || conversion.op == Op::FToU))) return std::nullopt;
    return value->whole;
  }

  /// That is how AMD's compiler gets `indexof` from the centre of the pixel.
  std::optional<Value> withoutHalf(const Inst& floor) {
    const std::optional<Exact> value = floor.type == Type::F32 ? exact(floor.args[0]) : std::nullopt;
    return value && value->hasHalf ? std::optional(e_.op(Op::SToF, value->whole)) : std::nullopt;
  }

  /// An integer too large for a float is beyond the edge however it rounds, and truncation differs from the floor only
  /// before the first texel.
  Value texelUnder(Value value) {
    if (const std::optional<Exact> known = exact(value)) return known->whole;
    const Inst corner = f_[f_.bitsOf(f_.operandOf(value, Op::FAdd, 1)) == oneHalf ? f_[value].args[0] : value];
    if (corner.op == Op::SToF) return corner.args[0];
    if (corner.op == Op::UToF) return e_.op(Op::UMin, corner.args[0], e_.i32(maxElements));
    return e_.op(Op::FToS, f_[value].op == Op::Floor ? f_[value].args[0] : value);
  }

  /// A Radeon's launch has only position 0 along z and w, so a sample at the pixel is a read at the thread's position.
  Value read(const Inst& sample) {
    Operands position{texelUnder(sample.args[0]), texelUnder(sample.args[1])};
    const bool isAtPixel = f_[position[0]].op == Op::Pixel && f_[position[1]].op == Op::Pixel;
    for (unsigned axis = 2; axis < maxRank; ++axis)
      position[axis] = isAtPixel ? e_.access(Op::Pixel, 0, axis) : e_.i32(0);
    return e_.read(sample.imm, sample.lane, position);
  }

  /// An integer that a float cannot hold is beyond a small limit, however it rounds.
  std::optional<Value> clampedWithoutFloats(const Inst& minimum) {
    for (unsigned side = 0; side < 2; ++side) {
      const Value raised = minimum.args[side], limit = minimum.args[1 - side];
      const Value whole = f_.operandOf(f_.operandOf(f_.operandOf(raised, Op::SMax), Op::FToS), Op::SToF);
      if (whole != noValue && f_.bitsOf(f_[raised].args[1]) == 0 && rangeOf(code_, limit).most <= exactLimit)
        return e_.op(Op::SMin, e_.op(Op::SMax, whole, e_.i32(0)), limit);
    }
    return std::nullopt;
  }

  /// Signed division asks whether two signs differ through `(a ^ b) & signBit`, which hides that it is a comparison.
  std::optional<Value> signsCompared(const Inst& test) {
    const Value both = f_.operandOf(test.args[0], Op::And);
    if (f_.bitsOf(test.args[1]) != 0 || f_.bitsOf(f_.operandOf(test.args[0], Op::And, 1)) != signBit ||
        f_[both].op != Op::Xor) {
      return std::nullopt;
    }
    const Value first = e_.op(Op::SLt, f_[both].args[0], e_.i32(0));
    const Value differ = e_.op(Op::Xor, first, e_.op(Op::SLt, f_[both].args[1], e_.i32(0)));
    return test.op == Op::INe ? differ : e_.op(Op::Not, differ);
  }

  std::optional<Value> constantWord(const Inst& load) {
    const std::optional<std::uint64_t> slot = f_.bitsOf(load.args[0]);
    if (!slot || *slot >= il::limits::constantSlots) return std::nullopt;
    return code_.read(e_, {Parameter::Kind::ConstantWord, static_cast<std::uint32_t>(load.imm),
                           static_cast<std::uint32_t>(*slot * 4 + load.lane)});
  }

  Code& code_;
  Editor e_;
  Function& f_;
};

}  // namespace

void foldCoordinates(Code& code) { Folder(code).run(); }

Value clampedCoordinate(const Code& code, Factory& e, Value coordinate, Value last) {
  const Function& f = e.function();
  if (f.bitsOf(f.operandOf(coordinate, Op::UMin, 1)) == maxElements) return e.op(Op::UMin, f[coordinate].args[0], last);
  const Value real = f.operandOf(coordinate, Op::FToS);
  if (real != noValue && rangeOf(code, last).most <= maxExtent) return e.op(Op::ToIndex, real, last);
  return e.op(Op::SMin, e.op(Op::SMax, coordinate, e.i32(0)), last);
}

}  // namespace brcc::lift
