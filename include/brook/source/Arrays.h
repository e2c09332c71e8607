// Streams and threads as kernel code sees them, in C++98. For generated code.
#ifndef BROOK_SOURCE_ARRAYS_H
#define BROOK_SOURCE_ARRAYS_H

#include <string.h>

#include "Launch.h"
#include "Vector.h"

namespace brook {
namespace source {

typedef Vector<int, 4> Position;

inline Position instance() {
  const int* position = thread().position;
  return Position(position[0], position[1], position[2], position[3]);
}
inline Position instanceInGroup() {
  const int* position = thread().positionInGroup;
  return Position(position[0], position[1], position[2], 0);
}

/// What `discard` throws.
struct Discarded {};

template <class T>
T& shared(unsigned int n) {
  return *static_cast<T*>(sharedMemory(n, sizeof(T)));
}

inline int index(unsigned value) { return value > INT_MAX ? INT_MAX : static_cast<int>(value); }
inline int index(double value) { return value >= INT_MAX ? INT_MAX : value >= 0 ? static_cast<int>(value) : -1; }
inline int index(int value) { return value; }
inline int index(longlong value) { return index(static_cast<double>(value)); }
inline int index(ulonglong value) { return index(static_cast<double>(value)); }
inline int clampIndex(int i, unsigned size) { return i < 0 ? 0 : static_cast<unsigned>(i) < size ? i : size - 1; }
/// The component that an index picks from a swizzle.
inline int laneAt(const char* letters, int i) { return laneOf(letters[clampIndex(i, strlen(letters))]); }

/// The dimensions of a gather, scatter or constant array that have no index yet. A gather clamps its indices; an
/// element outside a scatter is a spare one that nobody sees again.
template <class T>
struct Rows {
  T* data;  ///< Null once an index has left a scatter.
  const unsigned int* sizes;
  const size_t* strides;
  T* spare;  ///< Null unless it is a scatter.

  Rows step(int dimension, int i) const {
    Rows rows = *this;
    if (spare == 0) i = clampIndex(i, sizes[dimension]);
    rows.data = data != 0 && static_cast<unsigned>(i) < sizes[dimension] ? data + i * strides[dimension] : 0;
    return rows;
  }
};

template <class T, int Rank>
struct Array {
  Rows<T> rows;
  Array<T, Rank - 1> operator[](int i) const {
    const Array<T, Rank - 1> row = {rows.step(Rank - 1, i)};
    return row;
  }
};

template <class T>
struct Array<T, 1> {
  Rows<T> rows;
  T& operator[](int i) const {
    T* element = rows.step(0, i).data;
    if (rows.spare == 0 || (element != 0 && thread().isInDomain)) return *element;
    return *rows.spare = element != 0 ? *element : T();
  }
};

/// An index that is a vector.
template <class T, class A, class I>
T& at(A array, const Vector<I, 2>& i) {
  return const_cast<T&>(array[index(i.y)][index(i.x)]);
}
template <class T, class A, class I>
T& at(A array, const Vector<I, 3>& i) {
  return at<T>(array[index(i.z)], Vector<I, 2>(i.x, i.y));
}
template <class T, class A, class I>
T& at(A array, const Vector<I, 4>& i) {
  return at<T>(array[index(i.w)], Vector<I, 3>(i.x, i.y, i.z));
}

template <class T>
T& element(const Argument& stream, const Position& position) {
  size_t offset = 0;
  for (int i = 0; i < 4; ++i) offset += clampIndex(position[i], stream.sizes[i]) * stream.strides[i];
  return static_cast<T*>(stream.data)[offset];
}

template <class T>
T input(const Argument& stream) {
  return thread().isInDomain ? element<T>(stream, instance()) : T();
}

inline Position positionIn(const Argument& stream) {
  Position position = instance();
  for (int i = 0; i < 4; ++i)
    position[i] = static_cast<int>(static_cast<double>(position[i]) * stream.sizesBeforeResize[i] / stream.sizes[i]);
  return position;
}

inline Position extentOf(const unsigned int* sizes) { return Position(sizes[0], sizes[1], sizes[2], sizes[3]); }

/// The elements that a thread of a reduction folds, with x outermost.
inline unsigned blockSize() {
  return thread().factor[0] * thread().factor[1] * thread().factor[2] * thread().factor[3];
}
inline Position inBlock(unsigned n) {
  Position position = instance();
  for (int i = 3; i >= 0; n /= thread().factor[i--])
    position[i] = position[i] * thread().factor[i] + n % thread().factor[i];
  return position;
}

/// The same with x innermost.
inline Position inRowsOfBlock(unsigned n) {
  Position position = instance();
  for (int i = 0; i < 4; n /= thread().factor[i++])
    position[i] = position[i] * thread().factor[i] + n % thread().factor[i];
  return position;
}

/// Reads a scalar or vector from the n-th of some constant slots, where a narrow component takes a whole word.
template <class T>
void unpack(T& value, const void* slots, size_t n, int lane = 0) {
  memcpy(&value, static_cast<const char*>(slots) + 16 * n + lane * (sizeof(T) == 8 ? 8 : 4), sizeof value);
}
template <class T, int N>
void unpack(Vector<T, N>& value, const void* slots, size_t n) {
  for (int lane = 0; lane < N; ++lane) unpack(value[lane], slots, n, lane);
}

}  // namespace source
}  // namespace brook

#endif
