// Every operator, conversion and intrinsic on every type and width, against values computed here.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "execution/forms.h"
#include "harness/environment.h"

namespace brcc::execution {
namespace {

using sema::Scalar;
using enum Scalar;
/// Holds any value of any type exactly.
using Number = double;
using Vector = std::vector<Number>;

constexpr std::array allScalars{Char, UChar, Short, UShort, Int, UInt, Float, Double};

Number wrap(std::int64_t value, Scalar type) {
  const unsigned spare = 64 - bitsOf(type);
  const std::uint64_t shifted = static_cast<std::uint64_t>(value) << spare;
  return isSigned(type) ? static_cast<Number>(static_cast<std::int64_t>(shifted) >> spare)
                        : static_cast<Number>(shifted >> spare);
}

Number as(Scalar type, Number value) {
  return type == Double  ? value
         : type == Float ? static_cast<float>(value)
                         : wrap(static_cast<std::int64_t>(value), type);
}

void store(std::byte* target, Scalar type, Number value) {
  const auto single = static_cast<float>(value);
  const std::int64_t integer = isReal(type) ? 0 : static_cast<std::int64_t>(value);
  std::memcpy(target,
              type == Double  ? &value
              : type == Float ? static_cast<const void*>(&single)
                              : &integer,
              bitsOf(type) / 8);
}

Number load(const std::byte* source, Scalar type) {
  std::int64_t bits = 0;
  std::memcpy(&bits, source, bitsOf(type) / 8);
  return type == Double  ? std::bit_cast<double>(bits)
         : type == Float ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                         : wrap(bits, type);
}

/// An expression in `a`, `b` and `c`, and its value in one lane. Nothing stands for undefined.
struct Operation {
  std::string text;
  std::function<std::optional<Number>(const Vector& a, const Vector& b, const Vector& c, unsigned lane)> value;
  std::optional<Scalar> result;  ///< If not that of the operands.
  double tolerance = 0;          ///< Relative to the larger of 1 and the value.
};

template <class Function>
Operation perLane(std::string text, Function function, std::optional<Scalar> result = {}, double tolerance = 0) {
  const auto value = [=](const Vector& a, const Vector& b, const Vector& c, unsigned i) -> std::optional<Number> {
    if constexpr (std::is_invocable_v<Function, Number>) {
      return function(a[i]);
    } else if constexpr (std::is_invocable_v<Function, Number, Number>) {
      return function(a[i], b[i]);
    } else {
      return function(a[i], b[i], c[i]);
    }
  };
  return {std::move(text), value, result, tolerance};
}

Number sample(Scalar type, std::mt19937& random, bool isTame) {
  const Number small = static_cast<int>(random() % 17) - 8;
  if (!isReal(type)) {
    const std::array<std::int64_t, 6> choices{static_cast<std::int64_t>(small),    static_cast<std::int64_t>(small),
                                              static_cast<std::int64_t>(random()), static_cast<std::int64_t>(random()),
                                              1LL << (bitsOf(type) - 1),           (1LL << (bitsOf(type) - 1)) - 1};
    return wrap(choices[random() % choices.size()], type);
  }
  const std::array special{0.0,          -0.0,          HUGE_VAL,     -HUGE_VAL, std::nan(""), 1e-42,
                           2147483647.0, -2147483648.0, 4294967295.0, 1e20,      0.5,          -2.5};
  const unsigned kind = random() % 4;
  return as(type, kind == 0 && !isTame ? special[random() % special.size()]
                  : kind == 1          ? small
                                       : small * static_cast<double>(random()) / 0x1p33);
}

/// One kernel computes all the operations, and scatters nothing, so that it takes several passes.
void check(Scalar type, unsigned width, const std::vector<Operation>& operations, bool isTame = false) {
  constexpr unsigned count = 61;
  const std::string name = plainName(sema::Type::of(type, width));
  std::string parameters = fmt::format("{0} a<>, {0} b<>, {0} c<>", name), body;
  std::mt19937 random(width);
  std::array<std::vector<Vector>, 3> inputs;
  std::vector<Data> arguments;
  for (std::vector<Vector>& input : inputs) {
    Data& data = arguments.emplace_back(Data{std::vector<std::byte>(count * width * bitsOf(type) / 8), {count}});
    input.resize(count);
    for (unsigned i = 0; i < count * width; ++i)
      store(&data.bytes[i * bitsOf(type) / 8], type, input[i / width].emplace_back(sample(type, random, isTame)));
  }
  for (const Operation& operation : operations) {
    const Scalar result = operation.result.value_or(type);
    parameters += fmt::format(", out {} o{}<>", plainName(sema::Type::of(result, width)), arguments.size());
    body += fmt::format("o{} = {};\n", arguments.size(), operation.text);
    arguments.push_back({std::vector<std::byte>(count * width * bitsOf(result) / 8), {count}});
  }

  runEachForm(
      fmt::format("kernel void k({}) {{\n{}}}", parameters, body), arguments, [&](const std::vector<Data>& results) {
        for (std::size_t k = 0; k < operations.size(); ++k) {
          const Scalar result = operations[k].result.value_or(type);
          for (unsigned i = 0; i < count * width; ++i) {
            const auto value =
                operations[k].value(inputs[0][i / width], inputs[1][i / width], inputs[2][i / width], i % width);
            if (!value) continue;
            const Number wanted = as(result, *value);
            const Number got = load(&results[3 + k].bytes[i * bitsOf(result) / 8], result);
            const bool isExact =
                std::isnan(wanted) ? std::isnan(got) : got == wanted && std::signbit(got) == std::signbit(wanted);
            if (isExact || std::abs(got - wanted) < operations[k].tolerance * std::max(1.0, std::abs(wanted))) continue;
            ADD_FAILURE() << fmt::format("{} {}: {}, not {}, for {}, {}, {}", name, operations[k].text, got, wanted,
                                         inputs[0][i / width][i % width], inputs[1][i / width][i % width],
                                         inputs[2][i / width][i % width]);
            break;
          }
        }
      });
}

/// Engines other than `check` spend their time compiling, so they take one width of each type.
void forEachType(bool areReal, const std::function<void(Scalar, unsigned)>& visit) {
  const bool isThorough = test::runsOn("check");
  for (const Scalar type : allScalars) {
    const unsigned widths = type == Double ? 2 : 4;
    for (unsigned width = 1; isReal(type) == areReal && width <= widths; ++width) {
      if (isThorough || width == 1 + (static_cast<unsigned>(type) + 3) % widths) visit(type, width);
    }
  }
}

std::vector<Operation> commonOperations(Scalar type, unsigned width) {
  std::vector<Operation> operations = {
      perLane("a < b", std::less<Number>(), Int),
      perLane("a > b", std::greater<Number>(), Int),
      perLane("a <= b", std::less_equal<Number>(), Int),
      perLane("a >= b", std::greater_equal<Number>(), Int),
      perLane("a == b", std::equal_to<Number>(), Int),
      perLane("a != b", std::not_equal_to<Number>(), Int),
      perLane(
          "a && b", [](Number a, Number b) { return a != 0 && b != 0; }, Int),
      perLane(
          "a || !b", [](Number a, Number b) { return a != 0 || b == 0; }, Int),
      perLane("a ? b : +c", [](Number a, Number b, Number c) { return a != 0 ? b : c; }),
      perLane("sign(a)", [](Number a) { return (a > 0) - (a < 0); }),
      {"any(a > b)",
       [](auto& a, auto& b, auto&, unsigned) { return !std::ranges::equal(a, b, std::not_fn(std::greater<>())); }, Int},
      {"all(a)", [](auto& a, auto&, auto&, unsigned) { return std::ranges::count(a, 0) == 0; }, Int},
  };
  for (const Scalar to : allScalars) {
    if (to == Double && width > 2) continue;
    const auto convert = [=](Number a) -> std::optional<Number> {
      if (!isReal(type) || isReal(to)) return a;
      return std::abs(a) < 1e10 && as(to, a) == std::trunc(a) ? std::optional(a) : std::nullopt;
    };
    operations.push_back(perLane(fmt::format("({})a", plainName(sema::Type::of(to, width))), convert, to));
  }
  return operations;
}

TEST(Operations, OnIntegers) {
  forEachType(false, [](Scalar type, unsigned width) {
    using Wide = std::int64_t;
    const auto integers = [=](std::string text, auto function) {
      return perLane(std::move(text), [=](Number a, Number b) -> std::optional<Number> {
        const std::optional<Wide> value = function(static_cast<Wide>(a), static_cast<Wide>(b));
        return value ? std::optional(wrap(*value, sema::promoted(type))) : std::nullopt;
      });
    };
    const auto product = [](Wide a, Wide b) { return static_cast<Wide>(static_cast<std::uint64_t>(a) * b); };
    std::vector<Operation> operations = {
        integers("a + b", std::plus<>()),
        integers("a - b", std::minus<>()),
        integers("a * b", product),
        integers("a / b", [](Wide a, Wide b) { return b != 0 ? std::optional(a / b) : std::nullopt; }),
        integers("a % b", [](Wide a, Wide b) { return b != 0 ? std::optional(a % b) : std::nullopt; }),
        integers("a & b", std::bit_and<>()),
        integers("a | b", std::bit_or<>()),
        integers("a ^ ~b", [](Wide a, Wide b) { return a ^ ~b; }),
        integers("a << b", [](Wide a, Wide b) { return a << (b & 31); }),
        integers("a >> b", [](Wide a, Wide b) { return a >> (b & 31); }),
        integers("-a", [](Wide a, Wide) { return -a; }),
        integers("abs(a)", [](Wide a, Wide) { return std::abs(a); }),
        integers("min(a, b)", [](Wide a, Wide b) { return std::min(a, b); }),
        integers("max(a, b)", [](Wide a, Wide b) { return std::max(a, b); }),
        integers("mulhi(a, b)", [=](Wide a, Wide b) { return product(a, b) >> 32; }),
        integers("(a * 3) / 2", [=](Wide a, Wide) { return static_cast<Wide>(wrap(a * 3, sema::promoted(type))) / 2; }),
        perLane("clamp(a, b, c)", [](Number a, Number b, Number c) { return std::min(std::max(a, b), c); }),
        {"dot(a, b)",
         [=](auto& a, auto& b, auto&, unsigned) {
           Wide sum = 0;
           for (std::size_t i = 0; i < a.size(); ++i)
             sum += static_cast<std::uint32_t>(product(static_cast<Wide>(a[i]), static_cast<Wide>(b[i])));
           return wrap(sum, type);
         }},
    };
    std::ranges::copy(commonOperations(type, width), std::back_inserter(operations));
    operations.push_back(integers("(++a, a--, a *= b, a)", product));
    check(type, width, operations);
  });
}

TEST(Operations, DivisionByConstants) {
  for (const Scalar type : {Int, UInt}) {
    std::vector<Operation> operations;
    for (const std::int64_t divisor : {1, 3, 7, 8, 19, 641, 1000000007, 2147483647, -1, -5, -16, -2147483647 - 1}) {
      const auto exact = static_cast<std::int64_t>(wrap(divisor, type));
      operations.push_back(perLane(fmt::format("a / ({}){}", nameOf(type), divisor),
                                   [=](Number a) { return wrap(static_cast<std::int64_t>(a) / exact, type); }));
      operations.push_back(perLane(fmt::format("a % ({}){}", nameOf(type), divisor),
                                   [=](Number a) { return wrap(static_cast<std::int64_t>(a) % exact, type); }));
    }
    check(type, 4, operations);
  }
}

TEST(Operations, ExactOnReals) {
  forEachType(true, [](Scalar type, unsigned width) {
    const auto r = [=](Number value) { return as(type, value); };
    const auto least = [](Number a, Number b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); };
    const auto most = [=](Number a, Number b) { return -least(-a, -b); };
    const auto dot = [=](const Vector& a, const Vector& b) {
      Number sum = r(a[0] * b[0]);
      for (std::size_t i = 1; i < a.size(); ++i) sum = r(sum + r(a[i] * b[i]));
      return sum;
    };
    std::vector<Operation> operations = {
        perLane("a + b", std::plus<Number>()),
        perLane("a - b", std::minus<Number>()),
        perLane("a * b + c", [=](Number a, Number b, Number c) { return r(a * b) + c; }),
        perLane("a / b", std::divides<Number>()),
        perLane("a / 3 - 0.1", [=](Number a) { return r(a / 3) - r(0.1); }),
        perLane("-a", std::negate<Number>()),
        perLane("abs(a)", [](Number a) { return std::abs(a); }),
        perLane("min(a, b)", least),
        perLane("max(a, b)", most),
        perLane("clamp(a, b, c)", [=](Number a, Number b, Number c) { return least(most(a, b), c); }),
        perLane("saturate(a)", [=](Number a) { return least(most(a, 0), 1); }),
        perLane("floor(a)", [](Number a) { return std::floor(a); }),
        perLane("ceil(a)", [](Number a) { return std::ceil(a); }),
        perLane("trunc(a)", [](Number a) { return std::trunc(a); }),
        perLane("round(a)", [](Number a) { return static_cast<Number>(std::floor(a + 0.5L)); }),
        perLane("frac(a)",
                [](Number a) {
                  return std::isfinite(a) && std::abs(a) > 1e-6 ? std::optional(a - std::floor(a)) : std::nullopt;
                }),
        perLane("sqrt(a)", [](Number a) { return std::sqrt(a); }),
        perLane("lerp(a, b, c)", [=](Number a, Number b, Number c) { return a + r(c * r(b - a)); }),
        perLane("step(a, b)", [](Number a, Number b) { return b >= a; }),
        perLane(
            "isnan(a)", [](Number a) { return std::isnan(a); }, Int),
        perLane(
            "isinf(a)", [](Number a) { return std::isinf(a); }, Int),
        perLane(
            "isfinite(a)", [](Number a) { return std::isfinite(a); }, Int),
        {"dot(a, b)", [=](auto& a, auto& b, auto&, unsigned) { return dot(a, b); }},
        {"length(a)", [=](auto& a, auto&, auto&, unsigned) { return std::sqrt(dot(a, a)); }},
        {"distance(a, 0)", [=](auto& a, auto&, auto&, unsigned) { return std::sqrt(dot(a, a)); }},
        {"normalize(a)", [=](auto& a, auto&, auto&, unsigned i) { return a[i] / r(std::sqrt(dot(a, a))); }},
        perLane(type == Float ? "asfloat(asuint(a) ^ 0x80000000)" : "-asdouble(asint(a))", std::negate<Number>()),
    };
    if (width == 3) {
      operations.push_back({"cross(a, b)", [=](auto& a, auto& b, auto&, unsigned i) {
                              return r(a[(i + 1) % 3] * b[(i + 2) % 3]) - r(a[(i + 2) % 3] * b[(i + 1) % 3]);
                            }});
    }
    std::ranges::copy(commonOperations(type, width), std::back_inserter(operations));
    check(type, width, operations);
  });
}

TEST(Operations, TakingRealsApart) {
  forEachType(true, [](Scalar type, unsigned width) {
    const auto split = [](Number a) {
      int exponent = 0;
      const Number significand = std::frexp(a, &exponent);
      return std::pair{significand, std::isfinite(a) ? exponent : 0};
    };
    check(type, width,
          {perLane("frexp(a, c)", [=](Number a) { return split(a).first; }),
           perLane("(frexp(a, c), c)", [=](Number a) { return split(a).second; }),
           perLane("modf(a, c)", [](Number a, Number whole) { return std::modf(a, &whole); }),
           perLane("(modf(a, c), c)", [](Number a) { return std::trunc(a); }),
           perLane("ldexp(a, -7)", [](Number a) { return std::ldexp(a, -7); }),
           perLane("ldexp(a, 140)", [](Number a) { return std::ldexp(a, 140); })});
  });
}

TEST(Operations, ADoubleSaturatesOnItsWayToAnInteger) {
  const std::vector<double> values{3e9, -3e9, 5e9, 1e300, -HUGE_VAL, NAN, -1.5, 2147483647.5, -2147483648.5, 70000.9};
  const Data words = Data::of(std::vector<int>(values.size()));
  runEachForm(
      "kernel void k(double a<>, out int i<>, out uint u<>, out int s<>) { i = (int)a; u = (uint)a; s = (short)a; }",
      {Data::of(values), words, words, words}, [](const std::vector<Data>& results) {
        constexpr int most = std::numeric_limits<int>::max(), least = -most - 1;
        EXPECT_EQ(results[1].as<int>(), (std::vector{most, least, most, most, least, 0, -1, most, least, 70000}));
        EXPECT_EQ(results[2].as<unsigned>(),
                  (std::vector<unsigned>{3'000'000'000, 0, ~0U, ~0U, 0, 0, 0, most, 0, 70000}));
        EXPECT_EQ(results[3].as<int>(), (std::vector{-1, 0, -1, -1, 0, 0, -1, -1, 0, 70000 - 65536}));
      });
}

TEST(Operations, PackingBytes) {
  const Data words = Data::of(std::vector{0xFF330001U});
  runEachForm(R"(kernel void k(uint word<>, out float4 bytes<>, out float packed<>) {
                   bytes = unpack_4ubyte(word);
                   packed = pack_4ubyte(bytes.wzyx);
                 })",
              {words, Data::of(std::vector<float>(4), {1}), words}, [](const std::vector<Data>& results) {
                EXPECT_EQ(results[1].as<float>(), (std::vector{1 / 255.0F, 0.0F, 0.2F, 1.0F}));
                EXPECT_EQ(results[2].as<unsigned>()[0], 0x010033FFU);
              });
}

TEST(Operations, ApproximateOnReals) {
  forEachType(true, [](Scalar type, unsigned width) {
    const double tolerance = type == Float ? 4e-6 : 2e-15;
    std::vector<Operation> operations;
    using Unary = std::pair<const char*, double (*)(double)>;
    for (const auto& [name, function] : std::initializer_list<Unary>{{"exp", std::exp},
                                                                     {"exp2", std::exp2},
                                                                     {"log", std::log},
                                                                     {"log2", std::log2},
                                                                     {"log10", std::log10},
                                                                     {"sin", std::sin},
                                                                     {"cos", std::cos},
                                                                     {"tan", std::tan},
                                                                     {"sinh", std::sinh},
                                                                     {"cosh", std::cosh},
                                                                     {"tanh", std::tanh},
                                                                     {"asin", std::asin},
                                                                     {"acos", std::acos},
                                                                     {"atan", std::atan}}) {
      operations.push_back(perLane(fmt::format("{}(a)", name), function, {}, tolerance));
    }
    operations.push_back(perLane("degrees(a)", [](Number a) { return a * 180 / M_PI; }, {}, tolerance));
    operations.push_back(perLane("radians(a)", [](Number a) { return a * M_PI / 180; }, {}, tolerance));
    operations.push_back(perLane("rsqrt(a)", [](Number a) { return 1 / std::sqrt(a); }, {}, tolerance));
    operations.push_back(perLane("atan2(a, b)", [](Number a, Number b) { return std::atan2(a, b); }, {}, tolerance));
    operations.push_back(perLane("pow(a, b)", [](Number a, Number b) { return std::pow(a, b); }, {}, tolerance));
    operations.push_back(perLane("fmod(a, b)", [](Number a, Number b) { return std::fmod(a, b); }, {}, tolerance));
    check(type, width, operations, true);
  });
}

}  // namespace
}  // namespace brcc::execution
