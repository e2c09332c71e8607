#include "differential/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace brcc::differential {

Numeric Expressions::anyType(bool mayBeWide) {
  using enum Scalar;
  static constexpr Scalar scalars[] = {Int,    Int,  Int,   UInt,  UInt,   Float,    Float,    Float,
                                       Double, Char, UChar, Short, UShort, LongLong, ULongLong};
  const Scalar scalar = scalars[random_.below(std::size(scalars))];
  const unsigned widest = bitsOf(scalar) < 64 || (mayBeWide && random_.oneIn(2)) ? 4 : 2;
  return {scalar, random_.oneIn(2) ? 1 : random_.between(1, widest)};
}

const Slot& Expressions::writableSlot() {
  for (;;) {
    const Slot& slot = slots[random_.below(slots.size())];
    if (slot.isWritable) return slot;
  }
}

void Expressions::begin(std::string_view target) {
  const Slot& slot = writableSlot();
  mayChange_ = random_.oneIn(4) && slot.variable != target && slot.text.find('[') == std::string::npos;
  changed_ = mayChange_ ? std::optional(slot) : std::nullopt;
}

std::string Expressions::fill(const std::string& text, unsigned depth) {
  std::string filled;
  for (const char c : text) {
    const unsigned kind = random_.below(4);
    if (c == '#') {
      filled += kind == 0 || depth == 0 ? std::to_string(random_.below(3))
                                        : fmt::format("{} % 3u", of({Scalar::UInt}, depth - 1));
    } else if (c == '@' && depth == 0) {
      filled += std::to_string(random_.below(6));
    } else if (c == '@') {
      filled += of({kind == 0          ? Scalar::Float
                    : kind == 1        ? Scalar::UInt
                    : random_.oneIn(8) ? Scalar::LongLong
                                       : Scalar::Int},
                   depth - 1) +
                (kind > 1 ? " % 9" : "");
    } else {
      filled += c;
    }
  }
  return filled;
}

/// It is never a constant, which may not lie outside the vector.
std::string Expressions::componentIndex(unsigned depth) {
  return fmt::format("[(limit + {}) % 5]", of({Scalar::Int}, depth));
}

Slot Expressions::place(const Slot& slot) {
  Slot part = slot;
  const bool mayChange = std::exchange(mayChange_, false);
  const bool isIndexed = slot.type.width > 1 && random_.oneIn(8);
  part.text = fill(slot.text, 2) + (isIndexed ? componentIndex(1) : "");
  mayChange_ = mayChange;
  if (isIndexed) part.type.width = 1;
  if (part.type.width == 1 || random_.oneIn(2)) return part;
  std::string letters("xyzw", slot.type.width);
  for (std::size_t i = 1; i < letters.size(); ++i) std::swap(letters[i], letters[random_.below(i + 1)]);
  part.type.width = random_.between(1, slot.type.width);
  part.text += '.' + letters.substr(0, part.type.width);
  return part;
}

std::string Expressions::literal(Numeric type) {
  if (type.width > 1) {
    std::string text = type.name() + '(';
    for (unsigned i = 0; i < type.width; ++i) text += literal({type.scalar}) + (i + 1 < type.width ? ", " : ")");
    return text;
  }
  if (isReal(type.scalar)) {
    const auto digits =
        random_.among({"0.0", "1.0", "2.0", "0.5", "3.0", "0.1", "4.0", "7.25", "1e10", "1e-30", "255.0"});
    return fmt::format("({}{}{})", random_.oneIn(4) ? "-" : "", digits, type.scalar == Scalar::Float ? "f" : "L");
  }
  if (isLong(type.scalar) && random_.oneIn(2)) {
    const std::uint64_t power = std::uint64_t{1} << random_.below(64);
    const std::uint64_t choices[] = {power, power - 1, 0 - power, random_.bits() >> random_.below(64)};
    return fmt::format("(({}){}ULL)", type.name(), choices[random_.below(std::size(choices))]);
  }
  if (type.scalar == Scalar::UInt && random_.oneIn(16)) return fmt::format("(sizeof({}))", anyType().name());
  const unsigned small = random_.below(12);
  const std::uint32_t choices[] = {small,
                                   small,
                                   small,
                                   0 - small,
                                   1U << random_.below(32),
                                   (1U << random_.below(32)) - 1,
                                   static_cast<std::uint32_t>(random_.bits())};
  const std::uint32_t bits = choices[random_.below(std::size(choices))];
  return type.scalar == Scalar::Int && bits < 1U << 31 ? fmt::format("({})", bits)
                                                       : fmt::format("(({}){}u)", type.name(), bits);
}

std::string Expressions::cast(const std::string& text, Numeric from, Numeric to) {
  std::string result = text;
  if (from.width != to.width || (from.width > 1 && random_.oneIn(2))) {
    result += '.';
    for (unsigned i = 0; i < to.width; ++i) result += "xyzw"[random_.below(from.width)];
  }
  return from.scalar == to.scalar ? result : fmt::format("(({}){})", to.name(), result);
}

std::string Expressions::leaf(Numeric type, unsigned depth) {
  if (random_.oneIn(5)) return literal(type);
  const Slot* best = nullptr;
  for (int tries = 0; tries < 4 && (best == nullptr || best->type.scalar != type.scalar); ++tries) {
    const Slot& slot = slots[random_.below(slots.size())];
    if (!changed_ || slot.variable != changed_->variable) best = &slot;
  }
  if (best == nullptr) return literal(type);
  const std::string text = fill(best->text, depth);
  if (depth == 0 || best->type.width == 1 || !random_.oneIn(6)) return cast(text, best->type, type);
  return cast(text + componentIndex(depth - 1), {best->type.scalar}, type);
}

std::string Expressions::effect(Numeric type, unsigned depth) {
  mayChange_ = false;
  const Slot part = place(*changed_);
  const unsigned kind = random_.below(4);
  const std::string text = kind == 0 ? fmt::format("({}{})", part.text, random_.among({"++", "--"}))
                           : kind == 1
                               ? fmt::format("(++{})", part.text)
                               : fmt::format("({} {} {})", part.text, kind == 2 ? "=" : "+=", of(part.type, depth));
  return cast(text, part.type, type);
}

std::string Expressions::call(Numeric type, unsigned depth) {
  const Callee callee = callees[random_.below(callees.size())];
  std::string arguments;
  if (callee.output) {
    if (!mayChange_ || changed_->type.width != callee.output->width ||
        (changed_->type.scalar == Scalar::Double) != (callee.output->scalar == Scalar::Double)) {
      return leaf(type, depth);
    }
    mayChange_ = false;
    arguments = changed_->text + ", ";
  }
  for (const Numeric input : callee.inputs) arguments += of(input, depth) + ", ";
  arguments += callee.array.empty() ? "0" : callee.array;
  return cast(fmt::format("{}({})", callee.name, arguments), callee.result, type);
}

std::string Expressions::construct(Numeric type, unsigned depth) {
  std::string text = type.name() + '(';
  for (unsigned left = type.width; left > 0;) {
    const unsigned width = random_.between(1, left);
    text += of({type.scalar, width}, depth);
    text += (left -= width) > 0 ? ", " : ")";
  }
  return text;
}

std::string Expressions::comparison(unsigned width, unsigned depth) {
  const Numeric type{anyType().scalar, width};
  const std::string left = of(type, depth);
  return fmt::format("({} {} {})", left, random_.among({"<", ">", "<=", ">=", "==", "!="}), of(type, depth));
}

std::string Expressions::condition(unsigned depth) {
  if (depth == 0) return comparison(1, 0);
  switch (random_.below(8)) {
    case 0:
    case 1: {
      const std::string left = condition(depth - 1);
      return fmt::format("({} {} {})", left, random_.among({"&&", "||"}), condition(depth - 1));
    }
    case 2: return fmt::format("(!{})", condition(depth - 1));
    case 3: return fmt::format("{}{}", random_.among({"any", "all"}), comparison(random_.between(2, 4), depth - 1));
    case 4: return fmt::format("({} & {})", of({Scalar::Int}, depth - 1), 1 << random_.below(3));
    default: return comparison(1, depth - 1);
  }
}

std::string Expressions::bitCount(Numeric type, unsigned depth) {
  const auto name = random_.among({"popcount", "clz", "ctz"});
  return cast(fmt::format("{}({})", name, of(type, depth)), {Scalar::Int, type.width}, type);
}

std::string Expressions::integer(Numeric type, unsigned depth) {
  const auto next = [&] { return of(type, depth); };
  const unsigned kind = random_.below(16);
  if (kind == 15) return bitCount(type, depth);
  if (kind == 0) return cast(comparison(type.width, depth), {Scalar::Int, type.width}, type);
  if (kind == 1) return cast(condition(depth), {Scalar::Int}, type);
  if (kind == 2) {
    // The bits of a NaN are the hardware's choice.
    return cast(fmt::format("asint(max({}, -1e30f))", of({Scalar::Float, type.width}, depth)),
                {Scalar::Int, type.width}, type);
  }
  const std::string a = next();
  std::string text;
  if (kind == 3) {
    text = fmt::format("({}{})", random_.among({"- ", "~"}), a);
  } else if (kind == 4) {
    text = fmt::format("{}({})", random_.among({"abs", "sign"}), a);
  } else if (kind < 7) {
    const auto name = random_.among({"min", "max", "mulhi", "rotate"});
    text = fmt::format("{}({}, {})", name, a, next());
  } else if (kind == 14) {
    const std::string b = next();
    text = fmt::format("mad({}, {}, {})", a, b, next());
  } else {
    const auto op = random_.among({"+", "+", "-", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"});
    text = fmt::format("({} {} {})", a, op, random_.oneIn(3) ? literal({type.scalar}) : next());
  }
  return type.scalar < Scalar::Int ? fmt::format("(({}){})", type.name(), text) : text;
}

std::string Expressions::real(Numeric type, unsigned depth) {
  const auto next = [&] { return of(type, depth); };
  const std::string a = next();
  const unsigned kind = random_.below(16);
  if (kind == 0) return fmt::format("(- {})", a);
  if (kind < 3)
    return fmt::format("{}({})",
                       random_.among({"abs", "floor", "ceil", "trunc", "round", "frac", "sqrt", "sign", "saturate",
                                      "degrees", "radians"}),
                       a);
  if (kind == 3 && allowsApproximate_)
    return fmt::format("{}({})",
                       random_.among({"exp", "log", "sin", "atan", "rsqrt", "acos", "sinh", "cosh", "tanh", "erf",
                                      "erfc", "log1p", "expm1", "cbrt"}),
                       a);
  const std::string b = random_.oneIn(4) ? literal({type.scalar}) : next();
  if (kind == 4) return fmt::format("{}({}, {})", random_.among({"min", "max", "step"}), a, b);
  if (kind == 5) return cast(fmt::format("dot({}, {})", a, b), {type.scalar}, type);
  if (kind == 7 && type.scalar == Scalar::Float && random_.oneIn(3))
    return cast(fmt::format("unpack_4ubyte({})", of({Scalar::UInt}, depth)), {Scalar::Float, 4}, type);
  // The sign of a NaN is the hardware's choice.
  if (kind == 8 && random_.oneIn(3)) return fmt::format("copysign({}, max({}, -1e30f))", a, b);
  if (kind == 9 && random_.oneIn(4)) return fmt::format("({} % {})", a, b);
  if (kind == 10 && allowsApproximate_ && random_.oneIn(4)) return fmt::format("hypot({}, {})", a, b);
  if (kind == 6) {
    const auto name = random_.among({"lerp", "clamp", "fma", "mad", "smoothstep"});
    return fmt::format("{}({}, {}, {})", name, a, b, next());
  }
  return fmt::format("({} {} {})", a, random_.among({"+", "+", "-", "*", "*", "/"}), b);
}

std::string Expressions::of(Numeric type, unsigned depth) {
  if (depth == 0 || random_.oneIn(6)) return leaf(type, depth);
  --depth;
  if (mayChange_ && random_.oneIn(4)) return effect(type, depth);
  const unsigned kind = random_.below(12);
  if (kind == 0 && !callees.empty()) return call(type, depth);
  if (kind == 1 && type.width > 1) return construct(type, depth);
  if (kind == 2) {
    const Numeric other = anyType();
    return cast(of(other, depth), other, type);
  }
  if (kind == 3) {
    const std::string test = type.width > 1 && random_.oneIn(2) ? comparison(type.width, depth) : condition(depth);
    const std::string ifTrue = of(type, depth);
    return fmt::format("(({})({} ? {} : {}))", type.name(), test, ifTrue, of(type, depth));
  }
  if (kind == 4 && type.width == 1) return idiom(type.scalar, depth / 2);
  return isReal(type.scalar) ? real(type, depth) : integer(type, depth);
}

}  // namespace brcc::differential
