#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

#include "compiler/stub/source_writer.h"

namespace brcc::stub {

using sema::Builtin;
using sema::Expr;
using sema::ExprKind;
using sema::Operator;
using sema::Scalar;

namespace {

std::string literal(sema::Number number, Scalar scalar) {
  if (isLong(scalar))
    return number == INT64_MIN ? "LLONG_MIN" : fmt::format("{:.0f}{}LL", number, isSigned(scalar) ? "" : "U");
  const auto value = static_cast<double>(number);
  if (scalar == Scalar::Bool) return value != 0 ? "true" : "false";
  if (!std::isfinite(value)) {
    return fmt::format("{}({})", sourceNameOf(scalar),
                       std::isnan(value) ? "NAN"
                       : value > 0       ? "HUGE_VAL"
                                         : "-HUGE_VAL");
  }
  if (isReal(scalar)) {
    std::string text =
        scalar == Scalar::Float ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return scalar == Scalar::Float ? text + 'f' : text;
  }
  const auto integer = static_cast<std::int64_t>(value);
  if (scalar == Scalar::Int) return value == -0x1p31 ? "INT_MIN" : std::to_string(integer);
  return scalar == Scalar::UInt ? fmt::format("{}u", integer) : fmt::format("{}({})", sourceNameOf(scalar), integer);
}

/// The function that stands for an operator which C++ leaves undefined for some scalar operands.
std::string_view safeFunction(Operator op, Scalar scalar) {
  if (isReal(scalar)) return {};
  switch (op) {
    case Operator::Add: return isSigned(scalar) ? "add" : "";
    case Operator::Subtract: return isSigned(scalar) ? "sub" : "";
    case Operator::Multiply: return isSigned(scalar) ? "mul" : "";
    case Operator::Negate: return isSigned(scalar) ? "neg" : "";
    case Operator::Divide: return "div";
    case Operator::Remainder: return "rem";
    case Operator::ShiftLeft: return "shl";
    case Operator::ShiftRight: return "shr";
    case Operator::BitAnd:
    case Operator::BitOr:
    case Operator::BitXor:
    case Operator::Less:
    case Operator::Greater:
    case Operator::LessEqual:
    case Operator::GreaterEqual:
    case Operator::Equal:
    case Operator::NotEqual:
    case Operator::And:
    case Operator::Or:
    case Operator::Comma:
    case Operator::Complement:
    case Operator::Not: break;
  }
  return {};
}

bool hasEffects(const Expr& expr) {
  return expr.hasOwnEffect() ||
         std::ranges::any_of(expr.operands, [](const Expr* operand) { return hasEffects(*operand); });
}

bool isBraceList(const Expr& expr) {
  return expr.kind == ExprKind::Construct && (expr.type.isArray() || (expr.type.isStruct() && !expr.operands.empty()));
}

/// The expression below any swizzles, and the letters that they pick from it.
std::pair<const Expr*, std::string> withoutSwizzles(const Expr& expr) {
  if (expr.kind != ExprKind::Swizzle) return {&expr, std::string("xyzw", expr.type.isNumeric() ? expr.type.width : 0)};
  const auto [base, inner] = withoutSwizzles(*expr.operands[0]);
  std::string letters;
  for (unsigned i = 0; i < expr.type.width; ++i) letters += inner[expr.lanes[i]];
  return {base, letters};
}

}  // namespace

std::string SourceWriter::expression(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::Constant: return literal(*expr.constant, expr.type.scalar);
    case ExprKind::Variable: return variableName(*expr.variable);
    case ExprKind::Convert: return converted(operand(*expr.operands[0]), expr.operands[0]->type.scalar, expr.type);
    case ExprKind::Swizzle: return swizzle(expr);
    case ExprKind::Construct: return construct(expr);
    case ExprKind::Member:
      return fmt::format("{}.{}", operand(*expr.operands[0]),
                         cppName(expr.operands[0]->type.record->fields[expr.index].name));
    case ExprKind::Index: return index(expr);
    case ExprKind::Unary:
    case ExprKind::Binary: return operation(expr);
    case ExprKind::Conditional:
      if (expr.operands[0]->type.width > 1) return fmt::format("brk::select({})", list(expr.operands));
      return fmt::format("{} ? {} : {}", operand(*expr.operands[0]), operand(*expr.operands[1]),
                         operand(*expr.operands[2]));
    case ExprKind::Assign: return assignment(expr, true);
    case ExprKind::Current: return body_->current;
    case ExprKind::Call: return call(expr);
    case ExprKind::Builtin: return builtin(expr);
    case ExprKind::Atomic: return atomic(expr);
    case ExprKind::Print: return print(expr);
    case ExprKind::Assert: return fmt::format("brk::require({}, {})", list(expr.operands), expr.index);
    case ExprKind::Error: break;
  }
  return {};
}

std::string SourceWriter::operand(const Expr& expr) {
  const std::string text = expression(expr);
  const bool isOperator = expr.kind == ExprKind::Unary || expr.kind == ExprKind::Binary;
  const bool isInfix =
      isOperator ? !expr.type.isScalar() || safeFunction(expr.op, expr.type.scalar).empty()
                 : expr.kind == ExprKind::Conditional || expr.kind == ExprKind::Assign || text.starts_with('-');
  return isInfix ? "(" + text + ")" : text;
}

std::string SourceWriter::list(std::span<Expr* const> exprs) {
  std::string text;
  for (const Expr* expr : exprs) {
    if (!text.empty()) text += ", ";
    text += expr->kind == ExprKind::Binary && expr->op == Operator::Comma ? operand(*expr) : expression(*expr);
  }
  return text;
}

std::string SourceWriter::effect(const Expr& expr) {
  if (expr.kind == ExprKind::Assign) return assignment(expr, false);
  return expr.type.isVoid() ? expression(expr) : "(void)" + operand(expr);
}

std::string SourceWriter::converted(std::string value, Scalar from, const sema::Type& to) {
  if (!to.isNumeric() || from == to.scalar) return value;
  const bool isPlainCast = to.isScalar() && !(isReal(from) && to.isInteger() && to.scalar != Scalar::Bool);
  return fmt::format(fmt::runtime(isPlainCast ? "static_cast<{}>({})" : "brk::to<{}>({})"), sourceNameOf(to.scalar),
                     value);
}

std::string SourceWriter::swizzle(const Expr& expr) {
  const auto [base, letters] = withoutSwizzles(expr);
  const std::string whole = operand(*base);
  if (base->type.isScalar())
    return expr.type.isScalar() ? whole : fmt::format("brk::splat<{}>({})", typeName(expr.type), whole);
  return read({.whole = whole, .letters = letters, .type = &expr.type});
}

std::string SourceWriter::construct(const Expr& expr) {
  if (expr.type.isVoid()) return effect(*expr.operands[0]);
  if (isBraceList(expr)) return compoundLiteral(expr);
  const bool areScalars = std::ranges::all_of(expr.operands, [](const Expr* part) { return part->type.isScalar(); });
  if (expr.operands.empty() || (areScalars && expr.operands.size() == expr.type.width)) {
    return fmt::format("{}({})", typeName(expr.type), list(expr.operands));
  }
  std::string text = fmt::format("brk::Join<{}>()", typeName(expr.type));
  for (const Expr* part : expr.operands) text += fmt::format("({})", operand(*part));
  return text + ".value";
}

std::string SourceWriter::braces(const Expr& expr, llvm::function_ref<std::string(const Expr&)> entry) {
  if (!isBraceList(expr)) return entry(expr);
  std::string text;
  for (const Expr* part : expr.operands) text += (text.empty() ? "" : ", ") + braces(*part, entry);
  return '{' + text + '}';
}

/// C++98 has brace lists only as initialisers, so each of these gets a function.
std::string SourceWriter::compoundLiteral(const Expr& expr) {
  std::string parameters, arguments;
  const std::string value = braces(expr, [&](const Expr& entry) {
    const char* comma = parameters.empty() ? "" : ", ";
    std::string name = fmt::format("__a{}", parameters.size());
    parameters += fmt::format("{}{} {}", comma, typeName(entry.type), name);
    arguments += comma + operand(entry);
    return name;
  });
  const std::string type = typeName(expr.type), name = *fileScope_.insert(uniqueName("make")).first;
  definitions_ += fmt::format("\ninline {0} {1}({2}) {{ const {0} __value = {3}; return __value; }}\n", type, name,
                              parameters, value);
  return fmt::format("kernels::{}({})", name, arguments);
}

/// A swizzle is no reference, so it goes through a copy.
std::string SourceWriter::atomic(const Expr& expr) {
  const std::string_view name = info(expr.builtin).name;
  if (expr.operands[0]->kind != ExprKind::Swizzle || expr.type.isScalar())
    return fmt::format("brk::{}({}, {})", name, list(expr.operands), !expr.isDropped);
  const Target place = target(*expr.operands[0], true);
  const std::string copy = temporary(expr.type), result = temporary(expr.type);
  return fmt::format("({0}{1} = {2}, {3} = {4}, {1} = brk::{5}({3}, {1}, {7}), {6}, {1})", place.setUp, result,
                     operand(*expr.operands[1]), copy, read(place), name, write(place, copy), !expr.isDropped);
}

std::string SourceWriter::index(const Expr& expr) {
  const Expr& index = *expr.operands[1];
  if (expr.operands[0]->type.isNumeric()) {
    const auto [base, letters] = withoutSwizzles(*expr.operands[0]);
    const std::string whole = operand(*base);
    if (base->type.isScalar()) return fmt::format("({}, {})", effect(index), whole);
    return fmt::format("{}[brk::laneAt(\"{}\", brk::index({}))]", whole, letters, operand(index));
  }
  const std::string array = operand(*expr.operands[0]);
  if (index.type.width > 1) return fmt::format("brk::at<{}>({}, {})", typeName(expr.type), array, operand(index));
  return index.type.scalar == Scalar::Int ? fmt::format("{}[{}]", array, list(std::span(expr.operands).last(1)))
                                          : fmt::format("{}[brk::index({})]", array, operand(index));
}

std::string SourceWriter::operation(const Expr& expr) {
  if (expr.op == Operator::Comma) {
    const std::string first = effect(*expr.operands[0]);
    return fmt::format("{}, {}", first, expression(*expr.operands[1]));
  }
  if (expr.op == Operator::Multiply && expr.zeroWins)
    return fmt::format("brk::zero_wins::mul({})", list(expr.operands));
  const std::string_view function = expr.type.isScalar() ? safeFunction(expr.op, expr.type.scalar) : "";
  if (!function.empty()) return fmt::format("brk::{}({})", function, list(expr.operands));
  const std::string first = operand(*expr.operands[0]);
  if (expr.kind == ExprKind::Unary) return fmt::format("{}{}", spell(expr.op), first);
  return fmt::format("{} {} {}", first, spell(expr.op), operand(*expr.operands[1]));
}

std::string SourceWriter::temporary(const sema::Type& type, bool isPointer) {
  std::string name = fmt::format("__t{}", ++body_->temporaryCount);
  body_->temporaries += fmt::format(" {}{} {};", typeName(type), isPointer ? "*" : "", name);
  return name;
}

SourceWriter::Target SourceWriter::target(const Expr& place, bool isRepeated) {
  auto [base, letters] = withoutSwizzles(place);
  if (base == &place || base->type.isScalar()) letters.clear();
  Target target{.whole = operand(*base), .letters = letters, .type = &place.type};
  if (isRepeated) {
    const std::string pointer = temporary(base->type, true);
    target.setUp = fmt::format("{} = &{}, ", pointer, std::exchange(target.whole, fmt::format("(*{})", pointer)));
  }
  return target;
}

std::string SourceWriter::read(const Target& target) {
  if (target.letters.size() > 1)
    return fmt::format("brk::swizzle<{}>({}, \"{}\")", typeName(*target.type), target.whole, target.letters);
  return target.letters.empty() ? target.whole : target.whole + '.' + target.letters;
}

std::string SourceWriter::write(const Target& target, std::string_view value) {
  if (target.letters.size() > 1) return fmt::format("brk::assign({}, \"{}\", {})", target.whole, target.letters, value);
  return fmt::format("{}{}{} = {}", target.whole, target.letters.empty() ? "" : ".", target.letters, value);
}

std::string SourceWriter::assignment(const Expr& expr, bool isUsed) {
  const Target place = target(*expr.operands[0], hasEffects(*expr.operands[0]) && expr.isCompoundAssignment());
  body_->current = read(place);
  const std::string old = isUsed && expr.yieldsOld ? temporary(expr.type) : "";
  const std::string saved = old.empty() ? "" : fmt::format("{} = {}, ", old, body_->current);
  std::string stored = write(place, list(std::span(expr.operands).last(1)));
  if (place.setUp.empty() && old.empty()) return stored;
  return fmt::format("({}{}{}{}{})", place.setUp, saved, stored, old.empty() ? "" : ", ", old);
}

/// An output is passed by reference where that is the same as copying it in and back.
std::string SourceWriter::call(const Expr& expr) {
  const std::vector<const sema::Variable*> parameters = expr.function->operands();
  const auto needsCopy = [&](std::size_t i) {
    const Expr& argument = *expr.operands[i];
    const auto sharesVariable = [&](const Expr* other) {
      return other != &argument && other->root() == argument.root();
    };
    return isCopiedBack(parameters[i]->storage) &&
           (argument.kind != ExprKind::Variable || argument.type != parameters[i]->type ||
            std::ranges::any_of(expr.operands, sharesVariable));
  };
  const bool hasCopies = std::ranges::any_of(std::views::iota(std::size_t{0}, expr.operands.size()), needsCopy);
  // The copies are made last, since another argument may change what they copy.
  std::string before, copying, arguments, after;
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    const Expr& argument = *expr.operands[i];
    const sema::Variable& parameter = *parameters[i];
    if (i != 0) arguments += ", ";
    if (!needsCopy(i)) {
      const std::string text = list(std::span(expr.operands).subspan(i, 1));
      const bool goesFirst = hasCopies && !parameter.takesPlace();
      const std::string passed = goesFirst ? temporary(parameter.type) : text;
      if (goesFirst) before += fmt::format("{} = {}, ", passed, text);
      arguments += passed;
      continue;
    }
    const Target place = target(argument, true);
    const std::string copy = temporary(parameter.type);
    before += place.setUp;
    copying += fmt::format("{} = {}, ", copy, converted(read(place), argument.type.scalar, parameter.type));
    arguments += copy;
    after += ", " + write(place, converted(copy, parameter.type.scalar, argument.type));
  }
  before += copying;
  std::string text = fmt::format("kernels::{}({})", functionName(*expr.function), arguments);
  if (before.empty()) return text;
  if (expr.type.isVoid()) return fmt::format("({}{}{}, void())", before, text, after);
  return fmt::format("({0}{1} = {2}{3}, {1})", before, temporary(expr.type), text, after);
}

std::string SourceWriter::print(const Expr& expr) {
  std::string text = fmt::format("brk::Message({})", expr.index);
  for (const Expr* value : expr.operands) text += fmt::format("({})", operand(*value));
  return text + ".print()";
}

std::string SourceWriter::builtin(const Expr& expr) {
  std::string name(info(expr.builtin).name);
  if (info(expr.builtin).operands == sema::BuiltinInfo::Operands::Bits)
    name = fmt::format("bits<{}>", typeName(expr.type));
  constexpr Builtin withProducts[] = {Builtin::Dot, Builtin::Cross, Builtin::Lerp, Builtin::Mad, Builtin::Normalize};
  if (expr.zeroWins && std::ranges::count(withProducts, expr.builtin) != 0) name.insert(0, "zero_wins::");
  // In C these are macros.
  if (info(expr.builtin).result == sema::BuiltinInfo::Result::Truths) name[2] = static_cast<char>(name[2] - 'a' + 'A');
  if (expr.builtin == Builtin::SignBit) name = "signBit";
  return fmt::format("brk::{}({})", name, list(expr.operands));
}

}  // namespace brcc::stub
