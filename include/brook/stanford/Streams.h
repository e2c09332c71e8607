// Streams in Stanford's API. Sizes are given outermost first, but coordinates x first. Nothing throws, and a failure is
// printed to the standard error at once.
#ifndef BROOK_STANFORD_STREAMS_H
#define BROOK_STANFORD_STREAMS_H

#include "Handle.h"
#include "StreamType.h"

namespace brook {

class BROOK_API StreamInterface : public stanford::Counted {
public:
  enum USAGEFLAGS { NONE, READ, WRITE, READWRITE };

  virtual unsigned int getDimension() const = 0;
  virtual const unsigned int* getExtents() const = 0;
  virtual unsigned int getTotalSize() const = 0;
  virtual unsigned int getElementSize() const = 0;
  virtual unsigned int getFieldCount() const = 0;
  virtual StreamType getIndexedFieldType(unsigned int i) const = 0;

  /// A copy of the elements on the host. Releasing it with WRITE copies it back.
  virtual void* getData(unsigned int flags) = 0;
  virtual void releaseData(unsigned int flags) = 0;
};

class BROOK_API Stream : public StreamInterface {
public:
  virtual void Read(const void* source) = 0;
  virtual void Write(void* target) = 0;
};

namespace stanford {

/// Keeps a parameter from deciding a template's argument.
template <class T>
struct Same {
  typedef T Type;
};

/// For generated code.
struct Extents {
  explicit Extents(int a) : rank(1) { set(a, 0, 0, 0); }
  Extents(int a, int b) : rank(2) { set(a, b, 0, 0); }
  Extents(int a, int b, int c) : rank(3) { set(a, b, c, 0); }
  Extents(int a, int b, int c, int d) : rank(4) { set(a, b, c, d); }

  unsigned int rank;
  unsigned int sizes[4];

private:
  void set(unsigned int a, unsigned int b, unsigned int c, unsigned int d) {
    sizes[0] = a;
    sizes[1] = b;
    sizes[2] = c;
    sizes[3] = d;
  }
};

}  // namespace stanford

class iter;

/// A handle, which may be null. Copies share the elements, which start as zeros.
class BROOK_API stream {
public:
  stream() {}
  stream(Stream* elements) : handle_(elements) {}
  /// The sizes follow as ints, and then -1.
  stream(const StreamType* type, ...);
  stream(const StreamType* type, const stanford::Extents& extents);
  stream(const unsigned int* extents, unsigned int rank, const StreamType* type);
  stream(const int* extents, int rank, const StreamType* type);
  stream(const iter& source);

  template <class T>
  static stream create(int length) {
    return stream(getStreamType(static_cast<T*>(0)), stanford::Extents(length));
  }
  template <class T>
  static stream create(int height, int width) {
    return stream(getStreamType(static_cast<T*>(0)), stanford::Extents(height, width));
  }

  /// Copies from the host.
  void read(const void* source) const;
  /// Copies to the host.
  void write(void* target) const;
  void swap(stream& other) { handle_.swap(other.handle_); }

  /// The elements from `start` up to but not including `end`, as a stream that shares them.
  stream domain(int start, int end) const { return between(&start, &end, 1); }
  stream domain(const int2& start, const int2& end) const { return between(start, end, 2); }
  stream domain(const int3& start, const int3& end) const { return between(start, end, 3); }
  stream domain(const int4& start, const int4& end) const { return between(start, end, 4); }

  operator Stream*() const { return handle_.as<Stream>(); }
  Stream* operator->() const { return handle_.as<Stream>(); }

private:
  stream between(const int* start, const int* end, unsigned int count) const;

  stanford::Handle handle_;
};

/// A stream of floats or float vectors that step evenly from a first value up to but not including an end. In one
/// dimension every component steps along it; in more, component x steps along x, y along y, and so on.
class BROOK_API iter {
public:
  /// After a StreamType come the sizes as ints, -1, and then as floats each component of the first value and each of
  /// the end.
  iter(int type, ...);
  template <class T>
  iter(T* element, const stanford::Extents& extents, typename stanford::Same<T>::Type first,
       typename stanford::Same<T>::Type end)
      : stream_(getStreamType(element), extents) {
    fill(reinterpret_cast<const float*>(&first), reinterpret_cast<const float*>(&end));
  }

  operator Stream*() const { return stream_; }
  Stream* operator->() const { return stream_; }

private:
  iter(const iter&);
  iter& operator=(const iter&);
  void fill(const float* first, const float* end);

  stream stream_;
};

inline stream::stream(const iter& source) : handle_(source.operator->()) {}

/// What fills the rest of the last row of a `vout` stream: infinity.
BROOK_API float getSentinel();
/// A stream of one sentinel, which lasts as long as the calling thread.
BROOK_API stream* sentinelStream(int rank);

namespace stanford {
typedef void (*Reduction)(stream, stream);
}  // namespace stanford

}  // namespace brook

typedef brook::stream __BRTStream;
typedef brook::iter __BRTIter;
using brook::getSentinel;
using brook::sentinelStream;

inline void streamRead(const brook::stream& target, const void* source) { target.read(source); }
inline void streamWrite(const brook::stream& source, void* target) { source.write(target); }
inline void streamSwap(brook::stream& a, brook::stream& b) { a.swap(b); }

/// x is the innermost size, and a dimension that the stream lacks has 0.
BROOK_API float4 streamSize(const brook::stream& stream);
/// Prints each row on a line.
BROOK_API void streamPrint(brook::StreamInterface* stream, bool flatten = false);

/// For each i in turn: `target[i] = source[index[i]]`, and then that element of `source` becomes `op`'s result for it.
BROOK_API void streamGatherOp(const brook::stream& target, const brook::stream& index, const brook::stream& source,
                              brook::stanford::Reduction op);
/// Despite its name, `op` folds `source[index[i]]` into `target[i]`, as in Stanford's runtime. `index` must have the
/// shape of `target`.
BROOK_API void streamScatterOp(const brook::stream& target, const brook::stream& index, const brook::stream& source,
                               brook::stanford::Reduction op);

#endif
