// Streams: the arrays that kernels read and write.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

#ifdef BROOK_BROOK_HPP
#error "brook/brook.hpp and brook/Stream.h each define brook::Stream; use them in different source files"
#endif

// Programs written for Brook+ 1.4 count on getting these from here.
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

#include <vector>

#include "Containers.h"
#include "ErrorCodes.h"
#include "Formats.h"
#include "IndexedOps.h"
#include "StreamData.h"
#include "SystemRT.h"
#include "VectorDataType.h"

#ifndef USE_OLD_API
#define USE_OLD_API
#endif

namespace brook {

/// A handle to elements on a device; copies share them. Nothing throws: a failure sets error().
/// Dimensions and coordinates are x first, so a stream of {width, height} is indexed [y][x] in a kernel.
template <class T>
class Stream {
public:
  /// A zero-filled stream of rank 1 to 4, on the calling thread's device. No `binding` is supported.
  Stream(unsigned short rank, const unsigned int* dimensions, const char* binding = 0)
      : data_(rank, dimensions, Element().type, binding) {}
  explicit Stream(StreamImpl* stream) : data_(stream) {}
  /// Has rank 0 and no elements, until another is assigned to it.
  Stream() : data_(0) {}

#ifdef BROOK_HAS_CPP11
  using Shape = brook_detail::Shape;

  template <class Integer, class = brook_detail::IfInteger<Integer>>
  explicit Stream(Integer size) : Stream(Shape(size)) {}
  /// As in `Stream<float> image({width, height})`.
  explicit Stream(std::initializer_list<Shape::Size> sizes) : Stream(Shape(sizes)) {}
  explicit Stream(const Shape& shape) : Stream(shape.rank(), shape.sizes()) {}

  /// `int64_t` and `long long` are one type to kernels, and so are their streams.
  template <class Other, class = brook_detail::IfOtherNameOf<T, Other>>
  Stream(const Stream<Other>& other) : data_(static_cast<StreamImpl*>(other)) {}

  /// A stream whose elements are the caller's, which must outlive it. Each call sees them as they are, and has
  /// changed them when it returns. The engine `cpu` works on them in place.
  static Stream wrap(T* elements, const Shape& shape) { return wrapped(elements, true, shape); }
  /// It is an error to write to this one.
  static Stream wrap(const T* elements, const Shape& shape) { return wrapped(elements, false, shape); }
  template <class Container, class = brook_detail::IfHolds<Container, const T>>
  static Stream wrap(Container&& elements) {
    static_assert(brook_detail::isBorrowed<Container>(), "the elements would be gone before the stream");
    return wrap(elements.data(), elements.size());
  }

  /// These take a `std::vector`, `std::array` or `std::span` of T. It is an error if its length is not `size()`.
  template <class Container, class = brook_detail::IfHolds<const Container, const T>>
  void read(const Container& source, const char* flags = nullptr) const {
    if (data_.matchesLength(source.size(), BR_ERROR_READ)) data_.read(source.data(), flags);
  }
  template <class Container, class = brook_detail::IfHolds<Container, T>>
  void write(Container&& target, const char* flags = nullptr) const {
    if (data_.matchesLength(target.size(), BR_ERROR_WRITE)) data_.write(target.data(), flags);
  }
#endif

  /// Copies from the host. With the flag "async", `source` must stay as it is until isSync() or finish().
  void read(const void* source, const char* flags = 0) const { data_.read(source, flags); }
  /// Copies to the host. With the flag "async", `target` is complete only after isSync() or finish().
  void write(void* target, const char* flags = 0) const { data_.write(target, flags); }
  /// Copies from a stream of the same shape, on any device.
  void assign(const Stream& source) const { data_.assign(source.data_); }
  void fill(const T& value) const { data_.fill(&value); }

  /// The elements from `start` up to but not including `end`, as a stream that shares them. It may be empty.
  Stream domain(const unsigned int* start, const unsigned int* end) const { return data_.domain(start, end, 0); }
  Stream domain(int start, int end) const { return between(int4(start), int4(end), 1); }
  Stream domain(int2 start, int2 end) const { return between(int4(start.x, start.y), int4(end.x, end.y), 2); }
  Stream domain(int3 start, int3 end) const {
    return between(int4(start.x, start.y, start.z), int4(end.x, end.y, end.z), 3);
  }
  Stream domain(int4 start, int4 end) const { return between(start, end, 4); }
  /// This stream of rank 1, as an output for which a kernel runs its first `threads` threads.
  Stream execDomain(int threads) const { return data_.execDomain(threads); }

  /// 0 if the declaration failed.
  unsigned int rank() const { return data_.rank(); }
  /// The size along an axis, x first; 1 beyond the rank.
  unsigned int dimension(unsigned int axis) const { return data_.dimension(axis); }
  std::vector<unsigned int> dimensions() const {
    std::vector<unsigned int> sizes(rank());
    for (unsigned int axis = 0; axis < sizes.size(); ++axis) sizes[axis] = dimension(axis);
    return sizes;
  }
  size_t size() const { return static_cast<size_t>(dimension(0)) * dimension(1) * dimension(2) * dimension(3); }
  /// For the result of a `vout`, how many elements were pushed; the rest pad its last row. For any other, `size()`.
  size_t pushedCount() const { return data_.pushedCount(); }

  /// Whether all work on the stream has finished.
  bool isSync() const { return data_.isSync(); }
  /// Waits for all work on the stream, and says whether it succeeded.
  bool finish() const { return data_.finish(); }

  /// The first error since the last call, of this stream or of one that it was computed from.
  BRerror error() const { return data_.error(); }
  /// A line for each error since the last call. The text lasts until the next call.
  const char* errorLog() const { return data_.errorLog(); }

  /// No property is supported.
  void setProperty(const char* name, void* value) const { data_.setProperty(name, value); }
  Device* getDevices(unsigned int* count) const { return data_.getDevices(count); }
  operator StreamImpl*() const { return data_.impl(); }

private:
  struct Element {
    Element() {
      type.formats = getStreamType(static_cast<T*>(0), type.fieldCount);
      type.offsets = getFieldOffsets(static_cast<T*>(0));
      type.size = sizeof(T);
    }
    ~Element() { delete[] type.formats; }
    StreamData::ElementType type;
  };

  Stream(const StreamData& data) : data_(data) {}

#ifdef BROOK_HAS_CPP11
  static Stream wrapped(const T* elements, bool isWritable, const Shape& shape) {
    return StreamData(elements, isWritable, shape.rank(), shape.sizes(), Element().type);
  }
#endif

  Stream between(const int4& start, const int4& end, unsigned given) const {
    return data_.domain(reinterpret_cast<const unsigned*>(&start), reinterpret_cast<const unsigned*>(&end), given);
  }

  StreamData data_;
};

}  // namespace brook

template <class T>
void streamRead(const brook::Stream<T>& stream, const void* source) {
  stream.read(source);
}

template <class T>
void streamWrite(const brook::Stream<T>& stream, void* target) {
  stream.write(target);
}

#ifdef BROOK_HAS_CPP11
template <class T, class Container, class = brook_detail::IfHolds<const Container, const T>>
void streamRead(const brook::Stream<T>& stream, const Container& source) {
  stream.read(source);
}

template <class T, class Container, class = brook_detail::IfHolds<Container, T>>
void streamWrite(const brook::Stream<T>& stream, Container&& target) {
  stream.write(target);
}
#endif

#endif
