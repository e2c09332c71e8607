// `atomicAdd` and its like.
#include "compiler/sema/checker/checker.h"

namespace brcc::sema {

Expr* Checker::atomic(const syntax::Expr& source, Builtin builtin) {
  noteBrook();
  if (source.operands.size() != info(builtin).arity) {
    report<Diag::ArgumentCount>(source.range, source.word.text, info(builtin).arity, source.operands.size());
    return error(source.range);
  }
  const syntax::Expr& first = *source.operands[0];
  if (first.kind == syntax::ExprKind::Forbidden) {
    report<Diag::NotInKernels>(first.range, first.word.text, "; an atomic takes the element itself, with no '&'");
    return error(source.range);
  }
  Expr* place = value(first);
  if (place->type.isError() || !checkAtomicTarget(source, builtin, *place)) return error(source.range);
  markWritten(*place);

  Expr expr{.kind = ExprKind::Atomic,
            .builtin = builtin,
            .range = source.range,
            .type = Type::of(place->type.scalar, place->type.width),
            .operands = {place}};
  for (const syntax::Expr* operand : std::span(source.operands).subspan(1))
    expr.operands.push_back(convert(value(*operand), expr.type));
  Expr* result = make(std::move(expr));
  if (context_->function != nullptr) context_->function->atomics.push_back(result);
  return result;
}

bool Checker::checkAtomicTarget(const syntax::Expr& source, Builtin builtin, const Expr& place) {
  const auto reject = [&](std::string_view wanted, std::string_view given) {
    report<Diag::InvalidArgument>(place.range, source.word.text, wanted, given);
    return false;
  };
  const Variable* variable = place.root();
  if (variable == nullptr || (variable->storage != Storage::Scatter && variable->storage != Storage::Shared))
    return reject("an element of a scatter or of shared memory",
                  variable != nullptr ? variable->name : spell(place.type));

  const bool isCas = builtin == Builtin::AtomicCAS;
  const bool takesReals =
      !isCas && builtin != Builtin::AtomicAnd && builtin != Builtin::AtomicOr && builtin != Builtin::AtomicXor;
  const Type& type = place.type;
  if (!type.isNumeric() || bitsOf(type.scalar) < 32 || (isReal(type.scalar) && !takesReals) ||
      (isCas && !type.isScalar()))
    return reject(isCas        ? "one integer of 32 or 64 bits"
                  : takesReals ? "numbers of 32 or 64 bits"
                               : "integers of 32 or 64 bits",
                  spell(type));
  return markAtomic(place, source.word.text);
}

bool Checker::markAtomic(const Expr& place, std::string_view user) {
  place.root()->hasAtomics = true;
  const Expr* whole = &place;
  while (whole->kind != ExprKind::Variable && whole->operands[0]->type.isNumeric()) whole = whole->operands[0];
  if (whole->type.innermost().encoding == Encoding::Plain) return true;
  report<Diag::InvalidArgument>(place.range, user, "elements of 32 or 64 bits", spell(whole->type));
  return false;
}

}  // namespace brcc::sema
