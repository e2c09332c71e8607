// Makes constants and instructions. Where an instruction goes is left to the class that derives from this one.
#pragma once

#include <bit>

#include "core/ir/ir.h"

namespace brcc::ir {

class Factory {
public:
  explicit Factory(Function& function) : function_(function) {}
  virtual ~Factory() = default;

  Function& function() const { return function_; }
  Type typeOf(Value value) const { return function_[value].type; }

  Value boolean(bool value) { return function_.constant(Type::Bool, value); }
  Value i32(std::uint32_t value) { return function_.constant(Type::I32, value); }
  Value f32(float value) { return function_.constant(Type::F32, std::bit_cast<std::uint32_t>(value)); }
  Value f64(double value) { return function_.constant(Type::F64, std::bit_cast<std::uint64_t>(value)); }

  Value op(Op op, Value a = noValue, Value b = noValue, Value c = noValue) { return access(op, 0, 0, a, b, c); }
  /// An operation that has an `imm` or a `lane`.
  Value access(Op op, std::uint64_t imm, unsigned lane, Value a = noValue, Value b = noValue, Value c = noValue) {
    const Operands args{a, b, c};
    return add({op, resultType(function_, op, args), static_cast<std::uint8_t>(lane), args, imm});
  }
  Value read(std::uint64_t resource, unsigned lane, const Operands& position) {
    return add({Op::Read, Type::I32, static_cast<std::uint8_t>(lane), position, resource});
  }
  Value get(Variable variable) { return add({.op = Op::Get, .type = function_.variables[variable], .imm = variable}); }
  void set(Variable variable, Value value) { access(Op::Set, variable, 0, value); }

  /// The value of `inst`: the instruction, put in its place, or another that is known to equal it.
  virtual Value add(const Inst& inst) = 0;

protected:
  Function& function_;
};

}  // namespace brcc::ir
