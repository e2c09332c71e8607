// The `iter` streams of the older Brook. brcc turns their declarations into calls of makeIterator.
#ifndef BROOK_ITERATOR_H
#define BROOK_ITERATOR_H

#include "Stream.h"

namespace brook {

/// A stream of floats or float vectors that step evenly from `first` up to but not including `end`.
/// In one dimension every component steps along it; in more, component x steps along x, y along y, and so on.
template <class T>
Stream<T> makeIterator(unsigned short rank, unsigned int* sizes, const T& first, const T& end) {
  Stream<T> stream(rank, sizes);
  fillIterator(stream, reinterpret_cast<const float*>(&first), reinterpret_cast<const float*>(&end));
  return stream;
}

}  // namespace brook

#endif
