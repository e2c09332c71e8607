#include "python/native/axes.h"

#include <algorithm>
#include <numeric>

namespace brcc::python {
namespace {

std::size_t axisNamedBy(nb::handle axis, std::size_t axes) {
  return axisAmong(nb::cast<npy_intp>(nb::module_::import_("operator").attr("index")(axis)), axes);
}

llvm::SmallVector<bool> foldedAxes(nb::handle axis, std::size_t axes) {
  llvm::SmallVector<bool> areFolded(axes);
  for (const nb::handle each : nb::isinstance<nb::tuple>(axis) ? nb::borrow<nb::tuple>(axis) : nb::make_tuple(axis))
    if (std::exchange(areFolded[axisNamedBy(each, axes)], true)) raiseValueError("'axis' has an axis twice");
  return areFolded;
}

}  // namespace

std::pair<nb::object, nb::object> takeAxis(const Kernel& kernel, nb::handle named) {
  if (!named.is_valid() || std::ranges::count(kernel.parameters(), "axis", &Parameter::declaredName) != 0)
    return {nb::none(), nb::borrow(named)};
  const nb::object rest = named.attr("copy")();
  return {rest.attr("pop")("axis", nb::none()), rest};
}

Shape shapeWithout(nb::handle axis, const Shape& input) {
  const llvm::SmallVector<bool> areFolded = foldedAxes(axis, input.size());
  Shape shape;
  for (std::size_t i = 0; i < input.size(); ++i)
    if (!areFolded[i]) shape.push_back(input[i]);
  return shape;
}

void restoreAxes(Operand& output, nb::handle axis, const Shape& input) {
  const llvm::SmallVector<bool> areFolded = foldedAxes(axis, input.size());
  Shape kept = input;
  for (std::size_t i = 0; i < input.size(); ++i)
    if (areFolded[i]) kept[i] = 1;
  if (output.shape() == kept) return;
  if (const Shape wanted = shapeWithout(axis, input); output.shape() != wanted) {
    raiseValueError("{} has elements of shape {}, but must have {} or {}", output.parameter().subject,
                    toText(output.shape()), toText(wanted), toText(kept));
  }
  output.use(output.view().attr("reshape")(tupleOf(output.parameter().type->arrayShapeOf(kept))));
}

void moveLast(Operand& operand, nb::handle axis) {
  const std::size_t axes = operand.shape().size(), moved = axisNamedBy(axis, axes);
  if (moved == axes - 1) return;
  Shape order(operand.parameter().type->arrayShapeOf(operand.shape()).size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + moved, order.begin() + moved + 1, order.begin() + axes);
  operand.use(operand.view().attr("transpose")(tupleOf(order)));
}

}  // namespace brcc::python
