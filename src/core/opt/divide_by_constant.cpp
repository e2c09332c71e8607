// After Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
#include <bit>

#include "core/opt/rewriter.h"

namespace brcc::opt {

ir::Value divideByConstant(Rewriter& r, ir::Value dividend, std::uint32_t divisor) {
  using ir::Op;
  const unsigned shift = std::bit_width(divisor) - 1;
  if (std::has_single_bit(divisor)) return r.make(Op::UShr, dividend, r.i32(shift));

  const std::uint64_t scale = std::uint64_t{1} << (32 + shift);
  const std::uint64_t excess = divisor - scale % divisor;
  // Signed division passes a magnitude, smax(x, -x). That is at most 2^31, so the 32-bit multiplier is always enough.
  const ir::Value negated = r.operandOf(r.operandOf(dividend, Op::SMax, 1), Op::ISub, 1);
  const bool isMagnitude = negated != ir::noValue && negated == r.operandOf(dividend, Op::SMax) &&
                           r.bits(r.operandOf(r.operandOf(dividend, Op::SMax, 1), Op::ISub)) == 0;
  if (isMagnitude || excess <= (std::uint64_t{1} << shift)) {
    return r.make(Op::UShr, r.make(Op::UMulHigh, dividend, r.i32(scale / divisor + 1)), r.i32(shift));
  }

  // The multiplier needs 33 bits: add the dividend back without overflowing.
  const std::uint64_t low = (((std::uint64_t{2} << shift) - divisor) << 32) / divisor + 1;
  const ir::Value estimate = r.make(Op::UMulHigh, dividend, r.i32(low));
  const ir::Value half = r.make(Op::UShr, r.make(Op::ISub, dividend, estimate), r.i32(1));
  return r.make(Op::UShr, r.make(Op::IAdd, half, estimate), r.i32(shift));
}

}  // namespace brcc::opt
