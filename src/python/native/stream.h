// `brook.Stream`: an array that stays on a device, or a box in one.
#pragma once

#include "python/native/array.h"
#include "python/native/device.h"
#include "python/native/errors.h"
#include "python/native/lease.h"

namespace brcc::python {

/// Python sees an array of scalars or structs. The runtime's stream may hold them as vectors, whichever a kernel last
/// needed, so a slice keeps its box and not a sub-stream.
class Stream {
public:
  /// `data` holds the elements of an array of that shape.
  Stream(SharedType type, Shape shape, brook::StreamData data, Device device);
  static Stream zeros(SharedType type, const Shape& shape, Device device);
  static Stream copyOf(const Array& array, Device device);

  Shape shape() const;
  nb::handle dtype() const { return whole_->type->dtype(); }
  Device device() const { return whole_->device; }
  bool sharesElementsWith(const Stream& other) const { return whole_ == other.whole_; }

  /// Takes integers, slices without steps, and an ellipsis.
  Stream slice(nb::handle key) const;
  nb::object toArray() const;
  /// Broadcasts a stream, or whatever converts to an array.
  void assign(nb::handle value) const;
  void finish() const;

  Lease::Need need(bool isExclusive) const { return {whole_.get(), isExclusive}; }
  /// The runtime's stream, if it can have that type and those extents. Its rank may differ. Unless `mayRetype`, which
  /// takes an exclusive lease, it is only returned if it has the type already.
  std::optional<brook::StreamData> dataAs(const SharedType& type, const Sizes& sizes, bool mayRetype) const;
  /// An error in a sub-stream is in its parent too.
  void collectErrors(const brook::StreamData& data, StreamErrors& errors) const;

private:
  struct Whole {
    ~Whole();

    SharedType type;
    Shape shape;
    brook::StreamData data;
    Device device;
  };

  /// What is taken of an axis of the whole.
  struct Span {
    npy_intp start, size;
    bool isKept = true;  ///< False after an integer index.
  };

  static void narrow(Span& span, nb::handle index);

  bool splitsVectorsOf(const ElementType& type) const;
  /// The elements of that type which the box touches.
  Shape boxIn(const ElementType& type) const;
  brook::StreamData boxData() const;
  Array readBox() const;
  void writeBox(const Array& elements) const;
  /// A view of the stream's own values in what `readBox` gives.
  nb::object ownPartOf(const Array& box) const;
  void retype(const SharedType& type) const;
  /// Runs a transfer without the GIL, and raises its error.
  void transfer(const brook::StreamData& data, auto work) const;

  std::shared_ptr<Whole> whole_;
  llvm::SmallVector<Span, maxRank + 1> spans_;
};

}  // namespace brcc::python
