// What Stream<T> takes from C++11 on: lists of sizes, and containers of elements.
#ifndef BROOK_CONTAINERS_H
#define BROOK_CONTAINERS_H

#include "Portability.h"

#ifdef BROOK_HAS_CPP11

#include <limits.h>

#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

// Programs open the namespace brook, so a new name there could clash with one of theirs.
namespace brook_detail {

template <class T>
using IfInteger = typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value>::type;

/// The sizes of a stream, x first: one integer, or a list or vector of them.
class Shape {
public:
  /// Made from any integer, since braces allow no narrowing. One that is negative or too large stays too large.
  struct Size {
    template <class Integer, class = IfInteger<Integer>>
    Size(Integer size)
        : value(static_cast<unsigned long long>(size) < UINT_MAX ? static_cast<unsigned>(size) : UINT_MAX) {}
    unsigned value;
  };

  template <class Integer, class = IfInteger<Integer>>
  Shape(Integer size) {
    add(size);
  }
  Shape(std::initializer_list<Size> sizes) {
    for (const Size size : sizes) add(size);
  }
  template <class Integer, class = IfInteger<Integer>>
  Shape(const std::vector<Integer>& sizes) {
    for (const Integer size : sizes) add(size);
  }

  unsigned short rank() const { return rank_; }
  const unsigned* sizes() const { return sizes_; }

private:
  static constexpr unsigned short maxRank = 4;

  /// The runtime refuses a rank that is too high before it looks at the sizes.
  void add(Size size) {
    if (rank_ < maxRank) sizes_[rank_] = size.value;
    ++rank_;
  }

  unsigned short rank_ = 0;
  unsigned sizes_[maxRank] = {};
};

template <class T>
constexpr bool isLongInteger() {
  return std::is_integral<T>::value && sizeof(T) == 8;
}

template <class T, class Other>
using IfOtherNameOf = typename std::enable_if<isLongInteger<T>() && isLongInteger<Other>() &&
                                              std::is_signed<T>::value == std::is_signed<Other>::value>::type;

template <class Container>
using ElementOf = typename std::remove_pointer<decltype(std::declval<Container&>().data())>::type;

/// Its `data()` points to elements of type T. What converts to a pointer is left to the functions that take one.
template <class Container, class T>
using IfHolds = typename std::enable_if<(std::is_same<ElementOf<Container>, T>::value ||
                                         std::is_same<const ElementOf<Container>, T>::value) &&
                                            !std::is_convertible<Container&, const void*>::value,
                                        decltype(std::declval<Container&>().size())>::type;

/// Whether its elements outlast the call that it is passed to: it is a variable, or a view, whose `const` is shallow.
template <class Container>
constexpr bool isBorrowed() {
  return std::is_lvalue_reference<Container>::value ||
         std::is_same<ElementOf<const Container>, ElementOf<Container>>::value;
}

}  // namespace brook_detail

#endif
#endif
