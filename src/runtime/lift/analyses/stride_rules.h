// How a stride passes through each operation. `findShapes` predicts a result's stride by its rule, and an engine that
// relies on a prediction that is not certain tests the rule's condition at run time.
#pragma once

#include "core/ir/ir.h"

namespace brcc::lift {

/// Each gives the stride of the result from those of the operands a and b, and the condition under which that holds.
enum class StrideRule : std::uint8_t {
  None,             ///< The result is varying.
  Sum,              ///< a + b, always.
  Difference,       ///< a - b, always.
  Complement,       ///< -a, always.
  Product,          ///< a times a constant, always.
  ShiftLeft,        ///< Likewise.
  ShiftRight,       ///< By a constant: a shifted if that loses no bit, else 0 if the gang's ends agree.
  Bitwise,          ///< That of the one operand that moves, or 0, if the other treats all its changing bits alike.
  Quotient,         ///< 0, if the gang lies between two multiples of b.
  Remainder,        ///< a, likewise.
  Least,            ///< That of the `likelyChoice`, if every thread takes it.
  Greatest,         ///< Likewise.
  Choice,           ///< Likewise, for a select.
  Equality,         ///< 0, if the operands neither meet nor cross within the gang.
  Order,            ///< 0, if the gang's ends agree.
  ToFloat,          ///< a, if no thread's value is rounded. The same goes for the rest.
  FloatSum,         ///< a + b.
  FloatDifference,  ///< a - b.
  FloatProduct,     ///< a times a constant that is whole.
  Floor,            ///< a.
  ToInteger,        ///< a, if also no thread's value is negative or clamped.
};

struct Striding {
  StrideRule rule = StrideRule::None;
  /// The comparison that orders the operands. A condition is only tested where none wraps around in that order.
  ir::Op notLess = ir::Op::UGe;
};

constexpr Striding stridingOf(ir::Op op) {
  using ir::Op;
  switch (op) {
    using enum StrideRule;
    case Op::IAdd: return {Sum};
    case Op::ISub: return {Difference};
    case Op::Not: return {Complement};
    case Op::IMul: return {Product};
    case Op::Shl: return {ShiftLeft};
    case Op::SShr: return {ShiftRight, Op::SGe};
    case Op::UShr: return {ShiftRight};
    case Op::And:
    case Op::Or:
    case Op::Xor: return {Bitwise};
    case Op::UDiv: return {Quotient};
    case Op::URem: return {Remainder};
    case Op::SMin: return {Least, Op::SGe};
    case Op::SMax: return {Greatest, Op::SGe};
    case Op::UMin: return {Least};
    case Op::UMax: return {Greatest};
    case Op::FMin: return {Least, Op::FGe};
    case Op::FMax: return {Greatest, Op::FGe};
    case Op::Select: return {Choice};
    case Op::IEq:
    case Op::INe: return {Equality, Op::SGe};
    case Op::SLt:
    case Op::SGe: return {Order, Op::SGe};
    case Op::ULt:
    case Op::UGe: return {Order};
    case Op::FLt:
    case Op::FGe: return {Order, Op::FGe};
    case Op::SToF: return {ToFloat, Op::SGe};
    case Op::UToF: return {ToFloat};
    case Op::FAdd: return {FloatSum};
    case Op::FSub: return {FloatDifference};
    case Op::FMul:
    case Op::FMulZero: return {FloatProduct};
    case Op::Floor: return {Floor};
    case Op::FToS:
    case Op::FToU:
    case Op::ToIndex: return {ToInteger};
    default: return {None};  // Right for any operation.
  }
}

}  // namespace brcc::lift
