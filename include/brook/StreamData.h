// The part of Stream<T> that does not depend on T. Programs use Stream<T>.
#ifndef BROOK_STREAMDATA_H
#define BROOK_STREAMDATA_H

#include <stddef.h>

#include "ErrorCodes.h"
#include "ExportDef.h"
#include "Formats.h"

class StreamImpl;

namespace brook {

class Device;

class BROOK_API StreamData {
public:
  struct ElementType {
    const BRformat* formats;
    const unsigned* offsets;
    unsigned fieldCount;
    size_t size;
  };

  StreamData(unsigned rank, const unsigned* dimensions, const ElementType& element, const char* binding);
  /// Its elements are those at `memory`, at any address. `strides` count elements, x first; by default there are no
  /// gaps.
  StreamData(const void* memory, bool isWritable, unsigned rank, const unsigned* dimensions, const ElementType& element,
             const int* strides = 0);
  explicit StreamData(StreamImpl* stream);
  StreamData(const StreamData& other);
  StreamData& operator=(const StreamData& other);
  ~StreamData();

  void read(const void* source, const char* flags) const;
  void write(void* target, const char* flags) const;
  void assign(const StreamData& source) const;
  void fill(const void* element) const;
  /// Whether the stream has as many elements as a container. If not, it gets the error `code`.
  bool matchesLength(size_t length, BRerror code) const;
  /// `start` and `end` have `given` coordinates, or one for each dimension if that is 0.
  StreamData domain(const unsigned* start, const unsigned* end, unsigned given) const;
  StreamData execDomain(int threads) const;
  void setProperty(const char* name, void* value) const;
  unsigned rank() const;
  unsigned dimension(unsigned axis) const;
  size_t pushedCount() const;
  Device* getDevices(unsigned* count) const;
  bool isSync() const;
  bool finish() const;
  BRerror error() const;
  const char* errorLog() const;

  StreamImpl* impl() const { return stream_; }

private:
  StreamImpl* stream_;
};

/// Makes a stream of floats or float vectors step from `first` towards `end`; see Iterator.h.
BROOK_API void fillIterator(StreamImpl* stream, const float* first, const float* end);

}  // namespace brook

#endif
