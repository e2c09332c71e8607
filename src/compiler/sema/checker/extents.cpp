// `extent(g)`. A parameter that it is applied to gets a hidden one with its sizes, which each caller supplies in turn.
#include "compiler/sema/checker/checker.h"

namespace brcc::sema {
namespace {

bool isSizedByCaller(const Variable& variable) {
  return isStream(variable.storage) || variable.storage == Storage::Gather || variable.storage == Storage::Scatter;
}

}  // namespace

Expr* Checker::extent(const syntax::Expr& source) {
  noteBrook();
  if (source.operands.size() != 1) {
    report<Diag::ArgumentCount>(source.range, "extent", 1, source.operands.size());
    return error(source.range);
  }
  const Expr* measured = expression(*source.operands[0]);
  if (measured->type.isArray() || (measured->kind == ExprKind::Variable && isStream(measured->variable->storage)))
    return extentOf(*measured, source.range);
  if (!measured->type.isError())
    report<Diag::InvalidArgument>(measured->range, "extent", "a stream, a gather, a scatter or an array",
                                  spell(measured->type));
  return error(source.range);
}

Expr* Checker::extentOfParameter(Variable& parameter, Range range) {
  if (context_->function->isReduction && !parameter.type.isArray())
    report<Diag::NotInReduction>(range, "the extent of a stream");
  if (parameter.extent == nullptr)
    parameter.extent =
        &module_.variables.emplace_back(Variable{"extent", range, Type::of(Scalar::Int, 4), Storage::Value});
  return reference(*parameter.extent, range);
}

Expr* Checker::extentOf(const Expr& measured, Range range) {
  // A row has the first sizes of its array.
  const Expr* whole = &measured;
  while (measured.type.isArray() && whole->kind == ExprKind::Index) whole = whole->operands[0];
  const bool isGiven = whole->kind == ExprKind::Variable && isSizedByCaller(*whole->variable);
  if (isGiven && !measured.type.isArray()) return extentOfParameter(*whole->variable, range);

  const auto sizeOf = [&](unsigned axis) {
    return make({.kind = ExprKind::Swizzle,
                 .lanes = {static_cast<std::uint8_t>(axis)},
                 .range = range,
                 .type = Type::of(Scalar::Int),
                 .operands = {extentOfParameter(*whole->variable, range)}});
  };
  const signature::Extents lengths = extentsOf(measured.type);
  Expr sizes{.kind = ExprKind::Construct, .range = range, .type = Type::of(Scalar::Int, 4)};
  for (unsigned axis = 0; axis < 4; ++axis) {
    const bool exists = axis < lengths.size();
    Expr* size = exists && isGiven ? sizeOf(axis) : constant(exists ? lengths.rbegin()[axis] : 1, Scalar::Int, range);
    // The last index of a scatter runs on through any further dimensions of its stream. That of a gather does not.
    const bool runsOn =
        exists && isGiven && whole->variable->storage == Storage::Scatter && axis + 1 == whole->type.rank();
    for (unsigned other = axis + 1; runsOn && other < 4; ++other)
      size = binary(Operator::Multiply, {"*", range}, size, sizeOf(other), range);
    sizes.operands.push_back(size);
  }
  return make(std::move(sizes));
}

}  // namespace brcc::sema
