#include "compiler/sema/c_library.h"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

namespace brcc::sema {

using enum Scalar;

const LibraryConstant* findLibraryConstant(std::string_view name) {
#define CONSTANT(type, macro) \
  LibraryConstant { #macro, type, macro }
  static constexpr LibraryConstant constants[] = {
      CONSTANT(Double, M_E),         CONSTANT(Double, M_LOG2E),    CONSTANT(Double, M_LOG10E),
      CONSTANT(Double, M_LN2),       CONSTANT(Double, M_LN10),     CONSTANT(Double, M_PI),
      CONSTANT(Double, M_PI_2),      CONSTANT(Double, M_PI_4),     CONSTANT(Double, M_1_PI),
      CONSTANT(Double, M_2_PI),      CONSTANT(Double, M_2_SQRTPI), CONSTANT(Double, M_SQRT2),
      CONSTANT(Double, M_SQRT1_2),   CONSTANT(Double, DBL_MAX),    CONSTANT(Double, DBL_MIN),
      CONSTANT(Double, DBL_EPSILON), CONSTANT(Float, FLT_MAX),     CONSTANT(Float, FLT_MIN),
      CONSTANT(Float, FLT_EPSILON),  CONSTANT(Float, INFINITY),    CONSTANT(Int, INT_MAX),
      CONSTANT(Int, INT_MIN),        CONSTANT(UInt, UINT_MAX),     CONSTANT(Int, SHRT_MAX),
      CONSTANT(Int, SHRT_MIN),       CONSTANT(Int, USHRT_MAX),     CONSTANT(Int, UCHAR_MAX)};
#undef CONSTANT
  const auto* found = std::ranges::find(constants, name, &LibraryConstant::name);
  return found != std::end(constants) ? found : nullptr;
}

std::optional<Scalar> findLibraryType(std::string_view name) {
  using Entry = std::pair<std::string_view, Scalar>;
  static constexpr Entry types[] = {{"int8_t", Char},     {"uint8_t", UChar}, {"int16_t", Short},
                                    {"uint16_t", UShort}, {"int32_t", Int},   {"uint32_t", UInt}};
  const auto* found = std::ranges::find(types, name, &Entry::first);
  return found != std::end(types) ? std::optional(found->second) : std::nullopt;
}

}  // namespace brcc::sema
