// Visits the parts of the checked tree, in source order.
#pragma once

#include "compiler/sema/tree.h"

namespace brcc::sema {

template <class Visit>
void forEachStatement(const Stmt& stmt, Visit&& visit) {
  visit(stmt);
  for (const Stmt* child : stmt.children) forEachStatement(*child, visit);
}

template <class Visit>
void forEachExpression(const Expr& expr, Visit&& visit) {
  visit(expr);
  for (const Expr* operand : expr.operands) forEachExpression(*operand, visit);
}

template <class Visit>
void forEachExpression(const Stmt& body, Visit&& visit) {
  forEachStatement(body, [&](const Stmt& stmt) {
    const Expr* initializer = stmt.variable != nullptr ? stmt.variable->initializer : nullptr;
    for (const Expr* expr : {initializer, stmt.expr, stmt.step}) {
      if (expr != nullptr) forEachExpression(*expr, visit);
    }
  });
}

/// Calls `visit(place, value)` for each assignment, and with a null value for each place that a callee or an atomic
/// writes.
template <class Visit>
void forEachWrite(const Stmt& body, Visit&& visit) {
  forEachExpression(body, [&](const Expr& expr) {
    if (expr.kind == ExprKind::Assign) visit(*expr.operands[0], expr.operands[1]);
    if (expr.kind == ExprKind::Atomic) visit(*expr.operands[0], nullptr);
    if (expr.kind != ExprKind::Call) return;
    for (std::size_t i = 0; i < expr.function->parameters.size(); ++i) {
      if (expr.function->parameters[i]->changesArgument()) visit(*expr.operands[i], nullptr);
    }
  });
}

}  // namespace brcc::sema
