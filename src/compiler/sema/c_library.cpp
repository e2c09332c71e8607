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

bool isLibraryFunction(std::string_view name) {
  // Each of these also has a form that ends in f.
  constexpr std::string_view math =
      " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh drem erf erfc exp exp10 exp2 expm1 fabs fdim"
      " finite floor fma fmax fmin fmod frexp gamma hypot ilogb isfinite isinf isnan isnormal j0 j1 jn ldexp lerp "
      "lgamma"
      " log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder rint round roundeven scalb"
      " scalbn signbit significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn ";
  constexpr std::string_view others =
      " abs clock clone daylight div drand48 exit ffs free index labs lrand48 rand random remove rename rindex select"
      " srand srandom system time timezone ";
  const auto isIn = [](std::string_view list, std::string_view word) {
    return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
  };
  return isIn(math, name) || isIn(others, name) || (name.ends_with('f') && isIn(math, name.substr(0, name.size() - 1)));
}

}  // namespace brcc::sema
