// The shapes of expression that instruction selection replaces by one instruction. Unrelated operands seldom form them.
#include <fmt/format.h>

#include <array>
#include <span>

#include "differential/expressions.h"

namespace brcc::differential {
namespace {

// {0}, {1} and {2} are operands, {3} is a condition, {4} a constant mask, {5} a constant count of bits, {6} the type,
// {7} its width in bits, and {8} the unsigned type of that width.
constexpr std::string_view integerIdioms[] = {
    // Bit selects.
    "({0} & {4}) | ({1} & ~{4})", "({1} & {4}) | ({0} & ~{4})", "({0} & {4}) ^ ({1} & ~{4})",
    "({0} & {4}) + ({1} & ~{4})", "{0} ^ (({0} ^ {1}) & {4})", "({0} & {2}) | ({1} & ~{2})",
    "{0} ^ (({0} ^ {1}) & {2})", "({0} & {1}) | ({0} & {2}) | ({1} & {2})", "~({0} | {1} | {2})",
    "({0} >> {5} << {5}) | ({1} & ((({6})1 << {5}) - 1))",
    // Rotates, funnel shifts and fields.
    "(({8}){0} << {5}) | (({8}){0} >> ({7} - {5}))", "(({8}){0} << {5}) | (({8}){1} >> ({7} - {5}))",
    "(({8}){0} << ({1} & ({7} - 1))) | (({8}){0} >> (- {1} & ({7} - 1)))", "({0} >> {5}) & {4}", "({0} << {5}) >> {5}",
    "{0} & ({0} - 1)", "{0} & - {0}",
    "(({8}){0} >> 24) | (({0} >> 8) & 0xff00) | (({0} << 8) & 0xff0000) | ({0} << 24)",
    // Saturation.
    "min({0} + {1}, 255)", "max({0} - {1}, 0)", "clamp({0} + {1}, -128, 127)", "clamp({0} - {1}, -32768, 32767)",
    "clamp({0}, 0, 65535)", "{0} > {1} ? {0} - {1} : 0", "({8})({0} + {1}) < ({8}){0} ? ~({6})0 : {0} + {1}",
    "min({0}, ~{1}) + {1}", "max({0}, {1}) - {1}",
    // Averages, differences and products.
    "({0} + {1} + 1) >> 1", "({0} + {1}) >> 1", "({0} & {1}) + (({0} ^ {1}) >> 1)", "({0} | {1}) - (({0} ^ {1}) >> 1)",
    "max({0}, {1}) - min({0}, {1})", "abs({0} - {1})", "{0} > {1} ? {0} - {1} : {1} - {0}", "({0} * {1}) >> 16",
    "({0} * {1} + 0x4000) >> 15", "{0} * {1} + {2} * {0}", "({0} & 0xffff) * ({1} & 0xffff)",
    // Masks.
    "({0} ^ ({0} >> ({7} - 1))) - ({0} >> ({7} - 1))", "({0} ^ -({6}){3}) + ({6}){3}", "{0} + ({6}){3}",
    "{0} ^ (({0} ^ {1}) & ({4} & -({6}){3}))", "{0} ^ ({3} ? ({0} ^ {1}) & {4} : 0)", "{0} | -({6}){3}"};

constexpr std::string_view realIdioms[] = {"{0} < {1} ? {0} : {1}",
                                           "{0} > {1} ? {0} : {1}",
                                           "{0} <= {1} ? {0} : {1}",
                                           "{0} < 0 ? - {0} : {0}",
                                           "-({0} * {1}) + {2}",
                                           "- fma({0}, {1}, - {2})",
                                           "- abs({0})",
                                           "abs({0} - {1})",
                                           "copysign({0}, max({1}, -1e30f))",
                                           "copysign(({6})1, max({0}, -1e30f))",
                                           "({6})(int){0}",
                                           "({6})(uint){0}",
                                           "{0} + ({6}){3}",
                                           "{0} * ({6}){3}",
                                           "{0} != {0} ? {1} : {0}"};

}  // namespace

std::string Expressions::idiom(Scalar scalar, unsigned depth) {
  const Numeric type{scalar};
  // An idiom repeats its operands, so they must have no effects.
  mayChange_ = false;
  const std::array operands{of(type, depth), of(type, depth), of(type, depth)};
  const std::string test = comparison(1, 0), mask = literal(type);
  const unsigned bits = std::max(bitsOf(scalar), 32U), count = random_.between(1, bits - 1);
  const std::span<const std::string_view> idioms =
      isReal(scalar) ? std::span<const std::string_view>(realIdioms) : std::span<const std::string_view>(integerIdioms);
  const std::string_view pattern = idioms[random_.below(idioms.size())];
  const std::string text = fmt::format(fmt::runtime(pattern), operands[0], operands[1], operands[2], test, mask, count,
                                       type.name(), bits, isLong(scalar) ? "uint64_t" : "uint");
  if (random_.oneIn(2)) return fmt::format("(({})({}))", type.name(), text);

  // With mask registers, a choice between a result and one of its operands is a single instruction.
  const std::string other = random_.oneIn(6) ? "0" : operands[random_.below(2)];
  const std::string choice = comparison(1, 0);
  return fmt::format(
      fmt::runtime(random_.oneIn(2) ? "(({0})({1} ? ({0})({2}) : {3}))" : "(({0})({1} ? {3} : ({0})({2})))"),
      type.name(), choice, text, other);
}

}  // namespace brcc::differential
