#include "runtime/engines/cpu/layouts/narrow_lanes.h"

#include <ranges>

#include "runtime/engines/cpu/layouts/access_kinds.h"
#include "runtime/lift/analyses/siblings.h"

namespace brcc::cpu {
namespace {

using ir::Op;
using lift::Range;

constexpr unsigned wordBits = 32;

bool fitsSigned(Range range, unsigned bits) { return range.isWithin(-(1LL << (bits - 1)), (1LL << (bits - 1)) - 1); }

unsigned bitsToHold(Range range) {
  for (const unsigned bits : {8, 16})
    if (fitsSigned(range, bits) || range.isWithin(0, (1LL << bits) - 1)) return bits;
  return wordBits;
}

/// Channels that fill words are moved as those.
unsigned channelBitsOf(const lift::Memory& memory) { return 8 * packedFormat(memory.format).channelBytes(); }

bool storesNarrowChannels(const lift::Kernel& kernel) {
  return std::ranges::any_of(kernel.memories, [](const lift::Memory& memory) {
    return memory.space != lift::Space::Input && channelBitsOf(memory) < wordBits;
  });
}

std::span<const ir::Value> narrowOperandsOf(const ir::Function& function, const ir::Inst& inst) {
  if (lift::isAccess(inst.op)) return inst.operands().subspan(2);
  return idiomOf(function, inst) ? function[inst.args[0]].operands().first(1) : inst.operands();
}

}  // namespace

std::optional<Idiom> idiomOf(const ir::Function& function, const ir::Inst& inst) {
  if (inst.op != Op::SShr && inst.op != Op::UShr) return std::nullopt;
  const ir::Inst& inner = function[inst.args[0]];
  const auto count = function.bitsOf(inst.args[1]);
  const auto constant = inner.operands().size() == 2 ? function.bitsOf(inner.args[1]) : std::nullopt;
  if (!count || !constant || *count >= wordBits || *constant == 0) return std::nullopt;
  if (inst.op == Op::SShr && inner.op == Op::Shl && constant == count)
    return Idiom{Idiom::SignExtension, inner.args[0], static_cast<std::uint32_t>(wordBits - *count)};
  if (inst.op != Op::UShr || inner.op != Op::UMulHigh) return std::nullopt;
  // The multiplier is a reciprocal that was rounded up, by too little to change the quotient of any such dividend.
  const std::uint64_t scale = 1ULL << (wordBits + *count), divisor = (scale - 1) / *constant + 1;
  if (divisor > UINT16_MAX || (divisor * *constant - scale) * UINT16_MAX >= scale) return std::nullopt;
  return Idiom{Idiom::Division, inner.args[0], static_cast<std::uint32_t>(divisor)};
}

NarrowLanes::NarrowLanes(const lift::Kernel& kernel, const lift::Shapes& shapes) : shapes_(&shapes) {
  if (!storesNarrowChannels(kernel)) return;
  const ir::Function& f = kernel.function;
  ranges_.resize(f.insts.size());
  for (ir::Value value = 0; value < f.insts.size(); ++value)
    if (f.isConstant(value) && f[value].type == ir::Type::I32) ranges_[value] = lift::rangeOf(kernel, value);

  std::vector<ir::Value> order;
  std::vector<std::uint8_t> needs(f.insts.size(), 8);
  f.walk(ir::Function::entry, [&](ir::Value value) {
    order.push_back(value);
    ranges_[value] = findRange(kernel, value);
    if (f[value].op != Op::Store && shapes[value].isUniform()) return;
    needs[value] = bitsNeededBy(kernel, value);
    for (const ir::Value operand : narrowOperandsOf(f, f[value])) needs[value] = std::max(needs[value], needs[operand]);
  });

  isNarrow_.resize(f.insts.size());
  coversAllStores_ = true;
  for (const ir::Value value : std::views::reverse(order)) {
    if (f[value].op == Op::Store) {
      isNarrow_[value] = needs[value] < wordBits;
      coversAllStores_ &= isNarrow_[value];
    }
    if (!isNarrow_[value]) continue;
    bits_ = std::max<unsigned>(bits_, needs[value]);
    for (const ir::Value operand : narrowOperandsOf(f, f[value])) isNarrow_[operand] = !shapes[operand].isUniform();
  }
}

Range NarrowLanes::findRange(const lift::Kernel& kernel, ir::Value value) const {
  const ir::Inst& inst = kernel.function[value];
  const auto of = [&](unsigned i) { return ranges_[inst.args[i]]; };
  if (inst.type != ir::Type::I32) return {};
  if (inst.op == Op::Fetch || inst.op == Op::Load) return lift::rangeOf(kernel.memories[inst.imm].format.channel);
  if (inst.op == Op::Select) return hull(of(1), of(2));
  if (inst.op == Op::Mask) return {-1, 0};
  const bool takesIntegers = inst.operands().size() == 2 && kernel.function[inst.args[0]].type == ir::Type::I32;
  return takesIntegers && ir::has(inst.op, ir::Pure) ? lift::combine(inst.op, of(0), of(1)) : Range();
}

/// A uniform value compares as the nearest one does that is just outside the other operand's range.
Range NarrowLanes::rangeOfOperands(const ir::Inst& inst) const {
  const Range first = ranges_[inst.args[0]], second = ranges_[inst.args[1]];
  if (inst.op == Op::SShr || inst.op == Op::UShr) return first;
  const Range both = hull(first, second);
  for (unsigned side = 0; side < 2 && inst.op >= Op::IEq && inst.op <= Op::SGe; ++side) {
    const Range other = side == 0 ? second : first;
    if ((*shapes_)[inst.args[side]].isUniform()) return intersection(both, {other.least - 1, other.most + 1});
  }
  return both;
}

bool NarrowLanes::readsAsSigned(const ir::Inst& inst) const { return fitsSigned(rangeOfOperands(inst), bits_); }

unsigned NarrowLanes::bitsNeededBy(const lift::Kernel& kernel, ir::Value value) const {
  const ir::Function& f = kernel.function;
  const ir::Inst& inst = f[value];
  if (inst.op == Op::Store || inst.op == Op::Fetch || inst.op == Op::Load) {
    const lift::Memory& memory = kernel.memories[inst.imm];
    const lift::Shape index = (*shapes_)[inst.args[0]];
    return isDense(index, memory.format) && index.stride != 0 ? channelBitsOf(memory) : wordBits;
  }
  if (!(*shapes_)[value].isVarying || (inst.type != ir::Type::I32 && inst.type != ir::Type::Bool)) return wordBits;
  if (const std::optional<Idiom> idiom = idiomOf(f, inst))
    return idiom->kind == Idiom::SignExtension ? 8 : ranges_[idiom->operand].isWithin(0, UINT16_MAX) ? 16 : wordBits;
  const auto toShift = [&] { return f.bitsOf(inst.args[1]).value_or(wordBits) / 8 * 8 + 8; };
  switch (inst.op) {
    case Op::IAdd:
    case Op::ISub:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Not:
    case Op::Mask:
    case Op::Select: return 8;
    // No processor multiplies bytes.
    case Op::IMul: return 16;
    case Op::Shl: return toShift() <= 16 ? toShift() : wordBits;
    case Op::UShr:
      if (!ranges_[inst.args[0]].isNatural()) return wordBits;
      [[fallthrough]];
    case Op::SShr: return toShift() <= 16 ? std::max<unsigned>(toShift(), bitsToHold(rangeOfOperands(inst))) : wordBits;
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax:
    case Op::IEq:
    case Op::INe:
    case Op::SLt:
    case Op::SGe:
    case Op::ULt:
    case Op::UGe: return bitsToHold(rangeOfOperands(inst));
    default: return wordBits;
  }
}

}  // namespace brcc::cpu
