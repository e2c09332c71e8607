// The intrinsics on reals, against MPFR.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <cfloat>
#include <cmath>
#include <random>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

using Reference = std::function<void(mpfr_ptr, mpfr_srcptr, mpfr_srcptr)>;
using Sampler = std::function<std::pair<double, double>(std::mt19937_64&)>;

double uniform(std::mt19937_64& random, double low, double high) {
  return low + (high - low) * (static_cast<double>(random() >> 11) * 0x1p-53);
}
/// Of either sign, with the exponent spread evenly.
double anyMagnitude(std::mt19937_64& random, double lowest, double highest) {
  const double magnitude = std::exp2(uniform(random, lowest, highest));
  return random() % 4 == 0 ? -magnitude : magnitude;
}

/// In units in the last place of the exact value. A special value must be matched exactly.
template <class Real>
double errorOf(Real got, Real x, Real y, const Reference& reference) {
  using Limits = std::numeric_limits<Real>;
  MPFR_DECL_INIT(a, 53);
  MPFR_DECL_INIT(b, 53);
  MPFR_DECL_INIT(exact, 160);
  mpfr_set_d(a, x, MPFR_RNDN);
  mpfr_set_d(b, y, MPFR_RNDN);
  reference(exact, a, b);
  const auto wanted = static_cast<Real>(mpfr_get_d(exact, MPFR_RNDN));
  if (std::isnan(wanted) || std::isnan(got)) return std::isnan(wanted) == std::isnan(got) ? 0 : HUGE_VAL;
  if (std::signbit(got) != std::signbit(wanted)) return HUGE_VAL;
  if (std::isinf(wanted) || mpfr_zero_p(exact)) return got == wanted ? 0 : HUGE_VAL;
  const int ulp = std::ilogb(std::max(std::abs(wanted), Limits::min())) - (Limits::digits - 1);
  mpfr_sub_d(exact, exact, got, MPFR_RNDN);
  mpfr_mul_2si(exact, exact, -ulp, MPFR_RNDN);
  return std::abs(mpfr_get_d(exact, MPFR_RNDN));
}

template <class Real>
std::vector<Real> specialValues() {
  using Limits = std::numeric_limits<Real>;
  const Real least = Limits::denorm_min(), whole = 1 / Limits::epsilon();
  std::vector<Real> values{Limits::min(),
                           whole,
                           2 * whole,
                           -whole - 1,
                           1 + Limits::epsilon(),
                           1 - Limits::epsilon() / 2,
                           Real(M_PI),
                           Real(M_PI_2),
                           std::log(Limits::max()),
                           std::log(least) - Real(M_LN2),
                           Limits::quiet_NaN()};
  for (const Real value : std::initializer_list<Real>{0, 1, 2, 3, 0.5, least, Limits::max(), Limits::infinity()})
    values.insert(values.end(), {value, -value});
  return values;
}

enum class Specials : std::uint8_t { With, Without };

template <class Real = double>
void measure(const std::string& call, double bound, const Reference& reference, const Sampler& sample,
             Specials specials = Specials::With) {
  const std::vector<Real> special = specials == Specials::With ? specialValues<Real>() : std::vector<Real>();
  std::vector<Real> x, y;
  for (std::size_t i = 0; i < special.size() * special.size(); ++i) {
    x.push_back(special[i / special.size()]);
    y.push_back(special[i % special.size()]);
  }
  for (std::mt19937_64 random(1); x.size() < 8000;) std::tie(x.emplace_back(), y.emplace_back()) = sample(random);

  double worst = 0;
  std::vector<Real> previous;
  const auto verify = [&](const std::vector<Data>& results) {
    const std::vector<Real> got = results[2].as<Real>();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!previous.empty() && got[i] == previous[i] && std::signbit(got[i]) == std::signbit(previous[i])) continue;
      const double error = errorOf(got[i], x[i], y[i], reference);
      ASSERT_LE(error, bound) << fmt::format("{} is {:a} for {:a}, {:a}", call, got[i], x[i], y[i]);
      worst = std::max(worst, error);
    }
    previous = got;
  };
  const std::string_view type = std::is_same_v<Real, float> ? "float" : "double";
  runCheapForms(fmt::format("kernel void k({0} x<>, {0} y<>, out {0} o<>) {{ o = {1}; }}", type, call),
                {Data::of(x), Data::of(y), Data::of(x)}, verify);
  fmt::print("{:6} {:20} at most {:.2f} ulp\n", type, call, worst);
}

Reference unary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) { function(result, x, MPFR_RNDN); };
}
Reference binary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y) { function(result, x, y, MPFR_RNDN); };
}

std::pair<double, double> everywhere(std::mt19937_64& random) {
  const double reach = random() % 2 == 0 ? 2 : 1023;
  return {anyMagnitude(random, reach == 2 ? -2 : -1074, reach), anyMagnitude(random, -reach, reach)};
}

TEST(Accuracy, ExactRoutines) {
  const auto nearby = [](std::mt19937_64& random) {
    return std::pair{anyMagnitude(random, -4, 56), anyMagnitude(random, -4, 8)};
  };
  measure("floor(x)", 0, unary(mpfr_rint_floor), nearby);
  measure("ceil(x)", 0, unary(mpfr_rint_ceil), nearby);
  measure("abs(x)", 0, unary(mpfr_abs), everywhere);
  measure("min(x, y)", 0, binary(mpfr_min), everywhere);
  measure("max(x, y)", 0, binary(mpfr_max), everywhere);
  measure("fmod(x, y)", 0, binary(mpfr_fmod), nearby);
}

TEST(Accuracy, RootsExponentialsAndLogarithms) {
  const auto exponents = [](std::mt19937_64& random) {
    return std::pair{random() % 2 == 0 ? uniform(random, -1100, 1100) : anyMagnitude(random, -30, 3), 0.0};
  };
  const auto reciprocalRoot = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
    mpfr_sqrt(result, x, MPFR_RNDN);
    mpfr_ui_div(result, 1, result, MPFR_RNDN);
  };
  measure("sqrt(x)", 0.5, unary(mpfr_sqrt), everywhere);
  // Beside a power of four, every other root lies a hair from the middle of two doubles.
  const auto hardest = [](std::mt19937_64& random) {
    return std::pair(std::ldexp(1 + std::floor(uniform(random, -4000, 4000)) * 0x1p-53, 2 * (random() % 9)), 0.0);
  };
  measure("sqrt(x)", 0.5, unary(mpfr_sqrt), hardest, Specials::Without);
  measure("rsqrt(x)", 2, reciprocalRoot, everywhere);
  measure("exp(x)", 2, unary(mpfr_exp), exponents);
  measure("exp2(x)", 2, unary(mpfr_exp2), exponents);
  measure("log(x)", 2, unary(mpfr_log), everywhere);
  measure("log2(x)", 2, unary(mpfr_log2), everywhere);
  measure("log10(x)", 2, unary(mpfr_log10), everywhere);
}

TEST(Accuracy, PowerOverItsWholeRange) {
  measure("pow(x, y)", 2, binary(mpfr_pow), [](std::mt19937_64& random) {
    const double x = random() % 4 == 0 ? 1 + anyMagnitude(random, -50, -1) : everywhere(random).first;
    const double y = uniform(random, -1100, 1050) / std::log2(std::abs(x));
    return std::pair{x, x < 0 ? std::round(y) : y};
  });
}

TEST(Accuracy, Trigonometry) {
  // Half of the angles are next to a multiple of pi / 2, where reduction cancels most. No double is nearer than this
  // one.
  const auto angles = [](std::mt19937_64& random) {
    const double x =
        random() % 500 == 0 ? 0x1.6ac5b262ca1ffp+849 : anyMagnitude(random, -10, random() % 2 == 0 ? 60 : 1023);
    return std::pair{random() % 2 == 0 ? x : std::trunc(x / M_PI_2) * M_PI_2, 0.0};
  };
  measure("sin(x)", 2, unary(mpfr_sin), angles);
  measure("cos(x)", 2, unary(mpfr_cos), angles);
  measure("tan(x)", 4, unary(mpfr_tan), angles);
  measure("atan2(x, y)", 4, binary(mpfr_atan2), everywhere);
  measure("asin(x)", 4, unary(mpfr_asin), everywhere);
  measure("acos(x)", 4, unary(mpfr_acos), everywhere);
}

std::pair<double, double> anyFloats(std::mt19937_64& random) {
  const double reach = random() % 2 == 0 ? 2 : 127;
  return {anyMagnitude(random, reach == 2 ? -2 : -149, reach), anyMagnitude(random, -reach, reach)};
}

/// To the nearest, with ties going up. It never gives -0.
void roundUp(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr /*unused*/) {
  mpfr_add_d(result, x, 0.5, MPFR_RNDN);
  mpfr_floor(result, result);
}

TEST(Accuracy, ExactFunctionsOfFloats) {
  const auto nearTies = [](std::mt19937_64& random) {
    const auto x = static_cast<float>(std::round(2 * anyMagnitude(random, -2, 26)) / 2);
    return std::pair<double, double>{std::nextafter(x, x * static_cast<float>(random() % 3)), 0};
  };
  measure<float>("round(x)", 0, roundUp, nearTies);
  measure<double>("round(x)", 0, roundUp, nearTies);
  measure<float>("roundf(x)", 0, unary(mpfr_rint_round), nearTies);

  // Indices, dividends that are nearly multiples, and any.
  const auto remainders = [](std::mt19937_64& random) {
    const auto y = static_cast<float>(anyFloats(random).first);
    const auto nearMultiple = static_cast<float>(y * std::round(anyMagnitude(random, 0, 26)));
    const unsigned kind = random() % 3;
    return kind == 0   ? std::pair<double, double>{random() % (1 << 25), random() % 5000}
           : kind == 1 ? std::pair<double, double>{nearMultiple, y}
                       : anyFloats(random);
  };
  measure<float>("fmod(x, y)", 0, binary(mpfr_fmod), remainders);
  measure<float>("(float3(y, x, 1) % y).y", 0, binary(mpfr_fmod), remainders);
  const auto byFour = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
    mpfr_set_ui(result, 4, MPFR_RNDN);
    mpfr_fmod(result, x, result, MPFR_RNDN);
  };
  measure<float>("fmod(x, 4.0f)", 0, byFour, anyFloats);
}

TEST(Accuracy, ExponentialsAndLogarithmsOfFloats) {
  const auto exponents = [](std::mt19937_64& random) {
    return std::pair{random() % 2 == 0 ? uniform(random, -155, 130) : anyMagnitude(random, -30, 3), 0.0};
  };
  measure<float>("exp(x)", 2, unary(mpfr_exp), exponents);
  measure<float>("exp2(x)", 2, unary(mpfr_exp2), exponents);
  measure<float>("log(x)", 2, unary(mpfr_log), anyFloats);
  measure<float>("log2(x)", 2, unary(mpfr_log2), anyFloats);
  measure<float>("log10(x)", 2, unary(mpfr_log10), anyFloats);
}

TEST(Accuracy, PowerOfFloats) {
  const auto overWholeRange = [](std::mt19937_64& random) {
    const auto x = static_cast<float>(random() % 4 == 0 ? 1 + anyMagnitude(random, -22, -1) : anyFloats(random).first);
    const double y = uniform(random, -155, 130) / std::log2(std::abs(x));
    return std::pair<double, double>{x, x < 0 ? std::round(y) : y};
  };
  measure<float>("pow(x, y)", 2, binary(mpfr_pow), overWholeRange);
  for (const double literal : {-1.0, 0.5, 3.0, 4.0}) {
    const auto reference = [=](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
      mpfr_set_d(result, literal, MPFR_RNDN);
      mpfr_pow(result, x, result, MPFR_RNDN);
    };
    measure<float>(fmt::format("pow(x, {:.1f}f)", literal), 2, reference, anyFloats);
  }
}

TEST(Accuracy, APowerThatIsAFloatIsExact) {
  // (b^q)^(p / q) is b^p, where b is a whole number times a power of two.
  const auto exact = [](std::mt19937_64& random) {
    const int p = static_cast<int>(random() % 15) + 1, q = 1 << random() % 3, most = std::max(p, q);
    const double whole = std::floor(std::exp2(uniform(random, 0, 24.0 / most)));
    const double base = std::ldexp(whole, static_cast<int>(uniform(random, -149, 103) / most));
    return std::pair{std::pow(base, q), static_cast<double>(p) / q};
  };
  measure<float>("pow(x, y)", 0, binary(mpfr_pow), exact, Specials::Without);
}

// The bounds are OpenCL's, since each engine has its own routines for the first six.
TEST(Accuracy, OtherFunctionsOfFloats) {
  const auto reciprocalRoot = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
    mpfr_sqrt(result, x, MPFR_RNDN);
    mpfr_ui_div(result, 1, result, MPFR_RNDN);
  };
  measure<float>("rsqrt(x)", 2, reciprocalRoot, anyFloats);
  measure<float>("sin(x)", 4, unary(mpfr_sin), anyFloats);
  measure<float>("cos(x)", 4, unary(mpfr_cos), anyFloats);
  measure<float>("tan(x)", 5, unary(mpfr_tan), anyFloats);
  measure<float>("asin(x)", 4, unary(mpfr_asin), anyFloats);
  measure<float>("acos(x)", 4, unary(mpfr_acos), anyFloats);
  measure<float>("atan2(x, y)", 4, binary(mpfr_atan2), anyFloats);
  measure<float>("sqrt(x)", 0.5, unary(mpfr_sqrt), anyFloats);
  measure<float>("x / y", 0.5, binary(mpfr_div), anyFloats);
}

template <class Real>
void measureSpecialFunctions() {
  using Limits = std::numeric_limits<Real>;
  // A third each: of any size, of ordinary size, and spread evenly up to where the function is flat or overflows.
  const auto upTo = [](double reach) -> Sampler {
    return [=](std::mt19937_64& random) {
      const auto one = [&, kind = random() % 3] {
        return kind == 0   ? anyMagnitude(random, Limits::min_exponent - Limits::digits, Limits::max_exponent - 1)
               : kind == 1 ? anyMagnitude(random, -4, 2)
                           : uniform(random, -reach, reach);
      };
      return std::pair{one(), one()};
    };
  };
  const double overflow = std::log(Limits::max()) + 2;
  measure<Real>("sinh(x)", 2, unary(mpfr_sinh), upTo(overflow));
  measure<Real>("cosh(x)", 2, unary(mpfr_cosh), upTo(overflow));
  measure<Real>("tanh(x)", 2.5, unary(mpfr_tanh), upTo(20));
  measure<Real>("expm1(x)", 2, unary(mpfr_expm1), upTo(overflow));
  measure<Real>("log1p(x)", 1, unary(mpfr_log1p), upTo(1));
  measure<Real>("erf(x)", 1.5, unary(mpfr_erf), upTo(6));
  measure<Real>("erfc(x)", 4, unary(mpfr_erfc), upTo(std::sqrt(overflow) + 1));
  measure<Real>("asinh(x)", 2, unary(mpfr_asinh), upTo(10));
  measure<Real>("acosh(x)", 2.5, unary(mpfr_acosh), upTo(3));
  measure<Real>("atanh(x)", 2, unary(mpfr_atanh), upTo(1));
  measure<Real>("rint(x)", 0, unary(mpfr_rint_roundeven), upTo(100));
  // Between its poles it has zeros, near which only the absolute error is small.
  const auto logOfGamma = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
    int sign = 0;
    mpfr_lgamma(result, &sign, x, MPFR_RNDN);
    if (mpfr_sgn(x) < 0) mpfr_add_ui(result, result, 1000, MPFR_RNDN);
  };
  measure<Real>("lgamma(x) + (x < 0 ? 1000 : 0)", 6, logOfGamma, upTo(14));
  measure<Real>("cbrt(x)", 1, unary(mpfr_cbrt), upTo(1000));
  measure<Real>("hypot(x, y)", 1.5, binary(mpfr_hypot), upTo(1000));
  const auto withSign = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y) {
    mpfr_setsign(result, x, mpfr_nan_p(y) == 0 && mpfr_signbit(y) != 0, MPFR_RNDN);
  };
  measure<Real>("copysign(x, y)", 0, withSign, upTo(1));
  const auto fused = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y) { mpfr_fms(result, x, y, y, MPFR_RNDN); };
  measure<Real>("fma(x, y, -y)", 0.5, fused, upTo(2));
}

TEST(Accuracy, SpecialFunctionsOfFloats) { measureSpecialFunctions<float>(); }
TEST(Accuracy, SpecialFunctionsOfDoubles) { measureSpecialFunctions<double>(); }

}  // namespace
}  // namespace brcc::execution
