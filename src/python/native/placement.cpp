#include "python/native/placement.h"

#include <algorithm>

namespace brcc::python {
namespace {

/// The same for the buffer that a struct's field has to itself, and that field's number. Null unless the view keeps to
/// one field.
std::optional<std::pair<Layout, unsigned>> inOneField(Layout view, const signature::Element& stored) {
  const npy_intp structBytes = stored.bytes, within = view.offset % structBytes;
  const auto leaf = std::ranges::find_if(stored.leaves, [&](const signature::Leaf& each) {
    return within >= each.offset && within < each.offset + each.type.bytes();
  });
  if (leaf == stored.leaves.end()) return std::nullopt;
  const npy_intp fieldBytes = leaf->type.bytes();
  Layout inside = view;
  inside.offset = within - leaf->offset;
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    inside.strides[axis] %= structBytes;
    view.strides[axis] = view.strides[axis] / structBytes * fieldBytes + inside.strides[axis];
  }
  view.offset = view.offset / structBytes * fieldBytes + inside.offset;
  if (inside.reach().first < 0 || inside.reach().second > fieldBytes) return std::nullopt;
  return std::pair(view, static_cast<unsigned>(leaf - stored.leaves.begin()));
}

}  // namespace

std::optional<embedding::Placement> placementOf(const Layout& given, const ElementType& stored,
                                                const ElementType& wanted, const Sizes& sizes) {
  const std::optional<Shape> elements = wanted.elementsIn(given.shape);
  const Shape extents(sizes.dimensions().rbegin(), sizes.dimensions().rend());
  if (!elements || countOf(*elements) != countOf(extents)) return std::nullopt;
  embedding::Placement placement{.rank = sizes.rank, .shape = sizes.extents, .strides = stridesOf(sizes.extents)};
  std::optional<Layout> view = given.reshaped(wanted.arrayShapeOf(extents));
  if (!view || countOf(extents) == 0) return view ? std::optional(placement) : std::nullopt;

  if (wanted.lanes() != 1 && view->strides.back() != view->itemBytes()) return std::nullopt;
  if (!stored.isStoredAs(wanted) &&
      (stored.element().leaves.size() != 1 || stored.element().bytes != stored.element().leaves[0].type.bytes())) {
    const auto inField = !isRecord(wanted.element()) ? inOneField(*view, stored.element()) : std::nullopt;
    if (!inField) return std::nullopt;
    std::tie(view, placement.field) = *inField;
  }
  const npy_intp unit = wanted.element().bytes;
  // A view counts its elements in 31 bits.
  if (view->offset % unit != 0 || std::cmp_greater((view->reach().second - view->reach().first) / unit, maxElements))
    return std::nullopt;
  placement.first = view->offset / unit;
  for (unsigned axis = 0; axis < sizes.rank; ++axis) {
    const npy_intp stride = view->strides[sizes.rank - 1 - axis];
    if (sizes.extents[axis] == 1) continue;
    if (stride % unit != 0) return std::nullopt;
    placement.strides[axis] = static_cast<std::int32_t>(stride / unit);
  }
  return placement;
}

}  // namespace brcc::python
