#include <utility>

#include "compiler/lower/arithmetic.h"
#include "compiler/lower/builtins.h"
#include "compiler/lower/lowerer.h"
#include "core/support/assert.h"

namespace brcc::lower {

using ir::Op;
using sema::Expr;
using sema::ExprKind;

Values Lowerer::value(const Expr& expr) {
  const Visit visit(*this);
  if (expr.constant) return {constantOf(b_, expr.type.scalar, *expr.constant)};
  switch (expr.kind) {
    case ExprKind::Variable:
    case ExprKind::Member:
    case ExprKind::Index: return places_.load(place(expr));
    case ExprKind::Swizzle: return swizzle(expr);
    case ExprKind::Convert:
      return convert(b_, value(*expr.operands[0]), expr.operands[0]->type.scalar, expr.type.scalar);
    case ExprKind::Construct: return construct(expr);
    case ExprKind::Unary: return apply(b_, expr.op, expr.type.scalar, value(*expr.operands[0]));
    case ExprKind::Binary: return binary(expr);
    case ExprKind::Conditional: return conditional(expr);
    case ExprKind::Assign: return assign(expr);
    case ExprKind::Current: return current_ = places_.load(*target_);
    case ExprKind::Call: return call(expr);
    case ExprKind::Builtin: return builtin(expr);
    case ExprKind::Atomic: return atomic(expr);
    case ExprKind::Print: print(expr); return {};
    case ExprKind::Assert: assertion(expr); return {};
    case ExprKind::Constant:
    case ExprKind::Error: break;
  }
  BRCC_UNREACHABLE("a constant has its value, and a tree with errors is not lowered");
}

Place Lowerer::place(const Expr& expr) {
  const Visit visit(*this);
  if (expr.kind == ExprKind::Variable && !expr.constant) {
    const auto bound = bindings_.find(expr.variable);
    BRCC_ASSERT(bound != bindings_.end() && "a variable is declared before it is used");
    Place whole = bound->second;
    whole.isVolatile |= expr.variable->isVolatile;
    return whole;
  }
  const bool isSwizzleOfScalar = expr.kind == ExprKind::Swizzle && expr.operands[0]->type.isScalar();
  if (isSwizzleOfScalar && expr.type.isScalar()) return place(*expr.operands[0]);
  if (isSwizzleOfScalar ||
      (expr.kind != ExprKind::Member && expr.kind != ExprKind::Index && expr.kind != ExprKind::Swizzle)) {
    Place temporary = places_.allocate(expr.type);
    places_.store(temporary, value(expr));
    return temporary;
  }
  Place part = place(*expr.operands[0]);
  if (expr.kind == ExprKind::Member) {
    places_.selectField(part, expr.index);
  } else if (expr.kind == ExprKind::Swizzle) {
    Places::selectLanes(part, std::span(expr.lanes).first(expr.type.width));
  } else if (part.type.isNumeric()) {
    places_.selectComponent(part, asIndex(b_, value(*expr.operands[1])[0], expr.operands[1]->type.scalar));
  } else {
    llvm::SmallVector<Index, 4> indices;
    for (const ir::Value index : value(*expr.operands[1]))
      indices.push_back(asIndex(b_, index, expr.operands[1]->type.scalar));
    if (part.indices.empty()) part.sliceElement = expr.index;
    places_.selectElement(part, indices);
    locate(expr.range);
  }
  return part;
}

Values Lowerer::swizzle(const Expr& expr) {
  const Expr& base = *expr.operands[0];
  // Only the named components of a place are read, which matters to the race detector.
  const bool isPlace = base.kind == ExprKind::Variable || base.kind == ExprKind::Member || base.kind == ExprKind::Index;
  if (isPlace && base.type.width > expr.type.width) return places_.load(place(expr));
  const Values whole = value(base);
  Values picked;
  for (unsigned i = 0; i < expr.type.width; ++i) picked.push_back(whole[expr.lanes[i]]);
  return picked;
}

Values Lowerer::construct(const Expr& expr) {
  Values values;
  for (const Expr* operand : expr.operands) values.append(value(*operand));
  Values all = places_.zeros(expr.type);
  std::copy_n(values.begin(), std::min(values.size(), all.size()), all.begin());
  return all;
}

Values Lowerer::binary(const Expr& expr) {
  const Values left = value(*expr.operands[0]);
  if (expr.op == sema::Operator::Multiply && expr.zeroWins) return b_.map(Op::FMulZero, left, value(*expr.operands[1]));
  const bool isAnd = expr.op == sema::Operator::And;
  if ((!isAnd && expr.op != sema::Operator::Or) || left.size() > 1) {
    return apply(b_, expr.op, expr.operands[0]->type.scalar, left, value(*expr.operands[1]));
  }
  const Visit visit(*this, true);
  const std::vector<ir::Variable> result = b_.declare({b_.boolean(!isAnd)});
  b_.beginIf(left[0]);
  if (!isAnd) b_.beginElse();
  b_.setAll(result, value(*expr.operands[1]));
  b_.endIf();
  return b_.getAll(result);
}

Values Lowerer::conditional(const Expr& expr) {
  const Values test = value(*expr.operands[0]);
  if (test.size() > 1) {
    const Values ifTrue = value(*expr.operands[1]);
    return b_.map(Op::Select, test, ifTrue, value(*expr.operands[2]));
  }
  const Visit visit(*this, true);
  const Place result = places_.allocate(expr.type);
  b_.beginIf(test[0]);
  places_.store(result, value(*expr.operands[1]));
  b_.beginElse();
  places_.store(result, value(*expr.operands[2]));
  b_.endIf();
  return places_.load(result);
}

Values Lowerer::assign(const Expr& expr) {
  const Place target = place(*expr.operands[0]);
  const Range origin = origin_;
  // A compound assignment reads its target before anything else, so no inner assignment comes between.
  target_ = &target;
  const Values result = value(*expr.operands[1]);
  locate(origin);
  places_.store(target, result);
  return expr.yieldsOld ? current_ : result;
}

Values Lowerer::call(const Expr& expr) {
  const sema::Function& callee = *expr.function;
  const std::vector<const sema::Variable*> parameters = callee.operands();
  // Nothing is bound until every argument is evaluated, since one may call the same function.
  std::vector<Place> sources(expr.operands.size());
  std::vector<Values> values(expr.operands.size());
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    const sema::Variable& parameter = *parameters[i];
    const Expr& argument = *expr.operands[i];
    if (parameter.takesPlace()) sources[i] = place(argument);
    if (!isCopiedBack(parameter.storage) && !parameter.type.isArray()) values[i] = value(argument);
  }
  // Another argument may have changed what an `out` one refers to.
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (isCopiedBack(parameters[i]->storage))
      values[i] = convert(b_, places_.load(sources[i]), expr.operands[i]->type.scalar, parameters[i]->type.scalar);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (parameters[i]->type.isArray()) {
      bindings_[parameters[i]] = sources[i];
    } else {
      bind(*parameters[i], values[i]);
    }
  }
  Values result = inlineBody(callee);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const sema::Variable& parameter = *parameters[i];
    if (!isCopiedBack(parameter.storage)) continue;
    const Values outcome = places_.load(bindings_[&parameter]);
    places_.store(sources[i], convert(b_, outcome, parameter.type.scalar, expr.operands[i]->type.scalar));
  }
  return result;
}

Values Lowerer::builtin(const Expr& expr) {
  if (expr.builtin == sema::Builtin::Instance) return environment_.position();
  if (expr.builtin == sema::Builtin::InstanceInGroup) return positionInGroup();
  llvm::SmallVector<Values, 3> arguments;
  for (const Expr* operand : expr.operands) arguments.push_back(value(*operand));
  return lowerBuiltin(b_, expr, arguments, std::bind_front(&Lowerer::callRoutine, this));
}

Values Lowerer::positionInGroup() {
  Values position(4, b_.i32(0));
  ir::Value rest = b_.op(Op::ThreadInGroup);
  std::size_t axis = 0;
  for (std::uint32_t left = kernel_.groupSize; left != kernel_.groupShape[axis]; left /= kernel_.groupShape[axis++]) {
    position[axis] = b_.op(Op::URem, rest, b_.i32(kernel_.groupShape[axis]));
    rest = b_.op(Op::UDiv, rest, b_.i32(kernel_.groupShape[axis]));
  }
  position[axis] = rest;
  return position;
}

void Lowerer::print(const Expr& expr) {
  Values words;
  for (const Expr* operand : expr.operands) words.append(toWords(b_, value(*operand)));
  b_.beginIf(environment_.isInDomain());
  environment_.print(expr.index, words);
  b_.endIf();
}

void Lowerer::assertion(const Expr& expr) {
  const ir::Value hasFailed = b_.op(Op::Not, value(*expr.operands[0])[0]);
  b_.beginIf(b_.op(Op::And, hasFailed, environment_.isInDomain()));
  environment_.failAssertion(expr.index);
  b_.endIf();
}

Values Lowerer::callRoutine(std::string_view name, std::span<const Values> arguments) {
  const sema::Function& routine = library_.routine(name);
  const bool wasInLibrary = std::exchange(isInLibrary_, true);
  Values results;
  for (std::size_t lane = 0; lane < arguments[0].size(); ++lane) {
    for (std::size_t i = 0; i < arguments.size(); ++i) bind(*routine.parameters[i], {arguments[i][lane]});
    results.append(inlineBody(routine));
  }
  isInLibrary_ = wasInLibrary;
  return results;
}

}  // namespace brcc::lower
