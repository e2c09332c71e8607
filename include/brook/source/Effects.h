// Atomics, printf and assert in kernel code, in C++98. For generated code. Only one thread runs at a time.
#ifndef BROOK_SOURCE_EFFECTS_H
#define BROOK_SOURCE_EFFECTS_H

#include <string.h>

#include "Intrinsics.h"
#include "Launch.h"

namespace brook {
namespace source {

/// A thread that only completes its group takes part if it uses the result. Its scatters are dropped elsewhere.
template <class T>
T atomicExch(T& element, T value, bool isUsed = false) {
  if (!thread().isInDomain && !isUsed) return T();
  const T old = element;
  element = value;
  return old;
}

template <class T>
T atomicCAS(T& element, T expected, T value, bool isUsed = false) {
  return atomicExch(element, element == expected ? value : element, isUsed);
}

template <class T, int N>
Vector<T, N> add(const Vector<T, N>& x, const Vector<T, N>& y) {
  return x + y;
}
template <class T, int N>
Vector<T, N> sub(const Vector<T, N>& x, const Vector<T, N>& y) {
  return x - y;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define BROOK_ATOMIC(name, expression)           \
  template <class T>                             \
  T name(T& x, T y, bool isUsed = false) {       \
    return atomicExch<T>(x, expression, isUsed); \
  }
// NOLINTEND(bugprone-macro-parentheses)

BROOK_ATOMIC(atomicAdd, add(x, y))
BROOK_ATOMIC(atomicSub, sub(x, y))
BROOK_ATOMIC(atomicMin, min(x, y))
BROOK_ATOMIC(atomicMax, max(x, y))
BROOK_ATOMIC(atomicAnd, (x & y))
BROOK_ATOMIC(atomicOr, x | y)
BROOK_ATOMIC(atomicXor, x ^ y)

#undef BROOK_ATOMIC

/// `Message(n)(a)(b).print()` is the n-th message of the file, with its values.
class Message {
public:
  explicit Message(unsigned int number) : number_(number), count_(0) {}

  template <class T>
  Message& operator()(T value) {
    memcpy(words_ + count_, &value, sizeof value);
    count_ += sizeof value / sizeof words_[0];
    return *this;
  }
  void print() const { appendToLog(number_, words_, count_); }

private:
  unsigned int number_, count_;
  unsigned int words_[64];
};

inline void require(bool condition, unsigned int message) {
  if (!condition) failAssertion(message);
}

}  // namespace source
}  // namespace brook

#endif
