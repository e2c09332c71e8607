// After Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
#include <bit>

#include "core/opt/rules.h"

namespace brcc::opt {

ir::Value divideByConstant(ir::Factory& make, ir::Value dividend, std::uint32_t divisor) {
  using ir::Op;
  const ir::Function& f = make.function();
  const unsigned shift = std::bit_width(divisor) - 1;
  if (std::has_single_bit(divisor)) return make.op(Op::UShr, dividend, make.i32(shift));

  const std::uint64_t scale = std::uint64_t{1} << (32 + shift);
  const std::uint64_t excess = divisor - scale % divisor;
  // Signed division passes a magnitude, smax(x, -x). That is at most 2^31, so the 32-bit multiplier is always enough.
  const ir::Value negated = f.operandOf(f.operandOf(dividend, Op::SMax, 1), Op::ISub, 1);
  const bool isMagnitude = negated != ir::noValue && negated == f.operandOf(dividend, Op::SMax) &&
                           f.bitsOf(f.operandOf(f.operandOf(dividend, Op::SMax, 1), Op::ISub)) == 0;
  if (isMagnitude || excess <= (std::uint64_t{1} << shift)) {
    return make.op(Op::UShr, make.op(Op::UMulHigh, dividend, make.i32(scale / divisor + 1)), make.i32(shift));
  }

  // The multiplier needs 33 bits: add the dividend back without overflowing.
  const std::uint64_t low = (((std::uint64_t{2} << shift) - divisor) << 32) / divisor + 1;
  const ir::Value estimate = make.op(Op::UMulHigh, dividend, make.i32(low));
  const ir::Value half = make.op(Op::UShr, make.op(Op::ISub, dividend, estimate), make.i32(1));
  return make.op(Op::UShr, make.op(Op::IAdd, half, estimate), make.i32(shift));
}

}  // namespace brcc::opt
