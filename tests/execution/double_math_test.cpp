// The double-precision routines, against MPFR.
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
double errorOf(double got, double x, double y, const Reference& reference) {
  MPFR_DECL_INIT(a, 53);
  MPFR_DECL_INIT(b, 53);
  MPFR_DECL_INIT(exact, 160);
  mpfr_set_d(a, x, MPFR_RNDN);
  mpfr_set_d(b, y, MPFR_RNDN);
  reference(exact, a, b);
  const double wanted = mpfr_get_d(exact, MPFR_RNDN);
  if (std::isnan(wanted) || std::isnan(got)) return std::isnan(wanted) == std::isnan(got) ? 0 : HUGE_VAL;
  if (std::signbit(got) != std::signbit(wanted)) return HUGE_VAL;
  if (std::isinf(wanted) || mpfr_zero_p(exact)) return got == wanted ? 0 : HUGE_VAL;
  const int ulp = std::max(std::ilogb(std::max(std::abs(wanted), DBL_MIN)), -1022) - 52;
  mpfr_sub_d(exact, exact, got, MPFR_RNDN);
  mpfr_mul_2si(exact, exact, -ulp, MPFR_RNDN);
  return std::abs(mpfr_get_d(exact, MPFR_RNDN));
}

/// `largest` bounds the finite arguments for which the routine makes its promise.
void measure(const std::string& call, double bound, const Reference& reference, const Sampler& sample,
             double largest = DBL_MAX) {
  const std::vector<double> special = {0.0,
                                       -0.0,
                                       1,
                                       -1,
                                       2,
                                       -2,
                                       3,
                                       -3,
                                       0.5,
                                       -0.5,
                                       DBL_MIN,
                                       DBL_TRUE_MIN,
                                       -DBL_TRUE_MIN,
                                       DBL_MAX,
                                       -DBL_MAX,
                                       0x1p52,
                                       0x1p53,
                                       -0x1p52 - 1,
                                       1 + DBL_EPSILON,
                                       1 - DBL_EPSILON / 2,
                                       M_PI,
                                       M_PI_2,
                                       709.782712893384,
                                       -745.1332191019411,
                                       HUGE_VAL,
                                       -HUGE_VAL,
                                       NAN};
  std::vector<double> x, y;
  for (std::size_t i = 0; i < special.size() * special.size(); ++i) {
    if (const double first = special[i / special.size()]; std::isfinite(first) && std::abs(first) > largest) continue;
    x.push_back(special[i / special.size()]);
    y.push_back(special[i % special.size()]);
  }
  for (std::mt19937_64 random(1); x.size() < 8000;) std::tie(x.emplace_back(), y.emplace_back()) = sample(random);

  double worst = 0;
  std::vector<double> previous;
  const auto verify = [&](const std::vector<Data>& results) {
    const std::vector<double> got = results[2].as<double>();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!previous.empty() && std::bit_cast<std::uint64_t>(got[i]) == std::bit_cast<std::uint64_t>(previous[i]))
        continue;
      const double error = errorOf(got[i], x[i], y[i], reference);
      ASSERT_LE(error, bound) << fmt::format("{} is {:a} for {:a}, {:a}", call, got[i], x[i], y[i]);
      worst = std::max(worst, error);
    }
    previous = got;
  };
  runEachForm(fmt::format("kernel void k(double x<>, double y<>, out double o<>) {{ o = {}; }}", call),
              {Data::of(x), Data::of(y), Data::of(x)}, verify);
  fmt::print("{:12} at most {:.2f} ulp\n", call, worst);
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

TEST(DoubleMath, ExactRoutines) {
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

TEST(DoubleMath, RootsExponentialsAndLogarithms) {
  const auto exponents = [](std::mt19937_64& random) {
    return std::pair{random() % 2 == 0 ? uniform(random, -1100, 1100) : anyMagnitude(random, -30, 3), 0.0};
  };
  const auto reciprocalRoot = [](mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr) {
    mpfr_sqrt(result, x, MPFR_RNDN);
    mpfr_ui_div(result, 1, result, MPFR_RNDN);
  };
  measure("sqrt(x)", 0.501, unary(mpfr_sqrt), everywhere);
  measure("rsqrt(x)", 2, reciprocalRoot, everywhere);
  measure("exp(x)", 2, unary(mpfr_exp), exponents);
  measure("exp2(x)", 2, unary(mpfr_exp2), exponents);
  measure("sinh(x)", 4, unary(mpfr_sinh), exponents);
  measure("cosh(x)", 4, unary(mpfr_cosh), exponents);
  measure("tanh(x)", 4, unary(mpfr_tanh), exponents);
  measure("log(x)", 2, unary(mpfr_log), everywhere);
  measure("log2(x)", 2, unary(mpfr_log2), everywhere);
  measure("log10(x)", 2, unary(mpfr_log10), everywhere);
}

TEST(DoubleMath, PowerOverItsWholeRange) {
  measure("pow(x, y)", 2, binary(mpfr_pow), [](std::mt19937_64& random) {
    const double x = random() % 4 == 0 ? 1 + anyMagnitude(random, -50, -1) : everywhere(random).first;
    const double y = uniform(random, -1100, 1050) / std::log2(std::abs(x));
    return std::pair{x, x < 0 ? std::round(y) : y};
  });
}

TEST(DoubleMath, Trigonometry) {
  constexpr double largest = 1e12;
  // Half of the angles are next to a multiple of pi / 2, where reduction cancels most.
  const auto angles = [](std::mt19937_64& random) {
    const double x = anyMagnitude(random, -10, std::log2(largest));
    return std::pair{random() % 2 == 0 ? x : std::trunc(x / M_PI_2) * M_PI_2, 0.0};
  };
  measure("sin(x)", 2, unary(mpfr_sin), angles, largest);
  measure("cos(x)", 2, unary(mpfr_cos), angles, largest);
  measure("tan(x)", 4, unary(mpfr_tan), angles, largest);
  measure("atan2(x, y)", 4, binary(mpfr_atan2), everywhere);
  measure("asin(x)", 4, unary(mpfr_asin), everywhere);
  measure("acos(x)", 4, unary(mpfr_acos), everywhere);
}

}  // namespace
}  // namespace brcc::execution
