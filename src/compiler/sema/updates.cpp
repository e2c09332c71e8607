// Finds elements that are read, changed and stored at an index that other threads may have too. It follows values from
// variable to variable, in no order and through every call at once.
#include <set>

#include "compiler/sema/passes.h"
#include "compiler/sema/walk.h"

namespace brcc::sema {
namespace {

bool isSame(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.op == b.op && a.builtin == b.builtin && a.variable == b.variable &&
         a.constant == b.constant && a.lanes == b.lanes && (a.kind != ExprKind::Member || a.index == b.index) &&
         !a.hasOwnEffect() &&
         std::ranges::equal(a.operands, b.operands, [](const Expr* x, const Expr* y) { return isSame(*x, *y); });
}

bool isUpdate(const Expr& assignment) {
  bool readsTarget = assignment.isCompoundAssignment();
  forEachExpression(*assignment.operands[1],
                    [&](const Expr& part) { readsTarget |= isSame(part, *assignment.operands[0]); });
  return readsTarget;
}

std::string_view atomicFor(const Expr& value) {
  if (value.kind == ExprKind::Convert) return atomicFor(*value.operands[0]);
  const bool isSum = value.kind == ExprKind::Binary && (value.op == Operator::Add || value.op == Operator::Subtract);
  return isSum ? "atomicAdd" : "an atomic, such as atomicAdd";
}

class Updates {
public:
  explicit Updates(const Function& kernel) {
    for (const Variable* parameter : kernel.parameters) {
      if (parameter->storage == Storage::Scatter && parameter->isRead) common_.insert(parameter);
      if (parameter->storage != Storage::Value) data_.insert(parameter);
    }
    common_.insert(kernel.shared.variables.begin(), kernel.shared.variables.end());
    if (!common_.empty()) addWithCallees(kernel);
  }

  void report(Diagnostics& diagnostics) {
    // Each round takes values a step further. Stopping early can only lose a warning.
    constexpr int maxRounds = 16;
    for (int round = 0; round < maxRounds; ++round) {
      const std::size_t known = data_.size() + common_.size();
      for (const Function* function : functions_) follow(*function->body);
      if (known == data_.size() + common_.size()) break;
    }
    for (const Function* function : functions_) {
      forEachExpression(*function->body, [&](const Expr& expr) {
        if (expr.kind != ExprKind::Assign) return;
        const Expr& place = *expr.operands[0];
        if (common_.contains(place.root()) && hasIndexFromData(place) && isUpdate(expr))
          diagnostics.report<Diag::LostUpdates>(expr.range, place.root()->name, atomicFor(*expr.operands[1]));
      });
    }
  }

private:
  void addWithCallees(const Function& function) {
    if (std::ranges::count(functions_, &function) != 0) return;
    functions_.push_back(&function);
    for (const Function* callee : function.callees) addWithCallees(*callee);
  }

  /// An atomic hands out places that are each thread's own, even if the counter is chosen by data.
  bool isData(const Expr& expr) const {
    if (expr.kind == ExprKind::Atomic) return false;
    return data_.contains(expr.variable) ||
           std::ranges::any_of(expr.operands, [&](const Expr* operand) { return isData(*operand); });
  }

  bool isPosition(const Expr& index) const {
    if (index.kind == ExprKind::Swizzle || index.kind == ExprKind::Convert) return isPosition(*index.operands[0]);
    if (index.kind == ExprKind::Variable) return positions_.contains(index.variable) && !data_.contains(index.variable);
    return index.kind == ExprKind::Builtin && index.operands.empty();
  }

  /// Whether the index lies in a row that starts at a multiple of the thread's position.
  bool isInOwnRow(const Expr& index) const {
    if (index.kind == ExprKind::Convert) return isInOwnRow(*index.operands[0]);
    if (index.kind == ExprKind::Variable) return ownRows_.contains(index.variable);
    if (index.kind != ExprKind::Binary) return false;
    const Expr &left = *index.operands[0], &right = *index.operands[1];
    if (index.op == Operator::Add) return isInOwnRow(left) || isInOwnRow(right);
    const bool scales = index.op == Operator::Multiply || index.op == Operator::ShiftLeft;
    return scales && !isData(index) && (isPosition(left) || isPosition(right));
  }

  /// `counts[me][value]` and `counts[me * 256 + value]` are the thread's own.
  bool hasIndexFromData(const Expr& place) const {
    bool hasData = false;
    for (const Expr* part = &place; part->kind != ExprKind::Variable; part = part->operands[0]) {
      if (part->kind != ExprKind::Index) continue;
      if (isPosition(*part->operands[1]) || isInOwnRow(*part->operands[1])) return false;
      hasData |= isData(*part->operands[1]);
    }
    return hasData;
  }

  void follow(const Stmt& body) {
    const auto pass = [&](const Variable* target, const Expr* value) {
      if (value != nullptr && isData(*value)) data_.insert(target);
    };
    forEachStatement(body, [&](const Stmt& stmt) {
      const Expr* initializer = stmt.variable != nullptr ? stmt.variable->initializer : nullptr;
      if (initializer == nullptr) return;
      pass(stmt.variable, initializer);
      if (isPosition(*initializer)) positions_.insert(stmt.variable);
      if (isInOwnRow(*initializer)) ownRows_.insert(stmt.variable);
    });
    forEachExpression(body, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Assign) pass(expr.operands[0]->root(), expr.operands[1]);
      if (expr.kind != ExprKind::Call) return;
      for (std::size_t i = 0; i < expr.function->parameters.size(); ++i) {
        const Variable* parameter = expr.function->parameters[i];
        const Variable* argument = expr.operands[i]->root();
        pass(parameter, expr.operands[i]);
        if (parameter->type.isArray() && common_.contains(argument)) common_.insert(parameter);
        if (parameter->changesArgument() && data_.contains(parameter)) data_.insert(argument);
      }
    });
  }

  std::vector<const Function*> functions_;
  std::set<const Variable*> data_;                 ///< What may hold something of a stream.
  std::set<const Variable*> common_;               ///< What other threads reach too.
  std::set<const Variable*> positions_, ownRows_;  ///< By their initialisers.
};

}  // namespace

void checkUpdates(const Function& kernel, Diagnostics& diagnostics) { Updates(kernel).report(diagnostics); }

}  // namespace brcc::sema
