#include "compiler/sema/own_position.h"

#include "compiler/sema/walk.h"

namespace brcc::sema {
namespace {

/// Whether that component of the value is the thread's position along the axis.
bool isPosition(const Expr& value, unsigned lane, unsigned axis) {
  switch (value.kind) {
    case ExprKind::Builtin: return value.builtin == Builtin::Instance && lane == axis;
    case ExprKind::Swizzle: return isPosition(*value.operands[0], value.lanes[lane], axis);
    case ExprKind::Convert: return bitsOf(value.type.scalar) >= 32 && isPosition(*value.operands[0], lane, axis);
    case ExprKind::Variable: {
      const Variable& variable = *value.variable;
      if (variable.isPosition) return lane == axis;
      return variable.storage == Storage::Local && variable.writes == 1 && variable.initializer != nullptr &&
             isPosition(*variable.initializer, lane, axis);
    }
    default: return false;
  }
}

bool isOwnElement(const Expr& place) {
  bool isOwn = !place.type.isArray();
  for (const Expr* part = &place; part->kind != ExprKind::Variable; part = part->operands[0]) {
    const Expr& array = *part->operands[0];
    const bool isInElement = array.kind == ExprKind::Member || !array.type.isArray();
    if (part->kind != ExprKind::Index || isInElement) continue;
    const Expr& index = *part->operands[1];
    for (unsigned lane = 0; lane < index.type.width; ++lane)
      isOwn &= isPosition(index, lane, index.type.width > 1 ? lane : array.type.rank() - 1);
  }
  return isOwn;
}

}  // namespace

bool storesAtOwnPosition(const Function& kernel, std::string_view scatter) {
  bool isSo = true;
  forEachWrite(*kernel.body, [&](const Expr& place, const Expr*) {
    const Variable* root = place.root();
    if (root != nullptr && root->storage == Storage::Scatter && root->name == scatter) isSo &= isOwnElement(place);
  });
  return isSo;
}

}  // namespace brcc::sema
