// Calls of sub-kernels, helpers and intrinsics.
#include <algorithm>

#include "compiler/sema/checker.h"

namespace brcc::sema {
namespace {

using Operands = BuiltinInfo::Operands;
using Result = BuiltinInfo::Result;

Type resultOf(Result result, const Type& operands) {
  const unsigned words = operands.wordCount();
  switch (result) {
    case Result::Same: return operands;
    case Result::Component: return Type::of(operands.scalar);
    case Result::Truth: return Type::of(Scalar::Bool);
    case Result::Truths: return Type::of(Scalar::Bool, operands.width);
    case Result::Floats: return Type::of(Scalar::Float, words);
    case Result::Ints: return Type::of(Scalar::Int, words);
    case Result::UInts: return Type::of(Scalar::UInt, words);
    case Result::Doubles: return Type::of(Scalar::Double, words / 2);
    case Result::Position: return Type::of(Scalar::Int, 4);
    case Result::Nothing: break;
  }
  return Type::none();
}

bool fits(const Type& argument, const Type& parameter) {
  if (!argument.isArray() || !parameter.isArray()) return argument == parameter;
  return (argument.length == 0 || argument.length >= parameter.length) && fits(*argument.element, *parameter.element);
}

}  // namespace

Expr* Checker::call(const syntax::Expr& source) {
  const syntax::Name& name = source.word;
  const auto builtin = findBuiltin(name.text);
  // A kernel of the user's hides any intrinsic. Nothing else hides one of AMD's, whose compiler saw only kernels.
  const auto items = outline_.declaring(name.text);
  const bool isAmds =
      builtin && info(*builtin).name == name.text && info(*builtin).source <= BuiltinInfo::Source::AmdAndC;
  const bool isHidden = std::ranges::any_of(items, [&](const syntax::Item* item) {
    return item->hasBody && (item->kind == syntax::ItemKind::Kernel || !isAmds);
  });
  if (builtin && !isHidden) return callBuiltin(source, *builtin);

  const Symbol* symbol = find(name);
  if (symbol != nullptr && std::holds_alternative<Variable*>(symbol->meaning) && isHidden)
    symbol = findAtFileScope(name, Space::Ordinary);
  if (symbol == nullptr) {
    reportUnknown(name, false);
  } else if (Function* const* callee = std::get_if<Function*>(&symbol->meaning)) {
    return callFunction(source, **callee);
  } else if (std::holds_alternative<Type>(symbol->meaning)) {
    return construct(source, namedType(name, Space::Ordinary));
  } else if (symbol->meaning.index() != 0) {
    report<Diag::NotCallable>(name.range, name.text).note(symbol->range, "it is declared here");
  }
  // The arguments may have errors of their own, and may be outputs.
  context_->use->isValid = false;
  for (const syntax::Expr* operand : source.operands) expression(*operand);
  return error(source.range);
}

Expr* Checker::callFunction(const syntax::Expr& source, Function& callee) {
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
  if (source.operands.size() != callee.parameters.size()) {
    report<Diag::ArgumentCount>(source.range, callee.name, callee.parameters.size(), source.operands.size())
        .note(callee.range, "it is declared here");
    return error(source.range);
  }
  if (!callee.shared.variables.empty()) {
    report<Diag::InvalidShared>(
        source.range, callee.shared.variables[0]->name,
        fmt::format("belongs to '{}', which only the host can call; pass the array as a parameter", callee.name));
  }

  Expr expr{.kind = ExprKind::Call, .range = source.range, .type = callee.result, .function = &callee};
  for (std::size_t i = 0; i < source.operands.size(); ++i) {
    expr.operands.push_back(argument(*source.operands[i], *callee.parameters[i], callee));
  }
  for (std::size_t i = 0; i < source.operands.size(); ++i) {
    if (callee.parameters[i]->position != nullptr) expr.operands.push_back(positionOf(*expr.operands[i], source.range));
  }
  callee.isCalled |= !isCheckingHostItems_;

  if (Function* caller = context_->function;
      caller != nullptr && (caller->callees.empty() || caller->callees.back() != &callee)) {
    caller->callees.push_back(&callee);
  }
  if (callee.positionUse != nullptr) notePositionUse(callee.positionUse, false, source.range);
  if (callee.groupUse != nullptr) notePositionUse(callee.groupUse, true, source.range);
  return make(std::move(expr));
}

Expr* Checker::argument(const syntax::Expr& source, const Variable& parameter, const Function& callee) {
  if (!parameter.takesPlace() && !parameter.type.isError()) return convert(value(source), parameter.type);
  Expr* place = expression(source);
  if (place->type.isError() || parameter.type.isError()) return error(source.range);
  const bool isConvertible =
      place->type.isNumeric() && parameter.type.isNumeric() && place->type.width == parameter.type.width;
  if (!isConvertible && !fits(place->type, parameter.type)) {
    report<Diag::InvalidArgument>(source.range, callee.name,
                                  fmt::format("'{}' for '{}'", spell(parameter.type), parameter.name),
                                  spell(place->type))
        .note(parameter.range, "the parameter is declared here");
    return error(source.range);
  }
  const bool dropsConst = place->root() != nullptr && place->root()->isConst && !parameter.isConst;
  noteBrook(parameter.type.isArray() && (dropsConst || *place->type.element != *parameter.type.element));
  if (Variable* variable = place->root()) variable->isRead |= parameter.isRead || !parameter.type.isArray();
  if (parameter.changesArgument()) markWritten(*place);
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

std::optional<Type> Checker::operandType(const syntax::Expr& source, const BuiltinInfo& row,
                                         std::span<Expr* const> arguments) {
  const auto reject = [&](const Expr& argument, std::string_view wanted) {
    if (!argument.type.isError())
      report<Diag::InvalidArgument>(argument.range, source.word.text, wanted, spell(argument.type));
    return std::nullopt;
  };
  for (const Expr* argument : arguments) {
    if (!argument->type.isNumeric()) return reject(*argument, "a scalar or a vector");
    if (row.operands == Operands::Integer && !argument->type.isInteger()) return reject(*argument, "integers");
  }
  Type type = commonType(arguments);
  if (row.operands == Operands::Real || row.operands == Operands::Real3)
    type.scalar = std::max(type.scalar, Scalar::Float);
  if (row.operands == Operands::Real3) {
    if (type.width < 3) return reject(*arguments[0], "vectors of three components");
    type.width = 3;
  }
  if (row.operands == Operands::Bits) {
    if (arguments[0]->isWeak && row.result != Result::Doubles) type.scalar = Scalar::Float;
    if (type.wordCount() > 4) return reject(*arguments[0], "at most four 32-bit words");
    if (row.result == Result::Doubles && type.wordCount() % 2 != 0)
      return reject(*arguments[0], "two 32-bit words for each double");
  }
  return type;
}

Expr* Checker::callBuiltin(const syntax::Expr& source, Builtin builtin) {
  const BuiltinInfo& row = info(builtin);
  Expr expr{.kind = ExprKind::Builtin, .builtin = builtin, .range = source.range};
  for (const syntax::Expr* operand : source.operands) expr.operands.push_back(value(*operand));
  if (expr.operands.size() != row.arity) {
    report<Diag::ArgumentCount>(source.range, source.word.text, row.arity, expr.operands.size());
    return error(source.range);
  }
  const auto type = operandType(source, row, expr.operands);
  if (!type) return error(source.range);
  for (Expr*& operand : expr.operands) operand = convert(operand, *type);
  expr.type = resultOf(row.result, *type);
  const bool isInC = row.source == BuiltinInfo::Source::C || row.source == BuiltinInfo::Source::AmdAndC ||
                     row.name != source.word.text;
  noteBrook(!isInC && builtin != Builtin::Abs);

  Expr* result = row.arity == 0 || row.operands == Operands::Bits ? make(std::move(expr)) : arithmetic(std::move(expr));
  if (row.arity == 0) notePositionUse(result, builtin != Builtin::Instance, source.range);
  return result->type.isNumeric() && result->type.scalar == Scalar::Bool ? convertScalar(result, Scalar::Int) : result;
}

Expr* Checker::indexof(const syntax::Expr& source) {
  const Expr* operand = expression(*source.operands[0]);
  if (operand->type.isError()) return error(source.range);
  const Storage storage = operand->kind == ExprKind::Variable ? operand->variable->storage : Storage::Local;
  if (!isStream(storage) && storage != Storage::Scatter) {
    report<Diag::InvalidIndexof>(operand->range);
    return error(source.range);
  }
  Expr* position = positionOf(*operand, source.range);
  notePositionUse(position, false, source.range);
  return convertScalar(position, Scalar::Float);
}

/// That of the thread, unless the stream is an input, which may have been resized.
Expr* Checker::positionOf(const Expr& stream, Range range) {
  Expr expr{.kind = ExprKind::Builtin, .builtin = Builtin::Instance, .range = range, .type = Type::of(Scalar::Int, 4)};
  if (stream.kind == ExprKind::Variable && stream.variable->storage == Storage::Stream) {
    Variable*& position = stream.variable->position;
    if (position == nullptr)
      position = &module_.variables.emplace_back(Variable{"indexof", range, expr.type, Storage::Value});
    expr.kind = ExprKind::Variable;
    expr.variable = position;
  }
  return make(std::move(expr));
}

}  // namespace brcc::sema
