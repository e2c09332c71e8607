// Types, variables and their initialisers.
#include <algorithm>
#include <utility>

#include "compiler/sema/checker/checker.h"
#include "compiler/sema/constants.h"
#include "compiler/syntax/words.h"
#include "core/support/limits.h"

namespace brcc::sema {
namespace {

constexpr std::uint64_t longestStream = 1U << 31;

std::size_t depthOf(const Type& type) {
  return type.isArray() ? 1 + depthOf(*type.element) : type.isStruct() ? type.record->depth : 0;
}

/// `auto` and `register` have lost their meaning there.
bool isQualifierOfCpp(std::string_view word) {
  constexpr std::string_view words[] = {"const",   "volatile", "static",   "extern",
                                        "typedef", "inline",   "__inline", "__inline__"};
  return std::ranges::find(words, word) != std::end(words);
}

bool isConstantInitializer(const Expr& expr) {
  if (expr.hasOwnEffect()) return false;
  if (expr.kind == ExprKind::Builtin && expr.operands.empty()) return false;
  if (expr.kind == ExprKind::Variable && !expr.variable->isConst) return false;
  return std::ranges::all_of(expr.operands, [](const Expr* operand) { return isConstantInitializer(*operand); });
}

/// Since C++11, a brace list takes no conversion that could change its value.
bool isNarrowedInBraces(const Expr& entry, const Type& to) {
  if (!entry.type.isScalar() || !to.isScalar() || entry.type == to) return false;
  const Scalar from = entry.type.scalar;
  if (isReal(from) && !isReal(to.scalar)) return true;
  if (entry.constant) return !isReal(from) && convertConstant(*entry.constant, from, to.scalar) != entry.constant;
  const bool isWider = isReal(from) == isReal(to.scalar) && bitsOf(to.scalar) > bitsOf(from);
  return !isWider || (isSigned(from) && !isSigned(to.scalar));
}

}  // namespace

Type Checker::baseType(const syntax::Specifiers& specifiers) {
  if (specifiers.keyword.text == "union") {
    report<Diag::NotInKernels>(specifiers.keyword.range, "a union", reinterpretingAdvice);
    if (specifiers.body != nullptr) declare(specifiers.type, {}, Space::Tag);
    return {};
  }
  if (specifiers.body != nullptr)
    return specifiers.keyword.text == "enum" ? defineEnum(specifiers) : defineStruct(specifiers);
  if (specifiers.type.empty()) return {};
  return namedType(specifiers.type, specifiers.keyword.empty() ? Space::Ordinary : Space::Tag);
}

Type Checker::namedType(const syntax::Name& name, Space space) {
  if (const auto builtin = builtinType(name.text)) {
    noteBrook(builtin->width > 1 && (builtin->scalar == Scalar::Bool || name.text.starts_with("signed")));
    return noteOptional(*builtin, name);
  }
  if (syntax::isBuiltinTypeWord(name.text.substr(0, name.text.find(' ')))) {
    report<Diag::Unsupported>(name.range, fmt::format("the type '{}'", name.text),
                              name.text.ends_with("double")
                                  ? "reals have 32 or 64 bits"
                                  : "integers have one size everywhere, so use int or long long");
    return {};
  }
  // As in C++, a tag alone names its type.
  const Symbol* symbol = find(name, space);
  if (symbol == nullptr || !std::holds_alternative<Type>(symbol->meaning)) {
    const Symbol* other = find(name, space == Space::Tag ? Space::Ordinary : Space::Tag);
    if (other != nullptr && (space == Space::Ordinary || other->meaning.index() == 0)) symbol = other;
  }
  if (symbol != nullptr && symbol->meaning.index() == 0) return {};
  if (const auto unreserved = unreservedType(name.text); unreserved && symbol == nullptr) {
    noteBrook(unreserved->encoding != Encoding::Plain && context_->function != nullptr);
    return noteOptional(*unreserved, name);
  }
  if (symbol == nullptr || !std::holds_alternative<Type>(symbol->meaning)) {
    reportUnknown(name, true);
    return {};
  }
  Type type = std::get<Type>(symbol->meaning);
  type.alias = name.text;
  return type;
}

Type Checker::noteOptional(const Type& type, const syntax::Name& name) {
  const bool isOptional =
      type.isWide() || syntax::isLongVectorType(name.text) || syntax::isReducedPrecisionType(name.text);
  if (isOptional) context_->use->optionalTypes.push_back(name.text);
  context_->use->hasWideTypes |= type.isWide() || isLong(type.scalar);
  return type;
}

Type Checker::defineStruct(const syntax::Specifiers& specifiers) {
  const Nesting nesting(*this, specifiers.range);
  Record record{.name = specifiers.type.text, .isTagged = !specifiers.type.empty()};
  if (context_->use->item != nullptr) record.packing = context_->use->item->packing();
  std::unordered_map<std::string_view, Range> names;
  bool isValid = true;
  for (const syntax::Declaration* source : specifiers.body->fields) {
    allowQualifiers(*source->specifiers, {}, "a field");
    const Type base = baseType(*source->specifiers);
    for (const syntax::Declarator* declarator : source->declarators) {
      const syntax::Name& name = declarator->name;
      const Type type = declaredType(base, *declarator, false);
      isValid &= checkObjectType(type, *declarator, "a field");
      if (declarator->initializer != nullptr)
        report<Diag::NotInKernels>(declarator->initializer->range, "an initialiser on a field", "");
      if (const auto [other, isNew] = names.try_emplace(name.text, name.range); !isNew) {
        report<Diag::Redefinition>(name.range, name.text).note(other->second, "the other definition is here");
      }
      record.fields.push_back({name.text, name.range, type, record.leafCount, record.wordCount});
      record.wordCount += type.wordCount();
      record.leafCount += type.leafCount();
      record.depth = std::max<std::size_t>(record.depth, 1 + depthOf(type));
      record.containsArray |= type.containsArray();
      if (record.leafCount > limits::arrayElements)
        diagnostics_->exceed(name.range, "the size of this struct", limits::arrayElements);
      if (record.depth > limits::typeNesting)
        diagnostics_->exceed(name.range, "the nesting of types", limits::typeNesting);
    }
  }
  if (record.fields.empty()) report<Diag::NotInKernels>(specifiers.range, "an empty struct", "");

  Type type;
  if (isValid && !record.fields.empty()) {
    type = {.kind = Type::Kind::Struct, .record = &module_.records.emplace_back(std::move(record))};
    if (context_->scope == 0) context_->use->records.push_back(type.record);
  }
  declare(specifiers.type, {type}, Space::Tag);
  return type;
}

Type Checker::defineEnum(const syntax::Specifiers& specifiers) {
  std::int64_t next = 0;
  for (const syntax::Declarator* enumerator : specifiers.body->enumerators) {
    if (enumerator->initializer != nullptr)
      next = integerConstant(*enumerator->initializer, "an enumerator").value_or(0);
    if (next < INT32_MIN || next > UINT32_MAX)
      report<Diag::NotConstant>(enumerator->name.range, "an enumerator", "of 32 bits");
    declare(enumerator->name, {static_cast<std::int32_t>(next++)});
  }
  const Type type{.kind = Type::Kind::Numeric, .isEnum = true};
  declare(specifiers.type, {type}, Space::Tag);
  return type;
}

std::optional<std::int64_t> Checker::integerConstant(const syntax::Expr& source, std::string_view what) {
  const Expr* expr = value(source);
  if (expr->constant && expr->type.isInteger()) return static_cast<std::int64_t>(bitsOfInteger(*expr->constant));
  if (!expr->type.isError()) report<Diag::NotConstant>(source.range, what, "integer");
  return std::nullopt;
}

Type Checker::declaredType(Type base, const syntax::Declarator& declarator, bool isParameter) {
  const syntax::Name& name = declarator.name;
  if (!declarator.pointer.empty()) {
    report<Diag::NotInKernels>(declarator.pointer.range, declarator.pointer.text == "*" ? "pointers" : "references",
                               "");
    return {};
  }
  if (declarator.sizes.size() + depthOf(base) > limits::typeNesting) {
    diagnostics_->exceed(name.range, "the nesting of types", limits::typeNesting);
  }
  for (std::size_t i = declarator.sizes.size(); i-- > 0 && !base.isError();) {
    std::int64_t length = 0;
    if (const syntax::Expr* size = declarator.sizes[i]) {
      const auto known = integerConstant(*size, "the size of an array");
      if (known && *known <= 0) report<Diag::ArraySize>(size->range, name.text, "must have a size above zero");
      if (!known || *known <= 0) return {};
      length = *known;
      const std::uint64_t limit = isParameter ? longestStream : limits::arrayElements;
      if (static_cast<Number>(length) * base.leafCount() > limit)
        diagnostics_->exceed(size->range, "the size of this array", limit);
    } else if (!isParameter && (i != 0 || declarator.initializer == nullptr)) {
      report<Diag::ArraySize>(name.range, name.text, "needs a size");
      return {};
    }
    base = {.kind = Type::Kind::Array,
            .length = static_cast<std::uint32_t>(length),
            .element = &module_.elementTypes.emplace_back(base)};
  }
  return base;
}

bool Checker::checkObjectType(const Type& type, const syntax::Declarator& declarator, std::string_view what) {
  if (!declarator.stream.empty())
    report<Diag::NotInKernels>(declarator.stream.range, "a stream that is not a parameter", "");
  if (type.innermost().isVoid()) report<Diag::InvalidType>(declarator.name.range, what, spell(type));
  return !type.isError() && !type.innermost().isVoid();
}

void Checker::allowQualifiers(const syntax::Specifiers& specifiers, std::initializer_list<std::string_view> allowed,
                              std::string_view what) {
  for (const syntax::Name& qualifier : specifiers.qualifiers) {
    if (std::ranges::find(allowed, qualifier.text) == allowed.end()) {
      report<Diag::MisplacedQualifier>(qualifier.range, qualifier.text, what);
    }
    noteNeverCpp(!isQualifierOfCpp(qualifier.text));
  }
}

void Checker::declaration(const syntax::Declaration& source, std::vector<const Stmt*>& statements) {
  const syntax::Specifiers& specifiers = *source.specifiers;
  if (specifiers.body == nullptr && source.declarators.empty() && !specifiers.keyword.empty()) return;
  const Type base = baseType(specifiers);
  if (specifiers.type.empty() && specifiers.keyword.empty() && !source.declarators.empty()) {
    report<Diag::MissingType>(source.declarators[0]->name.range, source.declarators[0]->name.text);
  }
  for (const syntax::Declarator* declarator : source.declarators) {
    if (specifiers.find("typedef") != nullptr) {
      allowQualifiers(specifiers, {"typedef", "const"}, "a typedef");
      // The host may have a pointer typedef beside one that kernels use.
      if (context_->scope == 0 && !declarator->pointer.empty() && source.declarators.size() > 1) continue;
      Type type = declaredType(base, *declarator, false);
      type.isConst = isConst(specifiers, base);
      if (!declarator->stream.empty())
        report<Diag::NotInKernels>(declarator->stream.range, "a typedef of a stream", "; put '<>' on each parameter");
      if (type.isStruct() && specifiers.body != nullptr && type.record->name.empty())
        module_.records.back().name = declarator->name.text;
      declare(declarator->name, {type});
    } else if (context_->scope == 0 && specifiers.find("const") == nullptr) {
      context_->use->definesVariable = true;
    } else {
      const Variable* declared = variable(specifiers, base, *declarator);
      statements.push_back(&module_.statements.emplace_back(
          Stmt{.kind = StmtKind::Declare, .range = declarator->name.range, .variable = declared}));
    }
  }
}

Variable* Checker::variable(const syntax::Specifiers& specifiers, const Type& base,
                            const syntax::Declarator& declarator) {
  const syntax::Name& name = declarator.name;
  const bool isGlobal = context_->scope == 0;
  Variable& variable =
      module_.variables.emplace_back(Variable{name.text, name.range, declaredType(base, declarator, false)});
  variable.isConst = isConst(specifiers, base);
  variable.storage = isGlobal                               ? Storage::Global
                     : specifiers.find("shared") != nullptr ? Storage::Shared
                                                            : Storage::Local;
  if (!checkObjectType(variable.type, declarator, "a variable")) variable.type = {};
  if (isGlobal) {
    allowQualifiers(specifiers, {"const", "static", "extern"}, "a constant");
  } else {
    variable.isVolatile = specifiers.find("volatile") != nullptr;
    const bool isShared = variable.storage == Storage::Shared;
    allowQualifiers(
        specifiers,
        {"const", "auto", "register", "shared", isShared ? "" : "volatile", variable.isConst ? "static" : ""},
        isShared ? "a shared variable" : "a local variable");
  }

  if (variable.storage == Storage::Shared) {
    checkShared(variable, declarator);
  } else if (declarator.initializer != nullptr) {
    variable.initializer = initializer(*declarator.initializer, variable.type);
    variable.writes = 1;
    if (isGlobal && !isConstantInitializer(*variable.initializer)) {
      report<Diag::NotConstant>(declarator.initializer->range, "the initialiser at file scope", "expression");
    }
  } else if (variable.isConst) {
    report<Diag::UninitializedConst>(name.range, name.text);
  }
  if (isGlobal) variable.globals = std::exchange(context_->globals, {});
  declare(name, {&variable});
  return &variable;
}

void Checker::checkShared(Variable& variable, const syntax::Declarator& declarator) {
  if (context_->function->groupSize == 0) report<Diag::NeedsGroup>(variable.range, "shared memory");
  if (declarator.initializer != nullptr) {
    report<Diag::InvalidShared>(declarator.initializer->range, variable.name, "cannot have an initialiser");
    variable.type = {};
  }
  if (!variable.type.isError()) context_->function->shared.variables.push_back(&variable);
}

/// The entries of a brace list that are still to be placed. One may have been checked without finding its place yet.
struct Checker::ListCursor {
  std::span<const syntax::Expr* const> entries;
  Expr* pending = nullptr;
};

Expr* Checker::initializer(const syntax::Expr& source, Type& type) {
  if (source.kind != syntax::ExprKind::List) {
    Expr* expr = value(source);
    if (type.isArray() && type.length == 0) type.length = 1;
    return convert(expr, type);
  }
  if (type.isError()) return error(source.range);
  const Nesting nesting(*this, source.range);
  // A struct that holds only an array of rows, as a matrix does, may be given its rows without braces around them all.
  const bool isMatrix = type.onlyArray() != nullptr && !type.onlyArray()->element->isScalar();
  const bool listsRows = isMatrix && source.operands.size() > 1 && source.operands[0]->kind == syntax::ExprKind::List;
  const syntax::Expr* const rows = &source;
  noteBrook(listsRows);
  ListCursor list{source.operands};
  if (listsRows) list.entries = {&rows, 1};
  Expr* result = fillFrom(list, type);
  result->range = source.range;
  noteBrook(!list.entries.empty());
  if (!list.entries.empty()) report<Diag::TooManyInitializers>(list.entries[0]->range, spell(type));
  return result;
}

/// Takes entries until `type` is full. As in C, the braces of an inner aggregate may be left out.
Expr* Checker::fillFrom(ListCursor& list, Type& type) {
  std::vector<Expr*> parts;
  const bool isOpen = type.isArray() && type.length == 0;
  const std::size_t capacity = type.isArray() ? type.length : type.isStruct() ? type.record->fields.size() : type.width;
  for (std::size_t used = 0; !list.entries.empty() && (isOpen || used < capacity); ++used) {
    Type part = type.isArray()    ? *type.element
                : type.isStruct() ? type.record->fields[used].type
                                  : Type::of(type.scalar);
    const syntax::Expr& entry = *list.entries[0];
    if (isOpen && (used + 1) * part.leafCount() > limits::arrayElements) {
      diagnostics_->exceed(entry.range, "the size of this array", limits::arrayElements);
    }
    if (entry.kind == syntax::ExprKind::List) {
      parts.push_back(initializer(entry, part));
    } else {
      if (list.pending == nullptr) list.pending = value(entry);
      const Type& found = list.pending->type;
      if (!part.isScalar() && !found.isError() && found != part &&
          !(part.isNumeric() && found.isNumeric() && found.width > 1)) {
        parts.push_back(fillFrom(list, part));
        continue;
      }
      if (type.isNumeric() && found.isNumeric()) {
        part.width = std::min<std::size_t>(found.width, capacity - used);
        used += part.width - 1;
      }
      noteBrook(isNarrowedInBraces(*list.pending, part));
      parts.push_back(convert(std::exchange(list.pending, nullptr), part));
    }
    list.entries = list.entries.subspan(1);
  }
  if (isOpen) type.length = std::max<std::size_t>(parts.size(), 1);
  noteBrook(type.isNumeric() && type.width > 1);  // In C++98, vectors have constructors.
  return make({.kind = ExprKind::Construct, .type = type, .operands = std::move(parts)});
}

}  // namespace brcc::sema
