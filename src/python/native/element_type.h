// The elements of streams as NumPy holds them: a struct is a structured dtype, and a vector is a last axis.
#pragma once

#include <memory>

#include "core/signature/element.h"
#include "python/native/shape.h"
#include "runtime/binding/binding.h"

namespace brcc::python {

class ElementType {
public:
  explicit ElementType(signature::Element element);
  /// An array does not say whether its last axis is a vector, so this takes a short one to be. Raises `TypeError` for
  /// a dtype that no kernel has.
  static std::shared_ptr<const ElementType> likeliestFor(nb::handle dtype, const Shape& shape);

  const signature::Element& element() const { return element_; }
  nb::handle dtype() const { return dtype_; }
  /// The length of the last axis; 1 if there is none.
  unsigned lanes() const { return lanes_; }

  bool hasDtype(nb::handle dtype) const;
  /// Whether it is a `float2` or a `double2`.
  bool mayBeComplex() const;
  /// Whether a stream of either serves as one of the other.
  bool isStoredAs(const ElementType& other) const;

  Shape arrayShapeOf(Shape elements) const;
  /// Nothing if the array's last axis is not a vector of this type.
  std::optional<Shape> elementsIn(Shape array) const;

private:
  ElementType(signature::Element element, nb::object dtype, unsigned lanes);

  signature::Element element_;
  nb::object dtype_;
  unsigned lanes_;
};

using SharedType = std::shared_ptr<const ElementType>;

/// The signature describes a vector such as `double3` as a struct, but NumPy has it as any other vector.
inline bool isRecord(const signature::Element& element) { return element.isStruct() && !element.wideVector; }

bool areSameDtype(nb::handle a, nb::handle b);

/// Of a struct, or of a vector's component.
nb::object dtypeOf(const signature::Element& element);

}  // namespace brcc::python
