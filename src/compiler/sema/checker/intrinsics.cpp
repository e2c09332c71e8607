// Calls of what the language supplies.
#include <algorithm>

#include "compiler/sema/checker/checker.h"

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
    case Result::Counts: return Type::of(Scalar::Int, operands.width);
    case Result::Floats: return Type::of(Scalar::Float, words);
    case Result::Ints: return Type::of(Scalar::Int, words);
    case Result::UInts: return Type::of(Scalar::UInt, words);
    case Result::Doubles: return Type::of(Scalar::Double, words / 2);
    case Result::Float4: return Type::of(Scalar::Float, 4);
    case Result::Position: return Type::of(Scalar::Int, 4);
    case Result::Nothing: break;
  }
  return Type::none();
}

/// C's functions on reals take ints as doubles. Those of Stanford's dialect, and AMD's under `-a`, take them as floats.
bool takesAsDoubles(std::span<Expr* const> arguments, const Type& reals, const auto& options) {
  const auto isInt = [](const Expr* argument) { return argument->type.isScalar() && argument->type.isInteger(); };
  return reals.scalar == Scalar::Float && options.dialect != Dialect::Stanford && !options.isLenient &&
         std::ranges::all_of(arguments, isInt);
}

bool roundsToWhole(Builtin builtin) {
  using enum Builtin;
  return builtin == Floor || builtin == Ceil || builtin == Trunc || builtin == Round || builtin == RoundAway ||
         builtin == Rint;
}

}  // namespace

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
    type.scalar = bitsOf(type.scalar) == 64 ? Scalar::Double : Scalar::Float;
  if (row.operands == Operands::Real3) {
    if (type.width < 3) return reject(*arguments[0], "vectors of three components");
    type.width = 3;
  }
  if (row.operands == Operands::Float4) {
    if (type.width != 4 && type.width != 1) return reject(*arguments[0], "four components");
    return Type::of(Scalar::Float, 4);
  }
  const bool takesWords = row.operands == Operands::Word || row.operands == Operands::Bits;
  if (takesWords && arguments[0]->isWeak && row.result != Result::Doubles) type.scalar = Scalar::Float;
  if (row.operands == Operands::Word && type.wordCount() != 1) return reject(*arguments[0], "one 32-bit word");
  if (row.operands == Operands::Bits) {
    if (type.wordCount() > 4) return reject(*arguments[0], "at most four 32-bit words");
    if (row.result == Result::Doubles && type.wordCount() % 2 != 0)
      return reject(*arguments[0], "two 32-bit words for each double");
  }
  return type;
}

Expr* Checker::callBuiltin(const syntax::Expr& source, Builtin builtin) {
  const BuiltinInfo& row = info(builtin);
  if (row.operands == Operands::Atomic) return atomic(source, builtin);
  Expr expr{.kind = ExprKind::Builtin, .builtin = builtin, .range = source.range};
  if (builtin == Builtin::Round && (options_.dialect == Dialect::Stanford || source.word.text == "roundf"))
    expr.builtin = Builtin::RoundAway;
  for (const syntax::Expr* operand : source.operands) expr.operands.push_back(value(*operand));
  if (expr.operands.size() != row.arity) {
    report<Diag::ArgumentCount>(source.range, source.word.text, row.arity, expr.operands.size());
    return error(source.range);
  }
  auto type = operandType(source, row, expr.operands);
  if (!type) return error(source.range);
  if (builtin == Builtin::Rotate) type->scalar = promoted(expr.operands[0]->type.scalar);
  const std::string_view name = source.word.text;
  const bool isInC =
      row.source == BuiltinInfo::Source::C || row.source == BuiltinInfo::Source::AmdAndC || row.name != name;
  // C's `fabs`, `fmin` and `fmax` give reals for integers too.
  const bool givesReal = type->isInteger() && row.name != name && name.starts_with('f');
  const auto isSignedInt = [](const Expr* operand) { return isSigned(promoted(operand->type.scalar)); };
  if (givesReal && type->scalar == Scalar::UInt && std::ranges::any_of(expr.operands, isSignedInt))
    type->scalar = Scalar::LongLong;
  const bool hasSuffixF = row.name != name && name.ends_with('f');
  const bool widensInts = isInC && !hasSuffixF && takesAsDoubles(expr.operands, *type, options_);
  // These need no arithmetic on reals.
  if (widensInts && roundsToWhole(builtin)) return realOfInts(expr.operands[0]);
  if (widensInts && builtin == Builtin::Fmod && expr.operands[1]->constant > 0 &&
      commonType(expr.operands).scalar == promoted(expr.operands[0]->type.scalar))
    return realOfInts(binary(Operator::Remainder, source.word, expr.operands[0], expr.operands[1], source.range));
  if (hasSuffixF || widensInts) type->scalar = hasSuffixF ? Scalar::Float : Scalar::Double;
  for (Expr*& operand : expr.operands)
    operand = convert(hasSuffixF ? convertScalar(operand, Scalar::Float) : operand, *type);
  expr.type = resultOf(row.result, *type);
  expr.isFunctionOfInts = widensInts && expr.type.scalar == Scalar::Double;
  noteBrook(builtin == Builtin::Abs ? type->scalar == Scalar::UInt : !isInC);

  Expr* result = row.arity == 0 || row.operands == Operands::Bits ? make(std::move(expr)) : arithmetic(std::move(expr));
  if (row.arity == 0) notePositionUse(result, builtin != Builtin::Instance, source.range);
  // The magnitude of the least int is no int.
  if (givesReal && !hasSuffixF)
    return realOfInts(builtin == Builtin::Abs && type->scalar == Scalar::Int ? convertScalar(result, Scalar::UInt)
                                                                             : result);
  return result->type.isNumeric() && result->type.scalar == Scalar::Bool ? convertScalar(result, Scalar::Int) : result;
}

Expr* Checker::realOfInts(Expr* integer) {
  Expr* real = convertScalar(integer, Scalar::Double);
  real->isWeak = !options_.isLenient;
  real->isFunctionOfInts = real->isWeak && !isLong(integer->type.scalar);
  return real;
}

/// `frexp(x, e)`, `modf(x, whole)` and `sincos(x, s, c)` have outputs, so each becomes the call of a function that is
/// made for it.
Expr* Checker::callSplitting(const syntax::Expr& source, std::optional<Builtin> result,
                             std::initializer_list<Builtin> outputs) {
  if (source.operands.size() != 1 + outputs.size()) {
    report<Diag::ArgumentCount>(source.range, source.word.text, 1 + outputs.size(), source.operands.size());
    return error(source.range);
  }
  noteBrook();
  Expr* number = value(*source.operands[0]);
  auto type = operandType(source, info(Builtin::Fraction), {&number, 1});
  if (!type) return error(source.range);
  std::vector<Expr*> places;
  for (const syntax::Expr* place : std::span(source.operands).subspan(1)) places.push_back(expression(*place));
  // What is made from ints follows the type of the outputs, and an exponent needs all of its bits.
  const bool isOfInts = number->isFunctionOfInts || takesAsDoubles({&number, 1}, *type, options_);
  const bool widensInt = isOfInts && (result == Builtin::Significand || places[0]->type.scalar == Scalar::Double);
  if (isOfInts) type->scalar = widensInt ? Scalar::Double : Scalar::Float;

  const Range range = source.range;
  Variable& input = module_.variables.emplace_back(Variable{"x", range, *type, Storage::Value});
  Stmt& body = module_.statements.emplace_back(Stmt{.fallsThrough = !result, .range = range});
  Function& function = module_.madeFunctions.emplace_back(Function{.name = source.word.text,
                                                                   .range = range,
                                                                   .result = result ? *type : Type::none(),
                                                                   .parameters = {&input},
                                                                   .body = &body,
                                                                   .returns = result ? 1U : 0U});
  const auto partOfInput = [&](Builtin part) {
    return make({.kind = ExprKind::Builtin,
                 .builtin = part,
                 .range = range,
                 .type = *type,
                 .operands = {reference(input, range)}});
  };
  const auto add = [&](StmtKind kind, const Expr* expr) {
    body.children.push_back(&module_.statements.emplace_back(Stmt{.kind = kind, .range = range, .expr = expr}));
  };

  Expr call{.kind = ExprKind::Call,
            .isWeak = widensInt,
            .range = range,
            .type = function.result,
            .function = &function,
            .operands = {convert(number, *type)}};
  for (const Builtin part : outputs) {
    Variable& output = module_.variables.emplace_back(Variable{"part", range, *type, Storage::Reference});
    function.parameters.push_back(&output);
    add(StmtKind::Evaluate, assign(reference(output, range), partOfInput(part), range));
    call.operands.push_back(argument(places[call.operands.size() - 1], output, function));
  }
  if (result) add(StmtKind::Return, partOfInput(*result));
  return make(std::move(call));
}

const Vout* Checker::voutNamedBy(const Expr& named, std::string_view user) {
  if (named.type.isError()) return nullptr;
  const Vout* vout = context_->function != nullptr ? context_->function->voutOf(named.variable) : nullptr;
  if (vout == nullptr) report<Diag::InvalidArgument>(named.range, user, "a 'vout' parameter", spell(named.type));
  return vout;
}

/// `push(e)` is `all[next++] = e`.
Expr* Checker::push(const syntax::Expr& source) {
  if (source.operands.size() != 1) {
    report<Diag::ArgumentCount>(source.range, "push", 1, source.operands.size());
    return error(source.range);
  }
  const Vout* vout = voutNamedBy(*expression(*source.operands[0]), "push");
  if (vout == nullptr) return error(source.range);

  const Range range = source.range;
  Expr* current = make({.kind = ExprKind::Current, .range = range, .type = vout->next->type});
  Expr* following = binary(Operator::Add, source.word, current, constant(1, Scalar::UInt, range), range);
  Expr* position = assign(reference(*vout->next, range), following, range);
  position->yieldsOld = true;
  Expr* slot = make({.kind = ExprKind::Index,
                     .range = range,
                     .type = vout->element->type,
                     .operands = {reference(*vout->all, range), position}});
  return assign(slot, reference(*vout->element, source.operands[0]->range), range);
}

Expr* Checker::indexof(const syntax::Expr& source) {
  const Expr* operand = expression(*source.operands[0]);
  if (operand->type.isError()) return error(source.range);
  const Storage storage = operand->kind == ExprKind::Variable ? operand->variable->storage : Storage::Local;
  const bool isVout = context_->function != nullptr && context_->function->voutOf(operand->variable) != nullptr;
  if (!isStream(storage) && storage != Storage::Scatter && !isVout) {
    report<Diag::InvalidIndexof>(operand->range);
    return error(source.range);
  }
  Expr* position = positionOf(*operand, source.range);
  notePositionUse(position, false, source.range);
  Expr* floats = convertScalar(position, Scalar::Float);
  floats->isIndexof = true;
  return floats;
}

/// That of the thread, unless the stream is an input, which may have been resized.
Expr* Checker::positionOf(const Expr& stream, Range range) {
  Expr expr{.kind = ExprKind::Builtin, .builtin = Builtin::Instance, .range = range, .type = Type::of(Scalar::Int, 4)};
  if (stream.kind == ExprKind::Variable && stream.variable->storage == Storage::Stream) {
    Variable*& position = stream.variable->position;
    if (position == nullptr)
      position = &module_.variables.emplace_back(Variable{"indexof", range, expr.type, Storage::Value});
    position->isPosition = true;
    expr.kind = ExprKind::Variable;
    expr.variable = position;
  }
  return make(std::move(expr));
}

}  // namespace brcc::sema
