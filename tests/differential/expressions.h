// Random expressions that have one defined value, whatever the data.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "compiler/sema/type.h"

namespace brcc::differential {

using sema::Scalar;

/// Its numbers are the same with every standard library.
class Random {
public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  std::uint64_t bits() { return engine_(); }
  unsigned below(std::size_t bound) { return engine_() % bound; }
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool oneIn(unsigned n) { return below(n) == 0; }
  std::string_view among(std::initializer_list<std::string_view> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  std::mt19937_64 engine_;
};

struct Numeric {
  Scalar scalar = Scalar::Int;
  unsigned width = 1;

  std::string name() const { return plainName(sema::Type::of(scalar, width)); }
};

/// A scalar or vector that is in scope. Its text may have holes for indices: `@` takes any number, and `#` one below 3.
struct Slot {
  std::string variable, text;
  Numeric type;
  bool isWritable = false;
};

struct Callee {
  std::string name;
  Numeric result;
  std::vector<Numeric> inputs;
  std::optional<Numeric> output;
  std::string array;  ///< The last argument, if it takes one.
};

class Expressions {
public:
  Expressions(Random& random, bool allowsApproximate) : random_(random), allowsApproximate_(allowsApproximate) {}

  /// A wide vector, such as `double3`, counts as several of a shader's inputs or outputs.
  Numeric anyType(bool mayBeWide = true);
  /// Starts a full expression. It may change one variable other than `target`, and then reads it nowhere else.
  void begin(std::string_view target = {});
  std::string of(Numeric type, unsigned depth);
  std::string condition(unsigned depth);
  /// A writable slot or a swizzle of one, with its holes filled.
  Slot place(const Slot& slot);
  const Slot& writableSlot();
  std::string literal(Numeric type);
  /// A bit select, a rotate, a saturating sum or the like, perhaps under a mask.
  std::string idiom(Scalar scalar, unsigned depth);

  std::vector<Slot> slots;
  std::vector<Callee> callees;

private:
  std::string fill(const std::string& text, unsigned depth);
  std::string componentIndex(unsigned depth);
  std::string cast(const std::string& text, Numeric from, Numeric to);
  std::string leaf(Numeric type, unsigned depth);
  std::string effect(Numeric type, unsigned depth);
  std::string call(Numeric type, unsigned depth);
  std::string construct(Numeric type, unsigned depth);
  std::string integer(Numeric type, unsigned depth);
  std::string real(Numeric type, unsigned depth);
  std::string bitCount(Numeric type, unsigned depth);
  std::string comparison(unsigned width, unsigned depth);

  Random& random_;
  bool allowsApproximate_;
  std::optional<Slot> changed_;
  bool mayChange_ = false;
};

}  // namespace brcc::differential
