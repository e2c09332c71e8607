// Builds one scalar instruction for each lane of a vector operation, and marks them as one pack.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "core/ir/builder.h"

namespace brcc::lower {

/// The components of a value in order, or its 32-bit words.
using Values = llvm::SmallVector<ir::Value, 4>;

class VectorBuilder : public ir::Builder {
public:
  explicit VectorBuilder(ir::Function& function, bool hasWideOperations = false)
      : Builder(function), hasWideOperations(hasWideOperations) {}

  /// Otherwise, as on R7xx, arithmetic on 64-bit integers is done word by word, and the minimum, maximum and root of
  /// doubles by routines that give the same bits.
  const bool hasWideOperations;

  /// Calls `make(lane)` for each lane. The instructions that it builds form a pack.
  template <class Make>
  Values lanes(std::size_t count, Make make) {
    setPack(count > 1 ? function().newPack() : 0);
    Values results;
    for (unsigned lane = 0; lane < count; ++lane) results.push_back(make(lane));
    setPack(0);
    return results;
  }

  /// An operand of one value serves every lane.
  Values map(ir::Op operation, const Values& a, const Values& b = {}, const Values& c = {}) {
    const auto at = [](const Values& values, unsigned lane) {
      return values.empty() ? ir::noValue : values[values.size() == 1 ? 0 : lane];
    };
    return lanes(std::max({a.size(), b.size(), c.size()}),
                 [&](unsigned lane) { return op(operation, at(a, lane), at(b, lane), at(c, lane)); });
  }

  ir::Value reduce(ir::Op operation, const Values& values) {
    ir::Value result = values[0];
    for (std::size_t i = 1; i < values.size(); ++i) result = op(operation, result, values[i]);
    return result;
  }

  /// New variables that hold `values`.
  std::vector<ir::Variable> declare(const Values& values) {
    std::vector<ir::Variable> variables;
    for (const ir::Value value : values) variables.push_back(function().addVariable(typeOf(value)));
    setAll(variables, values);
    return variables;
  }
  void setAll(const std::vector<ir::Variable>& variables, const Values& values) {
    lanes(values.size(), [&](unsigned i) { return access(ir::Op::Set, variables[i], 0, values[i]); });
  }
  Values getAll(const std::vector<ir::Variable>& variables) {
    return lanes(variables.size(), [&](unsigned i) { return get(variables[i]); });
  }

  /// `for (i = first; i < end; i += step) body(i)`, on unsigned numbers.
  void count(ir::Value first, ir::Value end, std::uint32_t step, auto body) {
    const ir::Variable counter = declare({first})[0];
    const Label loop = beginLoop();
    const ir::Value i = get(counter);
    breakIf(op(ir::Op::UGe, i, end), loop);
    body(i);
    set(counter, op(ir::Op::IAdd, i, i32(step)));
    endLoop();
  }

  /// What `compute()` gives where the condition holds, and 0 elsewhere.
  ir::Value onlyIf(ir::Value condition, auto compute, ir::Type type = ir::Type::I32) {
    const ir::Variable result = declare({function().constant(type, 0)})[0];
    beginIf(condition);
    set(result, compute());
    endIf();
    return get(result);
  }

  void breakIf(ir::Value condition, Label loop) {
    beginIf(condition);
    leave(loop);
    endIf();
  }
};

}  // namespace brcc::lower
