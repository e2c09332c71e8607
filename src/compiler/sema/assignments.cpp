// Definite assignment. A read is reported only if no assignment at all can have run before it, so that a warning is
// never a false alarm.
#include <unordered_map>

#include "compiler/sema/passes.h"

namespace brcc::sema {
namespace {

/// Follows a function in the order of evaluation.
class EarlyReads {
public:
  explicit EarlyReads(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void run(const Function& function) {
    for (const Variable* parameter : function.parameters) {
      if (parameter->storage == Storage::Output && function.result.isVoid()) unassigned_[parameter] = 0;
    }
    statement(*function.body);
  }

private:
  void statement(const Stmt& stmt) {
    if (stmt.kind == StmtKind::Loop) return loop(stmt);
    if (stmt.kind == StmtKind::Declare) return declare(*stmt.variable);
    evaluate(stmt.expr);
    const bool branches = stmt.kind == StmtKind::If || stmt.kind == StmtKind::Switch;
    conditions_ += branches;
    for (const Stmt* child : stmt.children) statement(*child);
    conditions_ -= branches;
  }

  void declare(const Variable& variable) {
    evaluate(variable.initializer);
    if (variable.storage == Storage::Local && variable.initializer == nullptr) unassigned_[&variable] = loops_.size();
  }

  void loop(const Stmt& stmt) {
    loops_.push_back(conditions_);
    if (!stmt.testsAfter) evaluate(stmt.expr);
    statement(*stmt.children[0]);
    evaluate(stmt.step);
    if (stmt.testsAfter) evaluate(stmt.expr);
    loops_.pop_back();
  }

  void evaluate(const Expr* expr) {
    if (expr == nullptr) return;
    if (expr->root() != nullptr) {
      evaluateIndices(*expr);
      read(*expr);
    } else if (expr->kind == ExprKind::Assign) {
      assign(*expr);
    } else if (expr->kind == ExprKind::Call) {
      call(*expr);
    } else {
      evaluateOperands(*expr);
    }
  }

  void evaluateOperands(const Expr& expr) {
    const bool isLogical = expr.kind == ExprKind::Binary && (expr.op == Operator::And || expr.op == Operator::Or);
    const bool firstDecides = isLogical || expr.kind == ExprKind::Conditional;
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      const bool isConditional = firstDecides && i != 0;
      conditions_ += isConditional;
      evaluate(expr.operands[i]);
      conditions_ -= isConditional;
    }
  }

  void evaluateIndices(const Expr& place) {
    if (place.root() == nullptr) return evaluate(&place);
    if (place.kind != ExprKind::Variable) evaluateIndices(*place.operands[0]);
    if (place.kind == ExprKind::Index) evaluate(place.operands[1]);
  }

  void assign(const Expr& expr) {
    const Expr& target = *expr.operands[0];
    evaluateIndices(target);
    if (expr.isCompoundAssignment()) read(target);
    evaluate(expr.operands[1]);
    unassigned_.erase(target.root());
  }

  void call(const Expr& expr) {
    for (std::size_t i = 0; i < expr.function->parameters.size(); ++i) {
      const Variable& parameter = *expr.function->parameters[i];
      const Expr& argument = *expr.operands[i];
      if (parameter.takesPlace()) {
        evaluateIndices(argument);
        if (parameter.changesArgument()) unassigned_.erase(argument.root());
      } else {
        evaluate(&argument);
      }
    }
  }

  void read(const Expr& place) {
    const Variable& variable = *place.root();
    const auto found = unassigned_.find(&variable);
    if (found == unassigned_.end()) return;
    // Under a condition in a loop, an assignment further down may have run in an earlier round.
    const std::size_t outerLoops = found->second;
    const bool mayBeLater = loops_.size() > outerLoops && conditions_ > loops_[outerLoops];
    if (!mayBeLater) {
      diagnostics_.report<Diag::UninitializedRead>(place.range, variable.name)
          .note(variable.range, "it is declared here");
    }
    unassigned_.erase(found);
  }

  Diagnostics& diagnostics_;
  std::unordered_map<const Variable*, std::size_t> unassigned_;  ///< With the loops around each declaration.
  std::vector<std::size_t> loops_;                               ///< For each open loop, the conditions around it.
  std::size_t conditions_ = 0;
};

}  // namespace

void checkAssignments(const Function& function, Diagnostics& diagnostics) {
  EarlyReads(diagnostics).run(function);
  bool hasOutput = false;
  for (const Variable* parameter : function.parameters) {
    if (!isCopiedBack(parameter->storage) && (parameter->storage != Storage::Scatter || !function.isKernel)) continue;
    hasOutput = true;
    if (parameter->writes == 0) diagnostics.report<Diag::UnwrittenOutput>(parameter->range, parameter->name);
  }
  if (function.result.isVoid() || !function.body->fallsThrough) return;
  // With outputs, it may be called for those alone.
  if (function.returns == 0 && !hasOutput) {
    diagnostics.report<Diag::ReturnMismatch>(function.range, function.name, "must return a value");
  } else {
    diagnostics.report<Diag::MissingReturn>(function.range, function.name);
  }
}

}  // namespace brcc::sema
