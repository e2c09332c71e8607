// The threads that only complete a group have no element, so what they would store is dropped. But a group that writes
// out its shared memory needs all of its threads, as in `atomicAdd(bins[me], counts[me])`. This finds such statements:
// the index comes from instanceInGroup(), and the value from shared memory. It follows values from variable to variable
// in no order, but not through a subscript, since what an array holds is data.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "compiler/sema/passes.h"

namespace brcc::sema {
namespace {

enum Source : std::uint8_t { PositionInGroup = 1, SharedValue = 2 };

class Sources {
public:
  explicit Sources(const Module& module) {
    while (std::exchange(hasGrown_, false)) {
      for (const Variable& variable : module.variables)
        if (variable.initializer != nullptr) add(&variable, of(*variable.initializer));
      for (const Expr& expr : module.expressions) {
        if (expr.kind == ExprKind::Assign) addToPlace(*expr.operands[0], of(*expr.operands[1]));
        if (expr.kind == ExprKind::Call) followCall(expr);
      }
    }
  }

  /// A call's result is judged by its own arguments, since one helper may index both a tile and a stream.
  unsigned of(const Expr& expr) const {
    if (expr.kind == ExprKind::Index || expr.kind == ExprKind::Atomic) return of(*expr.operands[0]);
    if (expr.kind == ExprKind::Variable) {
      const auto found = sources_.find(expr.variable);
      return expr.variable->storage == Storage::Shared ? unsigned{SharedValue}
             : found != sources_.end()                 ? found->second
                                                       : 0;
    }
    const bool isPosition = expr.kind == ExprKind::Call
                                ? expr.function->groupUse != nullptr
                                : expr.kind == ExprKind::Builtin && expr.builtin == Builtin::InstanceInGroup;
    unsigned sources = isPosition ? PositionInGroup : 0;
    for (const Expr* operand : expr.operands) sources |= of(*operand);
    return sources;
  }

  /// Of the subscripts that lead to a place.
  unsigned ofIndices(const Expr& place) const {
    if (place.operands.empty()) return 0;
    return ofIndices(*place.operands[0]) | (place.kind == ExprKind::Index ? of(*place.operands[1]) : 0);
  }

private:
  void add(const Variable* variable, unsigned sources) {
    if (sources == 0) return;
    unsigned& known = sources_[variable];
    hasGrown_ |= (sources & ~known) != 0;
    known |= sources;
  }

  void addToPlace(const Expr& place, unsigned sources) {
    if (place.root() != nullptr && place.root()->storage != Storage::Scatter) add(place.root(), sources);
  }

  void followCall(const Expr& call) {
    for (std::size_t i = 0; i < std::min(call.function->parameters.size(), call.operands.size()); ++i) {
      const Variable* parameter = call.function->parameters[i];
      add(parameter, of(*call.operands[i]));
      if (parameter->changesArgument()) addToPlace(*call.operands[i], of(call));
    }
  }

  std::unordered_map<const Variable*, unsigned> sources_;
  bool hasGrown_ = true;
};

}  // namespace

void findGroupResults(Module& module) {
  if (std::ranges::all_of(module.functions, [](const Function& each) { return each.shared.variables.empty(); })) return;
  const Sources sources(module);
  for (Stmt& stmt : module.statements) {
    const Expr* write = stmt.kind == StmtKind::Evaluate ? stmt.expr : nullptr;
    if (write == nullptr || (write->kind != ExprKind::Assign && write->kind != ExprKind::Atomic)) continue;
    const Expr& place = *write->operands[0];
    stmt.isOfWholeGroup = place.root() != nullptr && place.root()->storage == Storage::Scatter &&
                          (sources.ofIndices(place) & PositionInGroup) != 0 &&
                          (sources.of(*write->operands.back()) & SharedValue) != 0;
  }
}

}  // namespace brcc::sema
