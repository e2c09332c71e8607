// What a stream's elements are made of.
#pragma once

#include <vector>

#include "brook/StreamData.h"
#include "runtime/device/device.h"

namespace brcc::runtime {

struct Field {
  brook::BRformat type;
  device::Format format;
  std::size_t hostOffset;

  /// Those of one component, which may be two lanes.
  std::size_t scalarBytes() const;
  unsigned width() const { return format.bytes() / scalarBytes(); }
  /// Whether it is of floats or doubles.
  bool isReal() const;
  /// The number that a component stands for, in an element as the host lays it out.
  double componentOf(const std::byte* element, unsigned component) const;
  bool operator==(const Field&) const = default;
};

struct ElementType {
  /// Throws if the fields do not fit in the host's type.
  explicit ElementType(const brook::StreamData::ElementType& described);
  /// As C lays out a struct of these.
  explicit ElementType(std::span<const brook::BRformat> formats);
  explicit ElementType(brook::BRformat format) : ElementType(std::span(&format, 1)) {}

  /// Whether the host holds the elements exactly as a buffer does.
  bool isPacked() const { return fields.size() == 1 && fields[0].format.bytes() == hostSize; }
  bool hasPadding() const;
  /// Whether each channel of an array of these is aligned, if the array is.
  bool isAligned() const;
  /// The same fields, as C lays them out.
  ElementType aligned() const;
  bool operator==(const ElementType&) const = default;

  std::vector<Field> fields;
  std::size_t hostSize = 0;
};

device::Format formatOf(brook::BRformat type);

}  // namespace brcc::runtime
