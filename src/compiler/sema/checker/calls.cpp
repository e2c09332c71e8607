// Calls, and those of sub-kernels and helpers in particular.
#include <algorithm>

#include "compiler/sema/checker/checker.h"

namespace brcc::sema {
namespace {

bool fits(const Type& argument, const Type& parameter) {
  if (!argument.isArray() || !parameter.isArray()) return argument == parameter;
  return (argument.length == 0 || argument.length >= parameter.length) && fits(*argument.element, *parameter.element);
}

}  // namespace

Expr* Checker::call(const syntax::Expr& source) {
  const syntax::Name& name = source.word;
  const auto builtin = findBuiltin(name.text);
  // A kernel of the user's hides any intrinsic. Nothing else hides one of AMD's, whose compiler saw only kernels.
  const auto items = visibleItems(name.text);
  const bool isAmds =
      builtin && info(*builtin).name == name.text && info(*builtin).source <= BuiltinInfo::Source::AmdAndC;
  const bool isHidden = std::ranges::any_of(items, [&](const syntax::Item* item) {
    if (item->kind == syntax::ItemKind::Type) return !isAmds;
    return item->hasBody && (item->kind == syntax::ItemKind::Kernel || !isAmds);
  });
  if (builtin && !isHidden) return callBuiltin(source, *builtin);
  if (name.text == "frexp" && !isHidden) return callSplitting(source, Builtin::Significand, {Builtin::Exponent});
  if (name.text == "modf" && !isHidden) return callSplitting(source, Builtin::Fraction, {Builtin::Trunc});
  if ((name.text == "sincos" || name.text == "sincosf") && !isHidden)
    return callSplitting(source, {}, {Builtin::Sin, Builtin::Cos});
  if (name.text == "extent" && !isHidden) return extent(source);
  if (name.text == "push" && !isHidden) return push(source);
  if (name.text == "printf" && !isHidden) return print(source);
  if (name.text == "assert" && !isHidden) return assertion(source);
  if (const auto overloads = overloadsOf(name.text); !overloads.empty())
    return callOverloaded(source, overloads, argumentsOf(source));

  const Symbol* symbol = find(name);
  if (symbol == nullptr && (unreservedType(name.text) || find(name, Space::Tag) != nullptr))
    return construct(source, namedType(name, Space::Ordinary));
  if (symbol != nullptr && std::holds_alternative<Variable*>(symbol->meaning) && isHidden)
    symbol = findAtFileScope(name, Space::Ordinary);
  if (symbol == nullptr) {
    reportUnknown(name, false);
  } else if (Function* const* callee = std::get_if<Function*>(&symbol->meaning)) {
    return callFunction(source, **callee, argumentsOf(source));
  } else if (std::holds_alternative<Type>(symbol->meaning)) {
    return construct(source, namedType(name, Space::Ordinary));
  } else if (symbol->meaning.index() != 0) {
    report<Diag::NotCallable>(name.range, name.text).note(symbol->range, "it is declared here");
  }
  // The arguments may have errors of their own, and may be outputs.
  context_->use->isValid = false;
  argumentsOf(source);
  return error(source.range);
}

std::vector<Expr*> Checker::argumentsOf(const syntax::Expr& call) {
  std::vector<Expr*> arguments;
  arguments.reserve(call.operands.size());
  for (const syntax::Expr* operand : call.operands) arguments.push_back(expression(*operand));
  return arguments;
}

Expr* Checker::callFunction(const syntax::Expr& source, Function& callee, std::span<Expr* const> arguments) {
  if (callee.body == nullptr) {
    const auto cycle = std::span(std::ranges::find(callStack_, &callee), callStack_.end());
    std::string path;
    for (const Function* function : cycle) path += fmt::format("{} -> ", function->name);
    Diagnostic& diagnostic = report<Diag::Recursion>(
        source.word.range,
        fmt::format("{}{}{}", path, cycle.empty() ? fmt::format("{} -> ", callee.name) : "", callee.name));
    diagnostic.note(callee.range, fmt::format("'{}' is defined here", callee.name));
    return error(source.range);
  }
  const std::size_t arity = callee.parameters.size() - callee.vouts.size();
  if (arguments.size() != arity) {
    report<Diag::ArgumentCount>(source.range, callee.name, arity, arguments.size())
        .note(callee.range, "it is declared here");
    return error(source.range);
  }
  if (!callee.shared.variables.empty()) {
    report<Diag::InvalidShared>(
        source.range, callee.shared.variables[0]->name,
        fmt::format("belongs to '{}', which only the host can call; pass the array as a parameter", callee.name));
  }

  Expr expr{.kind = ExprKind::Call, .range = source.range, .type = callee.result, .function = &callee};
  for (Expr* operand : arguments) {
    const Variable& parameter = *callee.parameters[expr.operands.size()];
    if (!parameter.isVout) {
      expr.operands.push_back(argument(operand, parameter, callee));
      continue;
    }
    const Vout* vout = voutNamedBy(*operand, callee.name);
    if (vout == nullptr) return error(source.range);
    for (Variable* part : {vout->next, vout->all})
      expr.operands.push_back(
          placeArgument(reference(*part, operand->range), *callee.parameters[expr.operands.size()], callee));
  }
  for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
    if (callee.parameters[i]->position != nullptr) expr.operands.push_back(positionOf(*expr.operands[i], source.range));
  }
  for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
    if (callee.parameters[i]->extent != nullptr) expr.operands.push_back(extentOf(*expr.operands[i], source.range));
  }
  callee.isCalled |= !isCheckingHostItems_;
  inheritUses(callee, source.range);
  return make(std::move(expr));
}

void Checker::inheritUses(const Function& callee, Range where) {
  if (callee.positionUse != nullptr) notePositionUse(callee.positionUse, false, where);
  if (callee.groupUse != nullptr) notePositionUse(callee.groupUse, true, where);
  Function* caller = context_->function;
  if (caller == nullptr || (!caller->callees.empty() && caller->callees.back() == &callee)) return;
  caller->callees.push_back(&callee);
  if (callee.discard != nullptr) caller->discard = callee.discard;
  caller->messages.insert(callee.messages.begin(), callee.messages.end());
  for (const Expr* atomic : callee.atomics) {
    if (std::ranges::count(caller->atomics, atomic) == 0) caller->atomics.push_back(atomic);
  }
}

Expr* Checker::argument(Expr* given, const Variable& parameter, const Function& callee) {
  if (!parameter.takesPlace() && !parameter.type.isError()) return convert(asValue(given), parameter.type);
  return placeArgument(given, parameter, callee);
}

Expr* Checker::placeArgument(Expr* place, const Variable& parameter, const Function& callee) {
  if (place->type.isError() || parameter.type.isError()) return error(place->range);
  const bool isConvertible =
      place->type.isNumeric() && parameter.type.isNumeric() && place->type.width == parameter.type.width;
  if (!isConvertible && !fits(place->type, parameter.type)) {
    report<Diag::InvalidArgument>(place->range, callee.name,
                                  fmt::format("'{}' for '{}'", spell(parameter.type), parameter.name),
                                  spell(place->type))
        .note(parameter.range, "the parameter is declared here");
    return error(place->range);
  }
  const bool dropsConst = place->root() != nullptr && place->root()->isConst && !parameter.isConst;
  noteBrook(parameter.type.isArray() && (dropsConst || (place->root() != nullptr && place->root()->isVolatile) ||
                                         *place->type.element != *parameter.type.element));
  if (Variable* variable = place->root()) variable->isRead |= parameter.isRead || !parameter.type.isArray();
  if (parameter.changesArgument()) markWritten(*place);
  if (parameter.hasAtomics && place->root() != nullptr) markAtomic(*place, callee.name);
  return place;
}

void Checker::notePositionUse(const Expr* use, bool isOfGroup, Range where) {
  Function* function = context_->function;
  noteBrook();
  if (function == nullptr) return;
  if (function->isReduction) {
    Diagnostic& diagnostic = report<Diag::NotInReduction>(where, "the position of a thread or its group");
    if (use->range.begin != where.begin) diagnostic.note(use->range, "the callee uses it here");
    return;
  }
  const Expr*& first = isOfGroup ? function->groupUse : function->positionUse;
  if (first == nullptr) first = use;
}

}  // namespace brcc::sema
