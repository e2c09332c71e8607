// The `iter` streams of the older Brook. brcc turns their declarations into calls of makeIterator.
#ifndef BROOK_ITERATOR_H
#define BROOK_ITERATOR_H

#include <vector>

#include "Stream.h"

namespace brook {

/// A stream of floats or float vectors that step evenly from `first` up to but not including `end`.
/// In one dimension every component steps along it; in more, component x steps along x, y along y, and so on.
template <class T>
Stream<T> makeIterator(unsigned short rank, unsigned int* sizes, const T& first, const T& end) {
  Stream<T> stream(rank, sizes);
  const size_t width = sizeof(T) / sizeof(float);
  size_t strides[] = {1, 1, 1, 1, 1};
  for (unsigned int i = 0; i < rank; ++i) strides[i + 1] = strides[i] * sizes[i];
  if (strides[rank] == 0 || strides[rank] > INT_MAX) return stream;

  std::vector<float> values(strides[rank] * width);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t component = i % width;
    const size_t axis = component < rank ? component : 0;
    const double from = reinterpret_cast<const float*>(&first)[component];
    const double to = reinterpret_cast<const float*>(&end)[component];
    const double steps = static_cast<double>(i / width / strides[axis] % sizes[axis]);
    values[i] = static_cast<float>(from + (to - from) * steps / sizes[axis]);
  }
  stream.read(&values[0]);
  return stream;
}

}  // namespace brook

#endif
