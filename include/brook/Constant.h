// A kernel's argument that is not a stream. For generated code.
#ifndef BROOK_CONSTANT_H
#define BROOK_CONSTANT_H

#include "Formats.h"

class ConstImpl {
public:
  const void* data;
  unsigned int count;
  brook::BRformat format;
};

namespace brook {

/// T is a scalar or vector type.
template <class T>
class Constant {
public:
  Constant(const T& value) : value_(value), isArray_(false) { describe(0, 1); }
  /// The elements are not copied; they must last until the kernel's run() returns.
  Constant(const T* elements, unsigned int count) : value_(), isArray_(true) { describe(elements, count); }

  operator ConstImpl*() const {
    if (!isArray_) impl_.data = &value_;
    return &impl_;
  }

private:
  void describe(const T* elements, unsigned int count) {
    impl_.data = elements;
    impl_.count = count;
    impl_.format = BRformatOf<T>::get();
  }

  T value_;
  bool isArray_;
  mutable ConstImpl impl_;
};

}  // namespace brook

#endif
