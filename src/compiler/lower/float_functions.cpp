// IL's own exponential and logarithm are as exact as each device makes them, and `exp2(y * log2(x))` magnifies their
// error by the size of the exponent. These functions use only float arithmetic instead, so every engine gives the same
// bits, and no device needs doubles. They are C++ and not Brook+ so that a vector stays one instruction for each step.
//
// `mad` is fused by our engines and not by a Radeon, so nothing here relies on either. Where a product must be exact,
// both factors are cut to 12 bits first. A branch for rare arguments comes only at the end, since the optimiser neither
// shares nor hoists what follows one. The polynomials are minimax fits, with the highest power first.
#include "compiler/lower/float_functions.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace brcc::lower {
namespace {

using ir::Op;

constexpr float infinity = std::numeric_limits<float>::infinity(), notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr std::uint32_t signBit = 0x80000000, bitsOfOne = 0x3F800000, leastNormal = 0x00800000, fractionBits = 23,
                        topTwelveBits = 0xFFFFF000;
/// Adding this rounds to a whole number k, and leaves k plus twice the bias of exponents in the low bits.
constexpr float rounder = 0x1.8p23F + 2 * 127;

/// A constant whose `head` has few enough bits that its products here are exact.
struct Split {
  float head, tail;
};
constexpr Split ln2{0x1.62ep-1F, 0x1.0bfbe8p-15F}, log10Of2{0x1.344p-2F, 0x1.3509f8p-18F};

/// C++ leaves the order of arguments open, so each step is built from at most one other that is not yet named.
class Functions {
public:
  explicit Functions(VectorBuilder& builder) : b_(builder) {}

  Values exponential(Base base, const Values& argument) {
    if (base == Base::Two) {
      const Values x = limited(argument, 160), rounded = add(x, k(rounder));
      return scaled(polynomial(sub(x, sub(rounded, k(rounder))), {0x1.416b5p-13F, 0x1.5f082ep-10F, 0x1.3b2dep-7F,
                                                                  0x1.c6af7cp-5F, 0x1.ebfbdcp-3F, 0x1.62e43p-1F, 1}),
                    rounded);
    }
    const Values x = limited(argument, 110), rounded = mad(x, k(std::numbers::log2e_v<float>), k(rounder));
    const Values whole = sub(rounded, k(rounder));
    const Values rest = mad(whole, k(-ln2.tail), mad(whole, k(-ln2.head), x));
    // The linear part is added last, which keeps the chain of dependent steps short.
    const Values series =
        polynomial(rest, {0x1.6a452ep-10F, 0x1.1239aap-7F, 0x1.5558b8p-5F, 0x1.555492p-3F, 0x1.fffffcp-2F});
    const Values square = mul(rest, rest);
    return scaled(mad(series, square, add(rest, k(1))), rounded);
  }

  Values logarithm(Base base, const Values& x) {
    constexpr std::uint32_t rootOfHalf = 0x3F3504F3;
    const auto [exponent, significand] = decompose(x, rootOfHalf);
    const Values f = sub(significand, k(1)), square = mul(f, f);
    // ln(1 + f) is f + f^2 * series.
    const Values series = inPairs(f, square,
                                  {0x1.65f792p-4F, -0x1.250e42p-3F, 0x1.317fa6p-3F, -0x1.535b18p-3F, 0x1.98d32ap-3F,
                                   -0x1.0004acp-2F, 0x1.5556f2p-2F, -0x1.fffffap-2F});
    if (base == Base::E) return mad(exponent, k(std::numbers::ln2_v<float>), mad(square, series, f));

    const Split ofE =
        base == Base::Two ? Split{0x1.715476p+0F, 0x1.4ae0cp-26F} : Split{0x1.bcb7b2p-2F, -0x1.5b235ep-27F};
    const Values curve = mul(square, series);
    const Values small = mad(curve, k(ofE.head), mul(f, k(ofE.tail)));
    if (base == Base::Two) return add(exponent, mad(f, k(ofE.head), small));
    return mad(exponent, k(log10Of2.head), mad(f, k(ofE.head), mad(exponent, k(log10Of2.tail), small)));
  }

  Values power(const Values& x, const Values& y) {
    const Values size = abs(x);
    const Pair log = wideLog2(size);
    const Values yHead = head(y), yTail = sub(y, yHead);
    const Values high = mul(yHead, log.head), low = mad(yTail, log.head, mul(y, log.tail));
    const Values exponent = add(high, low), rounded = add(exponent, k(rounder));
    const Values significand = wideExp2(sub(high, sub(rounded, k(rounder))), low);

    const Variables result = b_.declare(scaled(significand, rounded));
    const Values isModerate = less(abs(exponent), k(160));
    b_.beginIf(b_.op(Op::Not, b_.reduce(Op::And, both(isModerate, less(k(0), x)))));
    const Values estimate = mul(y, log.head), extreme = select(less(estimate, k(0)), k(0), k(infinity));
    const Values saturated = select(less(k(160), abs(estimate)), extreme, b_.getAll(result));
    b_.setAll(result, signedPower(select(b_.map(Op::FEq, size, k(1)), k(1), saturated), x, y));
    b_.endIf();
    return b_.getAll(result);
  }

  Values remainder(const Values& x, const Values& y) {
    const Values dividend = abs(x), divisor = abs(y);
    const Values quotient = b_.map(Op::Trunc, b_.map(Op::FDiv, dividend, divisor));
    const auto dividesExactly = [](float number) {
      int exponent = 0;
      return std::frexp(std::abs(number), &exponent) == 0.5F && exponent > 0;
    };
    if (isLiteral(y, dividesExactly)) return withSignOf(sub(dividend, mul(quotient, divisor)), x);

    // Most divisors are whole, and then so is the product, which is exact below 2^24.
    const Values quick = mad(b_.map(Op::FNeg, quotient), divisor, dividend), quickBits = bits(quick);
    const Variables result = b_.declare(quick);
    const Values isWhole = b_.map(Op::FEq, b_.map(Op::Trunc, divisor), divisor);
    const Values isExact = less(dividend, select(isWhole, k(0x1p24F), k(0)));
    b_.beginIf(b_.op(Op::Not, b_.reduce(Op::And, both(isExact, b_.map(Op::ULt, quickBits, bits(divisor))))));
    b_.setAll(result, nearRemainder(dividend, divisor, quotient));
    divideByHand(result, divisor);
    b_.endIf();
    return withSignOf(b_.getAll(result), x);
  }

private:
  using Variables = std::vector<ir::Variable>;

  /// An unevaluated sum.
  struct Pair {
    Values head, tail;
  };
  struct Decomposed {
    Values exponent, significand;
  };

  Values k(float value) { return {b_.f32(value)}; }
  Values word(std::uint32_t value) { return {b_.i32(value)}; }
  Values add(const Values& x, const Values& y) { return b_.map(Op::FAdd, x, y); }
  Values sub(const Values& x, const Values& y) { return b_.map(Op::FSub, x, y); }
  Values mul(const Values& x, const Values& y) { return b_.map(Op::FMul, x, y); }
  Values mad(const Values& x, const Values& y, const Values& z) { return b_.map(Op::FMad, x, y, z); }
  Values abs(const Values& x) { return b_.map(Op::FAbs, x); }
  Values less(const Values& x, const Values& y) { return b_.map(Op::FLt, x, y); }
  Values both(const Values& x, const Values& y) { return b_.map(Op::And, x, y); }
  Values select(const Values& test, const Values& x, const Values& y) { return b_.map(Op::Select, test, x, y); }
  Values bits(const Values& x) { return b_.map(Op::AsInt, x); }
  Values real(const Values& words) { return b_.map(Op::AsFloat, words); }
  Values head(const Values& x) { return real(b_.map(Op::And, bits(x), word(topTwelveBits))); }
  Values roundedHead(const Values& x) { return head(real(b_.map(Op::IAdd, bits(x), word(0x800)))); }

  Values withSignOf(const Values& magnitude, const Values& x) {
    const Values sign = b_.map(Op::And, bits(x), word(signBit));
    return real(b_.map(Op::Or, bits(magnitude), sign));
  }

  Values polynomial(const Values& x, std::initializer_list<float> terms) {
    Values sum;
    for (const float term : terms) sum = sum.empty() ? k(term) : mad(sum, x, k(term));
    return sum;
  }

  /// The same by Estrin's scheme, whose longest chain of steps is half as long.
  Values inPairs(const Values& x, const Values& square, std::initializer_list<float> terms) {
    Values sum;
    for (const float* term = terms.begin(); term != terms.end(); term += 2) {
      const Values pair = polynomial(x, {term[0], term[1]});
      sum = sum.empty() ? pair : mad(sum, square, pair);
    }
    return sum;
  }

  /// Keeps a NaN.
  Values limited(const Values& x, float bound) {
    const Values lowered = select(less(k(bound), x), k(bound), x);
    return select(less(lowered, k(-bound)), k(-bound), lowered);
  }

  /// By the power of two that `rounder` has left. With two factors neither overflows, and a subnormal is rounded once.
  Values scaled(const Values& x, const Values& rounded) {
    const Values whole = bits(rounded), half = b_.map(Op::UShr, whole, word(1));
    const Values partly = mul(x, real(b_.map(Op::Shl, half, word(fractionBits))));
    return mul(partly, real(b_.map(Op::Shl, b_.map(Op::ISub, whole, half), word(fractionBits))));
  }

  /// The significand lies from the float with the bits `lowest` up to twice that. If the logarithm is not finite, the
  /// exponent is that logarithm.
  Decomposed decompose(const Values& x, std::uint32_t lowest) {
    const Values isTiny = less(x, k(std::numeric_limits<float>::min()));
    const Values ofTiny = select(b_.map(Op::FEq, x, k(0)), k(-infinity), k(-24));
    const Values ofOthers = select(less(x, k(infinity)), k(0), x);
    // All ones are a NaN.
    const Values isNegative = b_.map(Op::Mask, less(x, k(0)));
    const Values offset = real(b_.map(Op::Or, bits(select(isTiny, ofTiny, ofOthers)), isNegative));

    const Values above = b_.map(Op::ISub, bits(select(isTiny, mul(x, k(0x1p24F)), x)), word(lowest));
    const Values exponent = b_.map(Op::SToF, b_.map(Op::SShr, above, word(fractionBits)));
    return {add(exponent, offset), real(b_.map(Op::IAdd, b_.map(Op::And, above, word(leastNormal - 1)), word(lowest)))};
  }

  /// To 31 bits, with a head of 12. The significand m is taken to the nearest c of 1, 1.25, 1.5 and 1.75. With
  /// s = (m - c) / (m + c), ln(m / c) is 2 (s + s^3 / 3 + s^5 / 5 + ...).
  Pair wideLog2(const Values& x) {
    constexpr std::uint32_t eighth = 1 << 20;
    constexpr Split twoByLn2{0x1.716p+1F, -0x1.7135a8p-12F};
    constexpr std::array<Split, 3> logsOfCentres{
        {{0x1.49a8p-2F, -0x1.ed0cbap-20F}, {0x1.2b8p-1F, 0x1.a39fbep-20F}, {0x1.9d5cp-1F, 0x1.9fd502p-17F}}};

    const auto [exponent, m] = decompose(x, bitsOfOne - eighth);
    const Values centre = real(b_.map(Op::And, b_.map(Op::IAdd, bits(m), word(eighth)), word(~(2 * eighth - 1))));
    Pair ofCentre{k(0), k(0)};
    float below = 1;
    for (const auto [logHead, logTail] : logsOfCentres) {
      const Values isBeyond = less(k(below), centre);
      ofCentre = {select(isBeyond, k(logHead), ofCentre.head), select(isBeyond, k(logTail), ofCentre.tail)};
      below += 0.25F;
    }

    const Values f = sub(m, centre), reciprocal = b_.map(Op::FDiv, k(1), add(m, centre));
    const Values sHead = head(mul(f, reciprocal)), fHead = head(f), negated = b_.map(Op::FNeg, sHead);
    // What the head leaves of the division, with m + c as 2c + f.
    const Values left = mad(negated, fHead, mad(negated, add(centre, centre), f));
    const Values sTail = mul(mad(negated, sub(f, fHead), left), reciprocal);
    const Values s = add(sHead, sTail), square = mul(s, s), cube = mul(s, square);
    const Values series = mad(cube, polynomial(square, {1.0F / 7, 1.0F / 5, 1.0F / 3}), sTail);

    const Values whole = add(exponent, ofCentre.head), high = mul(sHead, k(twoByLn2.head));
    const Values low = mad(series, k(2 * std::numbers::log2e_v<float>), mad(sHead, k(twoByLn2.tail), ofCentre.tail));
    const Values sum = roundedHead(add(add(whole, high), low));
    return {sum, add(add(sub(whole, sum), high), low)};
  }

  /// Of a sum of up to a half. It has 26 bits before its last rounding, so a result that is a float comes out exactly.
  Values wideExp2(const Values& high, const Values& low) {
    const Values r = add(high, low), rHead = head(r), rTail = add(sub(high, rHead), low);
    const Values linear = mul(rHead, k(ln2.head)), square = mul(r, r);
    const Values series = inPairs(
        r, square, {0x1.fdbc2ep-17F, 0x1.442072p-13F, 0x1.5d8a1ap-10F, 0x1.3b2a4cp-7F, 0x1.c6b08cp-5F, 0x1.ebfbep-3F});
    const Values sum = add(k(1), linear), lost = add(sub(k(1), sum), linear);
    const Values small = mad(rTail, k(std::numbers::ln2_v<float>), mad(rHead, k(ln2.tail), lost));
    return add(sum, mad(square, series, small));
  }

  /// A negative base needs a whole exponent, and anything to the power 0 is 1.
  Values signedPower(const Values& magnitude, const Values& x, const Values& y) {
    const Values half = mul(y, k(0.5F)), isWhole = b_.map(Op::FEq, b_.map(Op::Trunc, y), y);
    const Values isOdd = both(isWhole, b_.map(Op::FNe, b_.map(Op::Trunc, half), half));
    const Values withSign = select(isOdd, withSignOf(magnitude, x), magnitude);
    const Values isNegative = less(x, k(0)), needsWhole = both(isNegative, less(k(-infinity), x));
    const Values defined = select(both(needsWhole, b_.map(Op::Not, isWhole)), k(notANumber), withSign);
    return select(b_.map(Op::FEq, y, k(0)), k(1), defined);
  }

  bool isLiteral(const Values& x, auto test) const {
    return std::ranges::all_of(x, [&](ir::Value value) {
      const auto known = b_.function().bitsOf(value);
      return known && test(std::bit_cast<float>(static_cast<std::uint32_t>(*known)));
    });
  }

  /// A number with the dividend's remainder: that remainder itself if the quotient is below 2^24, and NaN if there is
  /// none.
  Values nearRemainder(const Values& dividend, const Values& divisor, const Values& quotient) {
    const Values quotientHead = head(quotient), divisorHead = head(divisor);
    const Values quotientTail = sub(quotient, quotientHead), divisorTail = sub(divisor, divisorHead);
    // Taking off each product of two halves is exact.
    Values rest = dividend;
    for (const Values& multiple : {quotientHead, quotientTail}) {
      const Values negated = b_.map(Op::FNeg, multiple);
      rest = mad(negated, divisorTail, mad(negated, divisorHead, rest));
    }
    // The quotient may have been rounded up.
    const Values isNegative = less(rest, k(0)), raised = select(isNegative, add(rest, divisor), rest);
    const Values isSmall = less(quotient, k(0x1p24F));
    const Values start = select(both(isSmall, b_.map(Op::FGe, raised, k(0))), raised, dividend);
    const Values isFinite = less(dividend, k(infinity));
    return select(both(isFinite, less(k(0), divisor)), start, k(notANumber));
  }

  /// Long division in base two. The multiple of the divisor doubles until it fits once, and then halves.
  void divideByHand(const Variables& rest, const Values& divisor) {
    const Variables multiples = b_.declare(divisor);
    const ir::Builder::Label loop = b_.beginLoop();
    const Values left = b_.getAll(rest), multiple = b_.getAll(multiples);
    b_.breakIf(b_.op(Op::Not, b_.reduce(Op::Or, b_.map(Op::FGe, left, divisor))), loop);
    const Values twice = add(multiple, multiple), isShort = b_.map(Op::FGe, left, twice);
    const Values half = b_.map(Op::FMax, mul(multiple, k(0.5F)), divisor), reduced = sub(left, multiple);
    b_.setAll(rest, select(b_.map(Op::Or, isShort, less(left, multiple)), left, reduced));
    b_.setAll(multiples, select(isShort, twice, half));
    b_.endLoop();
  }

  VectorBuilder& b_;
};

}  // namespace

Values exponential(VectorBuilder& builder, Base base, const Values& x) {
  return Functions(builder).exponential(base, x);
}
Values logarithm(VectorBuilder& builder, Base base, const Values& x) { return Functions(builder).logarithm(base, x); }
Values power(VectorBuilder& builder, const Values& x, const Values& y) { return Functions(builder).power(x, y); }
Values remainder(VectorBuilder& builder, const Values& x, const Values& y) {
  return Functions(builder).remainder(x, y);
}

}  // namespace brcc::lower
