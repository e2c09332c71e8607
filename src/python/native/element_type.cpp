#include "python/native/element_type.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <bit>

#include "python/native/errors.h"

namespace brcc::python {
namespace {

using namespace signature;

nb::object dtypeOfComponent(Numeric type) {
  constexpr std::array<int, 4> reals{0, 0, NPY_FLOAT32, NPY_FLOAT64},
      signeds{NPY_INT8, NPY_INT16, NPY_INT32, NPY_INT64}, unsigneds{NPY_UINT8, NPY_UINT16, NPY_UINT32, NPY_UINT64};
  const auto& bySize = type.encoding != Encoding::Plain ? unsigneds
                       : isReal(type.scalar)            ? reals
                       : isSigned(type.scalar)          ? signeds
                                                        : unsigneds;
  return nb::steal(reinterpret_cast<PyObject*>(PyArray_DescrFromType(bySize[std::countr_zero(type.componentBytes())])));
}

unsigned lanesOf(const Element& element) {
  return isRecord(element) ? 1 : element.bytes / element.leaves[0].type.componentBytes();
}

/// A scalar of that dtype, or the vector that the last axis of `shape` may be.
Numeric likeliestNumeric(nb::handle dtype, const Shape& shape) {
  constexpr npy_intp maxLanes = 4;
  for (std::size_t scalar = 0; scalar < scalarNames.size(); ++scalar) {
    Numeric type{static_cast<Scalar>(scalar)};
    if (type.scalar == Scalar::Bool || !areSameDtype(dtype, dtypeOfComponent(type))) continue;
    if (!shape.empty() && shape.back() > 1 && shape.back() <= maxLanes) type.width = shape.back();
    return type;
  }
  raiseTypeError("a stream cannot hold {}", nb::str(dtype).c_str());
}

/// Adds what a field of that dtype holds, which may be an array.
void addLikeliestLeaves(nb::handle dtype, std::uint32_t offset, std::vector<Leaf>& leaves) {
  const nb::object base = dtype.attr("base");
  Element element{.bytes = nb::cast<std::uint32_t>(base.attr("itemsize"))};
  if (base.attr("names").is_none()) {
    Shape shape;
    for (const nb::handle size : dtype.attr("shape")) shape.push_back(nb::cast<npy_intp>(size));
    element = Element::of(likeliestNumeric(base, shape));
  } else {
    for (const nb::handle name : base.attr("names")) {
      const nb::object field = base.attr("fields")[name];
      addLikeliestLeaves(field[0], nb::cast<std::uint32_t>(field[1]), element.leaves);
    }
  }
  const auto bytes = nb::cast<std::uint32_t>(dtype.attr("itemsize"));
  for (std::uint32_t start = 0; start < bytes; start += element.bytes)
    for (const Leaf& leaf : element.leaves) leaves.push_back({leaf.type, "", offset + start + leaf.offset});
}

}  // namespace

bool areSameDtype(nb::handle a, nb::handle b) {
  return a.is(b) ||
         PyArray_EquivTypes(reinterpret_cast<PyArray_Descr*>(a.ptr()), reinterpret_cast<PyArray_Descr*>(b.ptr()));
}

nb::object dtypeOf(const Element& element) {
  if (!isRecord(element)) return dtypeOfComponent(element.leaves[0].type);
  nb::list names, formats, offsets;
  for (const Member& member : element.members) {
    Shape shape(member.extents.begin(), member.extents.end());
    if (lanesOf(member.element) != 1) shape.push_back(lanesOf(member.element));
    names.append(member.name);
    formats.append(nb::make_tuple(dtypeOf(member.element), tupleOf(shape)));
    offsets.append(member.offset);
  }
  nb::dict layout;
  layout["names"] = names;
  layout["formats"] = formats;
  layout["offsets"] = offsets;
  layout["itemsize"] = element.bytes;
  return nb::module_::import_("numpy").attr("dtype")(layout);
}

ElementType::ElementType(Element element) : ElementType(element, dtypeOf(element), lanesOf(element)) {}

ElementType::ElementType(Element element, nb::object dtype, unsigned lanes)
    : element_(std::move(element)), dtype_(std::move(dtype)), lanes_(lanes) {}

SharedType ElementType::likeliestFor(nb::handle dtype, const Shape& shape) {
  if (dtype.attr("names").is_none())
    return std::make_shared<ElementType>(Element::of(likeliestNumeric(dtype, shape.size() > 1 ? shape : Shape())));
  Element element{.bytes = nb::cast<std::uint32_t>(dtype.attr("itemsize"))};
  addLikeliestLeaves(dtype, 0, element.leaves);
  if (element.leaves.empty()) raiseTypeError("a stream cannot hold a struct without fields");
  return std::make_shared<ElementType>(ElementType(std::move(element), nb::borrow(dtype), 1));
}

bool ElementType::hasDtype(nb::handle dtype) const { return areSameDtype(dtype_, dtype); }

bool ElementType::mayBeComplex() const {
  const Numeric type = element_.leaves[0].type;
  return lanes_ == 2 && isReal(type.scalar) && type.encoding == Encoding::Plain;
}

bool ElementType::isStoredAs(const ElementType& other) const {
  const auto layoutOf = [](const Leaf& leaf) {
    return std::tuple(leaf.type.scalar, leaf.type.width, leaf.type.encoding, leaf.offset);
  };
  return element_.bytes == other.element_.bytes &&
         std::ranges::equal(element_.leaves, other.element_.leaves, {}, layoutOf, layoutOf);
}

Shape ElementType::arrayShapeOf(Shape elements) const {
  if (lanes_ != 1) elements.push_back(lanes_);
  return elements;
}

std::optional<Shape> ElementType::elementsIn(Shape array) const {
  if (lanes_ != 1 && (array.empty() || array.pop_back_val() != lanes_)) return std::nullopt;
  return array;
}

}  // namespace brcc::python
