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
  static constexpr LibraryConstant constants[] = {CONSTANT(Double, M_E),          CONSTANT(Double, M_LOG2E),
                                                  CONSTANT(Double, M_LOG10E),     CONSTANT(Double, M_LN2),
                                                  CONSTANT(Double, M_LN10),       CONSTANT(Double, M_PI),
                                                  CONSTANT(Double, M_PI_2),       CONSTANT(Double, M_PI_4),
                                                  CONSTANT(Double, M_1_PI),       CONSTANT(Double, M_2_PI),
                                                  CONSTANT(Double, M_2_SQRTPI),   CONSTANT(Double, M_SQRT2),
                                                  CONSTANT(Double, M_SQRT1_2),    CONSTANT(Double, DBL_MAX),
                                                  CONSTANT(Double, DBL_MIN),      CONSTANT(Double, DBL_EPSILON),
                                                  CONSTANT(Float, FLT_MAX),       CONSTANT(Float, FLT_MIN),
                                                  CONSTANT(Float, FLT_EPSILON),   CONSTANT(Float, INFINITY),
                                                  CONSTANT(Int, INT_MAX),         CONSTANT(Int, INT_MIN),
                                                  CONSTANT(UInt, UINT_MAX),       CONSTANT(Int, SHRT_MAX),
                                                  CONSTANT(Int, SHRT_MIN),        CONSTANT(Int, USHRT_MAX),
                                                  CONSTANT(Int, UCHAR_MAX),       CONSTANT(Float, NAN),
                                                  CONSTANT(Int, INT32_MAX),       CONSTANT(Int, INT32_MIN),
                                                  CONSTANT(UInt, UINT32_MAX),     CONSTANT(LongLong, LLONG_MAX),
                                                  CONSTANT(LongLong, LLONG_MIN),  CONSTANT(ULongLong, ULLONG_MAX),
                                                  CONSTANT(LongLong, INT64_MAX),  CONSTANT(LongLong, INT64_MIN),
                                                  CONSTANT(ULongLong, UINT64_MAX)};
#undef CONSTANT
  const auto* found = std::ranges::find(constants, name, &LibraryConstant::name);
  return found != std::end(constants) ? found : nullptr;
}

namespace {

/// Each word of the list stands between spaces. A search that began with the space would stop at every one.
bool isIn(std::string_view list, std::string_view word) {
  for (std::size_t at = 0; (at = list.find(word, at + 1)) != std::string_view::npos;) {
    if (list[at - 1] == ' ' && list.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

}  // namespace

bool isLibraryFunction(std::string_view name) {
  // Each of these also has a form that ends in f.
  constexpr std::string_view math =
      " acos acosh asin asinh atan atan2 atanh canonicalize cbrt ceil copysign cos cosh drem erf erfc exp exp10 exp2 "
      "expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma hypot ilogb isfinite isinf isnan isnormal j0 j1 jn "
      "ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nextdown nextup "
      "pow remainder remquo rint round roundeven scalb scalbln scalbn signbit significand sin sincos sinh sqrt tan "
      "tanh tgamma trunc y0 y1 yn ";
  constexpr std::string_view others =
      " abort abs arc4random asctime atexit atof atoi atol atoll bcmp bcopy bsearch bzero calloc clock clone ctime "
      "difftime div drand48 erand48 exit fadd fclose fdiv feof ferror fflush ffma ffs fgetc fgets fmul fopen fprintf "
      "fputc fputs fread free fscanf fseek fsqrt fsub ftell fwrite getc getchar getenv getline gmtime index initstate "
      "isalnum isalpha isascii isblank iscntrl isdigit isgraph isgreater isless islower isprint ispunct isspace "
      "isupper isxdigit jrand48 labs ldiv llabs lldiv localtime lrand48 malloc memchr memcmp memcpy memmem memmove "
      "memset mktime mrand48 nrand48 perror printf putc putchar puts qsort rand rand_r random realloc remove rename "
      "rewind rindex scanf seed48 select setenv setstate snprintf sprintf srand srand48 srandom sscanf strcat strchr "
      "strcmp strcpy strdup strlen strncmp strncpy strrchr strstr strtod strtok strtol system time tmpfile toascii "
      "tolower toupper ";
  return isIn(math, name) || isIn(others, name) || (name.ends_with('f') && isIn(math, name.substr(0, name.size() - 1)));
}

bool isLibraryName(std::string_view name) {
  return isLibraryFunction(name) || isIn(" daylight lerp lerpf timezone ", name);
}

}  // namespace brcc::sema
