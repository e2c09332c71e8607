// `indexof` gives floats, which hold every position only up to 2^24. Where one goes straight back to being an integer,
// the detour is cut out. Any other use that needs the exact number is noted, so that the runtime can refuse a stream
// that is too long for it.
#include <cmath>
#include <set>

#include "compiler/sema/passes.h"
#include "compiler/sema/walk.h"

namespace brcc::sema {
namespace {

class IntegerForms {
public:
  explicit IntegerForms(Module& module) : module_(module) {}

  /// The same value in ints, for a position that is at most moved by constants. Otherwise null.
  Expr* of(const Expr& expr, unsigned depth = 0) {
    constexpr unsigned maxDepth = 8;
    if (expr.isIndexof) return expr.operands[0];
    if (depth == maxDepth || !expr.type.isNumeric() || !isReal(expr.type.scalar)) return nullptr;
    if (expr.kind == ExprKind::Variable) {
      const Variable& variable = *expr.variable;
      const bool keepsValue = variable.storage == Storage::Local && variable.writes == 1 && !variable.isVolatile;
      return keepsValue && variable.initializer != nullptr ? of(*variable.initializer, depth + 1) : nullptr;
    }
    if (expr.kind == ExprKind::Convert) return of(*expr.operands[0], depth + 1);
    const bool isSum = expr.kind == ExprKind::Binary && (expr.op == Operator::Add || expr.op == Operator::Subtract);
    if (!isSum && expr.kind != ExprKind::Swizzle) return nullptr;

    Expr form{.kind = expr.kind,
              .op = expr.op,
              .lanes = expr.lanes,
              .range = expr.range,
              .type = Type::of(Scalar::Int, expr.type.width)};
    const auto positions =
        std::ranges::count_if(expr.operands, [](const Expr* operand) { return !isOffset(*operand); });
    if (positions != 1) return nullptr;
    for (const Expr* operand : expr.operands) {
      form.operands.push_back(isOffset(*operand) ? offset(*operand) : of(*operand, depth + 1));
      if (form.operands.back() == nullptr) return nullptr;
    }
    return &module_.expressions.emplace_back(std::move(form));
  }

private:
  static bool isOffset(const Expr& expr) {
    return expr.constant && std::abs(*expr.constant) < 0x1p20 && *expr.constant == std::trunc(*expr.constant);
  }

  Expr* offset(const Expr& real) {
    return &module_.expressions.emplace_back(Expr{
        .kind = ExprKind::Constant, .range = real.range, .type = Type::of(Scalar::Int), .constant = real.constant});
  }

  Module& module_;
};

/// Follows the floats of `indexof` from variable to variable, in no order and through every call at once.
class FloatPositions {
public:
  explicit FloatPositions(const Function& kernel) { addWithCallees(kernel); }

  bool mustBeExact() {
    for (std::size_t known = ~std::size_t{0}; known != holders_.size() && !mustBeExact_;) {
      known = holders_.size();
      for (const Function* function : functions_) follow(*function);
    }
    return mustBeExact_;
  }

private:
  void addWithCallees(const Function& function) {
    if (!functions_.insert(&function).second) return;
    for (const Function* callee : function.callees) addWithCallees(*callee);
  }

  /// A subscript, a conversion to an integer, a remainder and a test for equality all magnify the last bit.
  static bool needsExactValue(const Expr& user, std::size_t operand) {
    if (user.kind == ExprKind::Index) return operand == 1;
    if (user.kind == ExprKind::Convert) return user.type.isInteger() && user.type.scalar != Scalar::Bool;
    if (user.kind == ExprKind::Builtin) return user.builtin == Builtin::Fmod;
    return user.kind == ExprKind::Binary && (user.op == Operator::Equal || user.op == Operator::NotEqual);
  }

  /// Says whether the value may come from `indexof`.
  bool follow(const Expr& expr) {
    bool isPosition = expr.isIndexof || holders_.contains(expr.variable) || holders_.contains(expr.function);
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      const Variable* parameter =
          expr.kind == ExprKind::Call && i < expr.function->parameters.size() ? expr.function->parameters[i] : nullptr;
      if (parameter != nullptr && parameter->changesArgument() && holders_.contains(parameter)) hold(*expr.operands[i]);
      if (!follow(*expr.operands[i])) continue;
      mustBeExact_ |= needsExactValue(expr, i);
      if (parameter != nullptr) holders_.insert(parameter);
      if (expr.kind == ExprKind::Assign && i == 1) hold(*expr.operands[0]);
      isPosition |= expr.kind != ExprKind::Call;
    }
    return isPosition && !expr.type.isInteger();
  }

  void hold(const Expr& place) {
    if (place.root() != nullptr) holders_.insert(place.root());
  }

  void follow(const Function& function) {
    forEachStatement(*function.body, [&](const Stmt& stmt) {
      const Expr* initializer = stmt.variable != nullptr ? stmt.variable->initializer : nullptr;
      if (initializer != nullptr && follow(*initializer)) holders_.insert(stmt.variable);
      if (stmt.step != nullptr) follow(*stmt.step);
      if (stmt.expr != nullptr && follow(*stmt.expr) && stmt.kind == StmtKind::Return) holders_.insert(&function);
    });
  }

  std::set<const Function*> functions_;
  std::set<const void*> holders_;  ///< Variables, and the functions that return one.
  bool mustBeExact_ = false;
};

}  // namespace

void keepPositionsExact(Module& module) {
  if (std::ranges::none_of(module.expressions, &Expr::isIndexof)) return;
  IntegerForms forms(module);
  // New nodes join the list, and need no visit.
  for (std::size_t i = 0, count = module.expressions.size(); i < count; ++i) {
    Expr& expr = module.expressions[i];
    // No side of a two-dimensional stream is so long.
    const bool isSubscript =
        expr.kind == ExprKind::Index && expr.operands[0]->type.rank() == 1 && expr.operands[0]->kind != ExprKind::Index;
    const bool isCast = expr.kind == ExprKind::Convert && expr.type.isNumeric() && expr.type.scalar == Scalar::Int;
    if (!isSubscript && !isCast) continue;
    if (Expr* form = forms.of(*expr.operands.back())) expr.operands.back() = form;
  }
}

bool needsExactFloatPositions(const Function& kernel) {
  return kernel.positionUse != nullptr && FloatPositions(kernel).mustBeExact();
}

}  // namespace brcc::sema
