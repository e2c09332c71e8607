// Names, literals, and the parts of variables.
#include <algorithm>

#include "compiler/sema/c_library.h"
#include "compiler/sema/checker/checker.h"
#include "compiler/syntax/literal.h"

namespace brcc::sema {

using Source = syntax::ExprKind;

Expr* Checker::expression(const syntax::Expr& source) {
  const Nesting nesting(*this, source.range);
  switch (source.kind) {
    case Source::Name: return name(source);
    case Source::Literal: return literal(source);
    case Source::Prefix: return source.word.text.size() == 1 ? prefix(source) : assignment(source);
    case Source::Postfix:
    case Source::Assign: return assignment(source);
    case Source::Binary: return binaryExpression(source);
    case Source::Conditional: return conditional(source);
    case Source::Call: return call(source);
    case Source::Construct: return construct(source, namedType(source.word, Space::Ordinary));
    case Source::Cast: return cast(source);
    case Source::Member: return member(source);
    case Source::Index: return index(source);
    case Source::Indexof: return indexof(source);
    case Source::Sizeof: return sizeOf(source);
    case Source::String:
      report<Diag::NotInKernels>(source.range, "a string", ", except in printf");
      return error(source.range);
    case Source::PointerCast:
      report<Diag::NotInKernels>(source.range, "a pointer cast", reinterpretingAdvice);
      return error(source.range);
    case Source::List:
    case Source::Forbidden: break;
  }
  report<Diag::NotInKernels>(source.range, source.word.text, "");
  return error(source.range);
}

Expr* Checker::asValue(Expr* expr) {
  if (expr->type.isArray()) {
    const Variable* array = expr->root();
    report<Diag::NotAValue>(expr->range, array != nullptr ? array->name : "this", "an array that needs another index");
    return error(expr->range);
  }
  if (Variable* variable = expr->root()) variable->isRead = true;
  return expr;
}

void Checker::markWritten(const Expr& place) {
  Variable* variable = place.root();
  if (variable != nullptr) ++variable->writes;
  if (place.type.isError()) return;
  if (variable == nullptr || place.kind == ExprKind::Constant) {
    report<Diag::NotAssignable>(place.range, "this, which is not a variable");
    return;
  }
  if (variable->isConst || variable->storage == Storage::Gather || variable->storage == Storage::ConstantArray) {
    const auto what = variable->isConst
                          ? fmt::format("'{}', which is const", variable->name)
                          : fmt::format("'{}', which is an input; declare it 'out' to scatter", variable->name);
    report<Diag::NotAssignable>(place.range, what).note(variable->range, "it is declared here");
    return;
  }

  for (const Expr* part = &place; part->kind != ExprKind::Variable; part = part->operands[0]) {
    const auto lanes = std::span(part->lanes).first(part->kind == ExprKind::Swizzle ? part->type.width : 0);
    if (std::ranges::any_of(lanes, [&](std::uint8_t lane) { return std::ranges::count(lanes, lane) > 1; })) {
      report<Diag::NotAssignable>(part->range, "a swizzle that repeats a component");
    }
  }
}

Expr* Checker::name(const syntax::Expr& source) {
  const syntax::Name& name = source.word;
  const Symbol* symbol = find(name);
  if (symbol == nullptr) {
    if (name.text == "true" || name.text == "false")
      return constant(name.text == "true" ? 1 : 0, Scalar::Bool, source.range);
    if (const LibraryConstant* known = findLibraryConstant(name.text)) {
      Expr* expr = constant(known->value, known->type, source.range);
      expr->isWeak = name.text.starts_with("M_") && !options_.isLenient;
      return expr;
    }
    if (findBuiltin(name.text)) {
      report<Diag::NotAValue>(source.range, name.text, "a function");
    } else {
      reportUnknown(name, false);
    }
    return error(source.range);
  }
  if (const auto* enumerator = std::get_if<std::int32_t>(&symbol->meaning)) {
    Expr* expr = constant(*enumerator, Scalar::Int, source.range);
    expr->type.isEnum = true;
    return expr;
  }
  if (Variable* const* found = std::get_if<Variable*>(&symbol->meaning)) {
    Variable& variable = **found;
    Expr expr{.kind = ExprKind::Variable, .range = source.range, .type = variable.type, .variable = &variable};
    if (variable.isConst && !variable.isVolatile && variable.initializer != nullptr)
      expr.constant = variable.initializer->constant;
    if (variable.storage == Storage::Global && !expr.constant) context_->globals.push_back(&variable);
    return make(std::move(expr));
  }
  if (symbol->meaning.index() != 0) {
    report<Diag::NotAValue>(source.range, name.text,
                            std::holds_alternative<Type>(symbol->meaning) ? "a type" : "a function")
        .note(symbol->range, "it is declared here");
  }
  return error(source.range);
}

Expr* Checker::literal(const syntax::Expr& source) {
  using Kind = syntax::Literal::Kind;
  const syntax::Literal literal = syntax::readLiteral(source.word.text);
  if (literal.kind > Kind::Integer) {
    noteBrook(source.word.text.find_first_of(".eEpP") == std::string_view::npos);  // As in `1f`.
    Expr* expr = constant(literal.real, literal.kind == Kind::Float ? Scalar::Float : Scalar::Double, source.range);
    expr->isWeak = literal.kind == Kind::UnsuffixedDouble && !options_.isLenient;
    return expr;
  }
  const auto reject = [&](std::string_view why) {
    report<Diag::InvalidLiteral>(source.range, source.word.text.substr(0, 40), why);
    return error(source.range);
  };
  if (literal.kind == Kind::Invalid) return reject("it is no number or character of C");
  if (source.word.text.ends_with('\''))
    return constant(static_cast<std::int64_t>(literal.integer), Scalar::Int, source.range);
  if (!literal.isLongLong && literal.integer <= UINT32_MAX) {
    const bool isUnsigned = literal.isUnsigned || literal.integer > INT32_MAX;
    Expr* expr = constant(literal.integer, isUnsigned ? Scalar::UInt : Scalar::Int, source.range);
    if (isUnsigned && !literal.isUnsigned && !source.word.text.starts_with('0'))
      expr->longLiteral = LongLiteral::DecimalBeyondInt;
    if (literal.isLong) expr->longLiteral = LongLiteral::SuffixL;
    return expr;
  }
  if (literal.isLong) return reject("the suffix L gives 32 bits; for 64, write LL");
  const bool isUnsigned = literal.isUnsigned || literal.integer > INT64_MAX;
  return constant(literal.integer, isUnsigned ? Scalar::ULongLong : Scalar::LongLong, source.range);
}

Expr* Checker::member(const syntax::Expr& source) {
  Expr* base = expression(*source.operands[0]);
  const std::string_view wanted = source.word.text;
  if (base->type.isError()) return base;
  if (base->type.isNumeric()) return swizzle(base, source);

  std::vector<std::string_view> names;
  for (const Field& field : base->type.isStruct() ? std::span(base->type.record->fields) : std::span<const Field>()) {
    if (field.name == wanted) {
      return make({.kind = ExprKind::Member,
                   .index = static_cast<std::uint32_t>(names.size()),
                   .range = source.range,
                   .type = field.type,
                   .operands = {base}});
    }
    names.push_back(field.name);
  }
  report<Diag::NoSuchMember>(source.word.range, spell(base->type), wanted, suggest(wanted, names));
  return error(source.range);
}

Expr* Checker::swizzle(Expr* base, const syntax::Expr& source) {
  const std::string_view letters = source.word.text;
  const std::string_view alphabet =
      std::string_view(letters.find_first_of("xyzw") == 0 ? "xyzw" : "rgba").substr(0, base->type.width);
  if (letters.size() > 4 || letters.find_first_not_of(alphabet) != std::string_view::npos) {
    report<Diag::NoSuchMember>(source.word.range, spell(base->type), letters,
                               fmt::format("; a swizzle is one to four of the letters '{}'",
                                           std::string_view("xyzw").substr(0, base->type.width)));
    return error(source.range);
  }
  Expr expr{.kind = ExprKind::Swizzle,
            .natural = base->natural,
            .isWeak = base->isWeak,
            .range = source.range,
            .type = Type::of(base->type.scalar, letters.size()),
            .operands = {base}};
  for (std::size_t i = 0; i < letters.size(); ++i) expr.lanes[i] = alphabet.find(letters[i]);
  noteNeverCpp(letters.size() > 1 || base->type.isScalar() || alphabet[0] != 'x');
  return make(std::move(expr));
}

Expr* Checker::index(const syntax::Expr& source) {
  Expr* base = expression(*source.operands[0]);
  Expr* index = value(*source.operands[1]);
  if (base->type.isError()) return base;
  // A struct that holds only an array, as a matrix does, is indexed as that array.
  if (const Type* only = base->type.onlyArray()) {
    noteBrook();
    base = make({.kind = ExprKind::Member, .range = base->range, .type = *only, .operands = {base}});
  }
  const Variable* array = base->root();
  if (index->type.isError()) return make({.kind = ExprKind::Index, .range = source.range, .operands = {base, index}});
  if (base->type.isNumeric() && base->type.width > 1) return component(base, index, source.range);
  if (!base->type.isArray()) {
    const bool isElement = base->kind == ExprKind::Variable && base->type.width == 1 && isStream(array->storage);
    report<Diag::NotAnArray>(
        base->range, spell(base->type),
        isElement ? fmt::format("; declare it as '{}[]' to reach other elements", array->name) : "");
    return error(source.range);
  }

  const unsigned rank = base->type.rank();
  if (!index->type.isNumeric() || (index->type.width > 1 && index->type.width < rank)) {
    report<Diag::InvalidIndex>(index->range, spell(index->type), fmt::format("'{}'", spell(base->type)));
    return error(source.range);
  }
  // A wider vector is welcome, so that `values[indexof(result)]` works at any rank.
  const Type& type = index->type.width > 1 ? base->type.innermost() : *base->type.element;
  if (index->type.width > rank) index = resize(index, rank);
  noteBrook(!index->type.isScalar() || !index->type.isInteger());
  // As in `g[floor(x / 2)]`.
  if (index->isFunctionOfInts && index->kind == ExprKind::Convert) index = index->operands[0];
  index = convertScalar(index, promoted(index->type.scalar));
  const bool isSized = base->type.length != 0 && array != nullptr && array->storage != Storage::Gather &&
                       array->storage != Storage::Scatter;
  if (isSized && index->constant && (*index->constant < 0 || *index->constant >= base->type.length)) {
    report<Diag::IndexOutOfRange>(index->range, static_cast<double>(*index->constant), base->type.length);
  }
  return make({.kind = ExprKind::Index, .range = source.range, .type = type, .operands = {base, index}});
}

Expr* Checker::component(Expr* vector, Expr* index, Range range) {
  Expr expr{.kind = ExprKind::Swizzle, .range = range, .type = Type::of(vector->type.scalar), .operands = {vector}};
  if (!index->type.isScalar() || !index->type.isInteger()) {
    report<Diag::InvalidIndex>(index->range, spell(index->type), fmt::format("'{}'", spell(vector->type)));
    return error(range);
  }
  if (!index->constant) {
    noteBrook(bitsOf(vector->type.scalar) == 64);  // The host's other vectors convert to pointers.
    expr.kind = ExprKind::Index;
    expr.operands.push_back(convertScalar(index, promoted(index->type.scalar)));
  } else if (index->constant >= 0 && index->constant < vector->type.width) {
    expr.lanes = {static_cast<std::uint8_t>(*index->constant)};
  } else {
    report<Diag::NotAnArray>(vector->range, spell(vector->type), fmt::format(" by {:.0f}", *index->constant));
    return error(range);
  }
  return make(std::move(expr));
}

/// The type that `sizeof` is applied to. Nothing of an expression is evaluated.
Type Checker::measuredType(const syntax::Expr& source) {
  if (source.type != nullptr) {
    allowQualifiers(*source.type, {"const", "volatile"}, "the type in a sizeof");
    return declaredType(baseType(*source.type), {.name = source.word, .sizes = source.operands}, false);
  }
  const syntax::Expr& operand = *source.operands[0];
  if (operand.kind == Source::Name) {
    const Symbol* symbol = find(operand.word);
    const bool isType = symbol != nullptr
                            ? std::holds_alternative<Type>(symbol->meaning)
                            : unreservedType(operand.word.text) || find(operand.word, Space::Tag) != nullptr;
    if (isType) return namedType(operand.word, Space::Ordinary);
  }
  return expression(operand)->type;
}

Expr* Checker::sizeOf(const syntax::Expr& source) {
  const Type type = measuredType(source);
  if (type.isError()) return error(source.range);
  const std::uint64_t count = type.isVoid() ? 0 : signature::countOf(extentsOf(type));
  if (count == 0) {
    report<Diag::InvalidOperand>(source.range, "sizeof", spell(type),
                                 type.isVoid() ? "" : "; pass its size as a constant");
    return error(source.range);
  }
  const std::uint64_t bytes = count * elementOf(type).bytes;
  return constant(bytes, bytes <= UINT32_MAX ? Scalar::UInt : Scalar::ULongLong, source.range);
}

Expr* Checker::cast(const syntax::Expr& source) {
  allowQualifiers(*source.type, {"const"}, "a cast");
  const Type type = baseType(*source.type);
  if (source.type->type.empty() && source.type->keyword.empty())
    report<Diag::MissingType>(source.type->range, "the cast");
  return construct(source, type);
}

Expr* Checker::construct(const syntax::Expr& source, const Type& type) {
  // `(S){a, b}` and `S(a, b)` take their entries as an initialiser does.
  const bool hasList = source.operands.size() == 1 && source.operands[0]->kind == Source::List;
  if (hasList || (type.isStruct() && source.operands.size() > 1)) {
    noteBrook();
    if (type.isArray() || type.isVoid()) report<Diag::InvalidType>(source.range, "a compound literal", spell(type));
    Type made = type.isArray() || type.isVoid() ? Type() : type;
    return initializer(hasList ? *source.operands[0] : syntax::Expr{Source::List, source.range, {}, source.operands},
                       made);
  }
  std::vector<Expr*> parts;
  parts.reserve(source.operands.size());

  for (const syntax::Expr* operand : source.operands) parts.push_back(value(*operand));
  if (type.isError() || std::ranges::any_of(parts, [](const Expr* part) { return part->type.isError(); }))
    return error(source.range);
  if (parts.size() == 1 && type.isVoid())
    return make({.kind = ExprKind::Construct, .range = source.range, .type = type, .operands = parts});
  if (parts.size() == 1 && type.isStruct() && parts[0]->constant == 0) {
    noteBrook();
    return make({.kind = ExprKind::Construct, .range = source.range, .type = type});
  }
  if (parts.size() == 1) {
    // A copy, since the result is neither a place nor a mere literal any more.
    Expr* converted = convert(parts[0], type, true);
    if (converted->type.isError()) return converted;
    if (converted->constant) return constant(*converted->constant, type.scalar, source.range);
    return make({.kind = ExprKind::Convert, .range = source.range, .type = type, .operands = {converted}});
  }

  unsigned width = 0;
  for (Expr*& part : parts) {
    width += part->type.width;
    noteBrook(part->type.width > 1);
    part = convert(part, type.isNumeric() ? Type::of(type.scalar, part->type.width) : type);
  }
  if (!type.isNumeric() || parts.size() > type.width) {
    report<Diag::ConstructorWidth>(source.range, spell(type), type.isNumeric() ? type.width : 0, width);
    return error(source.range);
  }
  if (width != type.width && width != 0) {
    noteBrook();
    report<Diag::UnevenConstructor>(source.range, spell(type), type.width, width,
                                    width > type.width ? "dropped" : "zero");
  }
  return make({.kind = ExprKind::Construct, .range = source.range, .type = type, .operands = std::move(parts)});
}

}  // namespace brcc::sema
