#include "compiler/sema/reduction_parts.h"

#include <cmath>
#include <ranges>

#include "core/support/assert.h"

namespace brcc::sema {
namespace {

/// Builds the checked tree of a kernel that has the parameters of a reduction.
class PartBuilder {
public:
  PartBuilder(Module& module, const Function& reduction, std::vector<Variable*> parameters)
      : module_(module),
        reduction_(reduction),
        part_(module.madeFunctions.emplace_back(Function{.name = reduction.name,
                                                         .range = reduction.range,
                                                         .use = reduction.use,
                                                         .result = reduction.result,
                                                         .parameters = std::move(parameters),
                                                         .isKernel = true,
                                                         .isReduction = true})),
        element_(*std::ranges::find(part_.parameters, Storage::Stream, &Variable::storage)),
        result_(*std::ranges::find_if(part_.parameters, isCopiedBack, &Variable::storage)) {}

  const Function& elementMap(const FoldPlan& plan) && {
    assign(reference(*result_), reference(*element_));
    const std::vector<Expr*> totals = componentsOf(*result_);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const Type& type = totals[i]->type;
      if (const auto identity = identityOf(plan.operators[i].fold, type.scalar))
        assign(totals[i], constant(*identity, type));
    }
    callBody();
    return finish();
  }

  const Function& operatorAlone(const FoldPlan& plan, bool zeroWins) && {
    const std::vector<Expr*> totals = componentsOf(*result_), elements = componentsOf(*element_);
    const std::vector<Expr*> olds = componentsOf(copyOfResult());
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const FoldPlan::Component& how = plan.operators[i];
      if (how.fold == Fold::Chosen) assign(totals[i], choice(wins(how, elements, olds), elements[i], olds[i]));
    }
    for (std::size_t i = 0; i < totals.size(); ++i) {
      if (Expr* value = apply(plan, i, totals[i], elements[i], zeroWins)) assign(totals[i], value);
    }
    return finish();
  }

  const Function& guardedBody(const FoldPlan& plan) && {
    Variable& before = copyOfResult();
    callBody();
    const std::vector<Expr*> totals = componentsOf(*result_), olds = componentsOf(before),
                             elements = componentsOf(*element_);
    for (const auto& [component, key, keepsResult] : plan.guards) {
      Expr* other = (keepsResult ? elements : olds)[component];
      assign(totals[component], choice(isNan((keepsResult ? olds : elements)[key]), other, totals[component]));
    }
    return finish();
  }

private:
  Expr* make(Expr expr) {
    expr.range = part_.range;
    return &module_.expressions.emplace_back(std::move(expr));
  }
  Expr* reference(Variable& variable) {
    return make({.kind = ExprKind::Variable, .type = variable.type, .variable = &variable});
  }
  Expr* constant(Number value, const Type& type) {
    return make({.kind = ExprKind::Constant, .type = type, .constant = value});
  }
  Expr* converted(Expr* value, Scalar to) {
    return value->type.scalar == to ? value
                                    : make({.kind = ExprKind::Convert, .type = Type::of(to), .operands = {value}});
  }
  Expr* test(Operator op, Expr* left, Expr* right) {
    return make({.kind = ExprKind::Binary, .op = op, .type = Type::of(Scalar::Bool), .operands = {left, right}});
  }
  Expr* isNan(Expr* value) { return test(Operator::NotEqual, value, value); }
  Expr* choice(Expr* condition, Expr* ifTrue, Expr* ifFalse) {
    return make({.kind = ExprKind::Conditional, .type = ifTrue->type, .operands = {condition, ifTrue, ifFalse}});
  }

  void add(Stmt stmt) {
    stmt.range = part_.range;
    statements_.push_back(&module_.statements.emplace_back(std::move(stmt)));
  }
  void assign(Expr* place, Expr* value) {
    add({.kind = StmtKind::Evaluate,
         .expr = make({.kind = ExprKind::Assign, .type = place->type, .operands = {place, value}})});
  }

  Variable& copyOfResult() {
    Variable& copy = module_.variables.emplace_back(
        Variable{.name = "before", .range = part_.range, .type = result_->type, .initializer = reference(*result_)});
    add({.kind = StmtKind::Declare, .variable = &copy});
    return copy;
  }

  /// Whether the element comes before the total in the order of the keys.
  Expr* wins(const FoldPlan::Component& how, const std::vector<Expr*>& elements, const std::vector<Expr*>& totals) {
    Expr* winsTie = nullptr;
    for (const auto& [key, prefersGreater] : std::views::reverse(how.keys)) {
      const Scalar wide = promoted(totals[key]->type.scalar);
      Expr *less = converted(elements[key], wide), *greater = converted(totals[key], wide);
      if (prefersGreater) std::swap(less, greater);
      winsTie = winsTie == nullptr
                    ? test(how.takesTies ? Operator::LessEqual : Operator::Less, less, greater)
                    : choice(test(Operator::Equal, less, greater), winsTie, test(Operator::Less, less, greater));
    }
    return winsTie;
  }

  void callBody() {
    Expr call{.kind = ExprKind::Call, .type = Type::none(), .function = &reduction_};
    for (Variable* parameter : part_.parameters) call.operands.push_back(reference(*parameter));
    for (const Variable* parameter : part_.parameters)
      if (parameter->extent != nullptr) call.operands.push_back(reference(*parameter->extent));
    add({.kind = StmtKind::Evaluate, .expr = make(std::move(call))});
    part_.callees = {&reduction_};
  }

  const Function& finish() {
    part_.body = &module_.statements.emplace_back(Stmt{.range = reduction_.body->range, .children = statements_});
    return part_;
  }

  std::vector<Expr*> componentsOf(Variable& variable) {
    std::vector<Expr*> places;
    addComponents(reference(variable), places);
    return places;
  }

  void addComponents(Expr* whole, std::vector<Expr*>& places) {
    const Type& type = whole->type;
    for (std::uint32_t i = 0; type.isStruct() && i < type.record->fields.size(); ++i) {
      addComponents(
          make({.kind = ExprKind::Member, .index = i, .type = type.record->fields[i].type, .operands = {whole}}),
          places);
    }
    for (std::uint32_t i = 0; type.isArray() && i < type.length; ++i) {
      addComponents(make({.kind = ExprKind::Index,
                          .type = *type.element,
                          .operands = {whole, constant(i, Type::of(Scalar::Int))}}),
                    places);
    }
    if (type.isScalar()) return places.push_back(whole);
    for (std::uint8_t lane = 0; type.isNumeric() && lane < type.width; ++lane)
      places.push_back(
          make({.kind = ExprKind::Swizzle, .lanes = {lane}, .type = Type::of(type.scalar), .operands = {whole}}));
  }

  /// Null if the total stays as it is.
  Expr* apply(const FoldPlan& plan, std::size_t component, Expr* total, Expr* element, bool zeroWins) {
    const FoldPlan::Component& how = plan.operators[component];
    const bool compares =
        how.keepsNan || std::ranges::count(plan.guards, component, &FoldPlan::NanGuard::component) != 0;
    const Scalar scalar = total->type.scalar, wide = promoted(scalar);
    Expr *left = converted(total, wide), *right = converted(element, wide);
    const auto arithmetic = [&](Operator op) {
      return converted(make({.kind = ExprKind::Binary,
                             .op = op,
                             .zeroWins = zeroWins && scalar == Scalar::Float,
                             .type = Type::of(wide),
                             .operands = {left, right}}),
                       scalar);
    };
    const auto extreme = [&](Operator op) {
      // The intrinsics also put -0 below +0, which a comparison does not, and which costs a CPU more.
      if (isReal(scalar) && !compares) {
        return make({.kind = ExprKind::Builtin,
                     .builtin = op == Operator::Less ? Builtin::Min : Builtin::Max,
                     .type = total->type,
                     .operands = {left, right}});
      }
      Expr* wins = test(op, right, left);
      return choice(isReal(scalar) ? test(Operator::Or, wins, isNan(how.keepsNan ? right : left)) : wins, element,
                    total);
    };
    const auto logic = [&](Operator op) {
      return converted(test(op, converted(left, Scalar::Bool), converted(right, Scalar::Bool)), scalar);
    };
    switch (how.fold) {
      case Fold::Chosen:
      case Fold::First: return nullptr;
      case Fold::Last: return element;
      case Fold::Sum: return arithmetic(Operator::Add);
      case Fold::Product: return arithmetic(Operator::Multiply);
      case Fold::Min: return extreme(Operator::Less);
      case Fold::Max: return extreme(Operator::Greater);
      case Fold::BitAnd: return arithmetic(Operator::BitAnd);
      case Fold::BitOr: return arithmetic(Operator::BitOr);
      case Fold::BitXor: return arithmetic(Operator::BitXor);
      case Fold::All: return logic(Operator::And);
      case Fold::Any: return logic(Operator::Or);
    }
    BRCC_UNREACHABLE("a fold");
  }

  Module& module_;
  const Function& reduction_;
  Function& part_;
  Variable *element_, *result_;
  std::vector<const Stmt*> statements_;
};

}  // namespace

std::optional<Number> identityOf(Fold fold, Scalar scalar) {
  const Number span = std::ldexp(Number{1}, static_cast<int>(bitsOf(scalar)));
  const Number least = isReal(scalar) ? -HUGE_VALL : isSigned(scalar) ? -span / 2 : 0;
  const Number most = isReal(scalar) ? HUGE_VALL : least + span - 1;
  switch (fold) {
    case Fold::Chosen:
    case Fold::First:
    case Fold::Last: return std::nullopt;
    case Fold::Sum:
    case Fold::BitOr:
    case Fold::BitXor:
    case Fold::Any: return 0;
    case Fold::Product:
    case Fold::All: return 1;
    case Fold::Min: return most;
    case Fold::Max: return least;
    case Fold::BitAnd: return isSigned(scalar) ? -1 : most;
  }
  BRCC_UNREACHABLE("a fold");
}

const Function& makeOperator(Module& module, const Function& reduction, const FoldPlan& plan, bool zeroWins) {
  std::vector<Variable*> parameters = reduction.parameters;
  for (Variable*& parameter : parameters) parameter = &module.variables.emplace_back(*parameter);
  PartBuilder builder(module, reduction, parameters);
  return plan.operators.empty() ? std::move(builder).guardedBody(plan)
                                : std::move(builder).operatorAlone(plan, zeroWins);
}

const Function& makeMappingFold(Module& module, const Function& reduction, const FoldPlan& plan,
                                const Function& foldOperator) {
  Function& fold = module.madeFunctions.emplace_back(foldOperator);
  fold.elementMap = &PartBuilder(module, reduction, fold.parameters).elementMap(plan);
  return fold;
}

}  // namespace brcc::sema
