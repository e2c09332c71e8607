// Finds statements that compute a value only to drop it.
#include "compiler/sema/passes.h"
#include "compiler/sema/walk.h"

namespace brcc::sema {
namespace {

/// The part of an expression whose value is computed for nothing when the whole's is not used. Null if there is none.
const Expr* wastedPart(const Expr& expr) {
  // A macro may stand for nothing on purpose.
  if (expr.hasOwnEffect() || SourceManager::isInMacro(expr.range.begin)) return nullptr;
  // A truth becomes an int.
  if (expr.kind == ExprKind::Convert) return wastedPart(*expr.operands[0]);
  if (expr.kind == ExprKind::Conditional) {
    const bool areBothWasted = wastedPart(*expr.operands[1]) != nullptr && wastedPart(*expr.operands[2]) != nullptr;
    return areBothWasted ? &expr : nullptr;
  }
  if (expr.kind == ExprKind::Binary && expr.op == Operator::Comma) {
    const Expr* first = wastedPart(*expr.operands[0]);
    return first != nullptr ? first : wastedPart(*expr.operands[1]);
  }
  if (expr.kind == ExprKind::Binary && (expr.op == Operator::And || expr.op == Operator::Or))
    return wastedPart(*expr.operands[1]) != nullptr ? &expr : nullptr;
  return expr.type.isVoid() ? nullptr : &expr;
}

}  // namespace

void checkEffects(const Function& function, Diagnostics& diagnostics) {
  forEachStatement(*function.body, [&](const Stmt& stmt) {
    const Expr* dropped = stmt.kind == StmtKind::Evaluate ? stmt.expr : stmt.step;
    const Expr* wasted = dropped != nullptr ? wastedPart(*dropped) : nullptr;
    if (wasted == nullptr) return;
    const bool isEquality = wasted->kind == ExprKind::Binary && wasted->op == Operator::Equal;
    diagnostics.report<Diag::NoEffect>(wasted->range, isEquality ? "; did you mean '='?" : "");
  });
}

}  // namespace brcc::sema
