// The type of a constant, or of the elements of an array or stream, as the host lays it out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/signature/scalar.h"

namespace brcc::signature {

/// A scalar or a vector.
struct Numeric {
  Scalar scalar = Scalar::Int;
  std::uint8_t width = 1;
  Encoding encoding = Encoding::Plain;
  bool isInt64 = false;  ///< It was declared as `int64_t` or `uint64_t`, which C++ may tell from `long long`.

  std::string_view componentName() const;
  /// As C++ has it.
  std::string name() const;
  std::uint32_t componentBytes() const;
  std::uint32_t bytes() const { return width * componentBytes(); }
  std::uint32_t words() const { return width * wordsOf(scalar); }
  /// Too wide for a slot of four words, as `double3` is. Each of its components is then a leaf.
  bool isWide() const { return words() > 4; }
};

/// A scalar or vector in an element.
struct Leaf {
  Numeric type;
  std::string path;  ///< Such as `.position[2]`; empty if it is the whole element.
  std::uint32_t offset = 0;
};

/// The sizes of an array, outermost first. Empty for what is no array; 0 where only the stream knows.
using Extents = std::vector<std::uint32_t>;

std::uint32_t countOf(const Extents& extents);
/// Such as `[2][3]`.
std::string bracketsOf(const Extents& extents);

struct Member;

struct Element {
  std::string name;             ///< `float4`, or the struct's.
  std::vector<Member> members;  ///< Empty unless it is a struct.
  std::vector<Leaf> leaves;     ///< In order of declaration.
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 1;
  std::optional<Numeric> wideVector;  ///< If it is one. It is then a struct of x, y, z and perhaps w.

  static Element of(Numeric type);
  /// Places the members as a C compiler does, under `#pragma pack(packing)` if that is not 0.
  static Element ofStruct(std::string name, std::vector<Member> members, std::uint32_t packing = 0);

  bool isStruct() const;
  /// Whether each leaf lies at the first aligned offset after the one before, as if no struct were nested or packed.
  bool isFlat() const;
};

struct Member {
  std::string name;
  Element element;
  Extents extents;
  std::uint32_t offset = 0;
};

inline bool Element::isStruct() const { return !members.empty(); }

}  // namespace brcc::signature
