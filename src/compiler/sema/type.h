// The types of kernel code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/signature/element.h"
#include "core/support/source.h"

namespace brcc::sema {

using signature::Encoding;
using signature::Scalar;

/// C's integer promotion.
constexpr Scalar promoted(Scalar scalar) { return scalar < Scalar::Int ? Scalar::Int : scalar; }

struct Record;

struct Type {
  /// An Error stands for something already reported, and goes with any other type.
  enum class Kind : std::uint8_t { Error, Void, Numeric, Struct, Array };

  Kind kind = Kind::Error;
  Scalar scalar = Scalar::Int;
  std::uint8_t width = 1;
  std::uint32_t length = 0;  ///< Of an array; 0 if only the stream knows.
  const Type* element = nullptr;
  const Record* record = nullptr;
  // These do not make it another type.
  std::string_view alias;  ///< How the user wrote it, if that is not its plain name.
  bool isConst = false;    ///< By way of a typedef.
  bool isEnum = false;
  Encoding encoding = Encoding::Plain;  ///< Kernels compute in float all the same.
  bool isInt64 = false;                 ///< See `signature::Numeric`.

  static constexpr Type of(Scalar scalar, unsigned width = 1) {
    return {Kind::Numeric, scalar, static_cast<std::uint8_t>(width)};
  }
  static constexpr Type none() { return {Kind::Void}; }

  bool isError() const { return kind == Kind::Error; }
  bool isVoid() const { return kind == Kind::Void; }
  bool isNumeric() const { return kind == Kind::Numeric; }
  bool isInteger() const { return isNumeric() && !isReal(scalar); }
  bool isScalar() const { return isNumeric() && width == 1; }
  bool isStruct() const { return kind == Kind::Struct; }
  bool isArray() const { return kind == Kind::Array; }

  /// The number of array dimensions, and what is left without them.
  unsigned rank() const { return isArray() ? 1 + element->rank() : 0; }
  const Type& innermost() const { return isArray() ? element->innermost() : *this; }
  /// Too wide for a slot of four words, as `double3` is.
  bool isWide() const { return isNumeric() && wordCount() > 4; }
  /// The scalars and vectors in a value, where each component of a wide vector counts.
  std::uint64_t leafCount() const;
  bool containsArray() const;
  /// The array, if this is a struct that holds nothing else, as a matrix is; or null.
  const Type* onlyArray() const;
  /// Its components take a 32-bit word each, or two.
  std::uint32_t wordCount() const;

  bool operator==(const Type& other) const;
};

struct Field {
  std::string_view name;
  Range range;
  Type type;
  std::uint32_t firstLeaf = 0;
  std::uint32_t firstWord = 0;
};

struct Record {
  std::string_view name;  ///< The tag, or else the first typedef.
  bool isTagged = false;
  std::vector<Field> fields;
  std::uint32_t leafCount = 0;
  std::uint32_t wordCount = 0;
  std::uint32_t depth = 1;
  std::uint32_t packing = 0;  ///< Of the `#pragma pack` that it is under, if any.
  bool containsArray = false;
};

/// For words such as `unsigned short4`. Nothing for `long` and nonsense.
std::optional<Type> builtinType(std::string_view words);

/// For `half`, `fixed`, `shortfixed` and their vectors, `longlong2`, `uint32_t` and their like. A program's own name
/// wins.
std::optional<Type> unreservedType(std::string_view word);

/// An array's elements, or the value itself, as the host lays them out.
signature::Element elementOf(const Type& declared);
signature::Extents extentsOf(const Type& type);

/// The plain name, which C++ accepts too if it is not an array.
std::string plainName(const Type& type);
/// As the user wrote it.
std::string spell(const Type& type);
/// Such as `float tile[16][16]`.
std::string declarationOf(const Type& type, std::string_view name);

}  // namespace brcc::sema
