// `brook.Stream`: an array that stays on a device, or a view of one.
//
// Python sees an array of scalars or structs, laid out as NumPy would have it, and a view is a `Layout` over those
// bytes. The runtime's stream may hold them otherwise: a struct has a buffer for each field. So each use *locates* the
// view, which makes a sub-stream of the element type that is wanted. What cannot be located is copied.
#pragma once

#include "python/native/array.h"
#include "python/native/device.h"
#include "python/native/errors.h"
#include "python/native/layout.h"
#include "python/native/lease.h"

namespace brcc::python {

class Stream {
public:
  /// `data` holds the elements of an array of that shape.
  Stream(SharedType type, const Shape& shape, const brook::StreamData& data, Device device);
  static Stream zeros(SharedType type, const Shape& shape, Device device);
  static Stream zeros(nb::handle dtype, const Shape& shape, Device device);
  /// The bytes that another library has on a GPU. They must outlive it and its views.
  static Stream borrowing(std::span<std::byte> memory, Device device);

  /// Null for any other object.
  static const Stream* from(nb::handle object);

  const Layout& layout() const { return layout_; }
  const Shape& shape() const { return layout_.shape; }
  nb::handle dtype() const { return layout_.dtype; }
  Device device() const { return whole_->device; }
  bool sharesElementsWith(const Stream& other) const { return whole_ == other.whole_; }

  /// The same bytes, seen otherwise.
  Stream with(Layout layout) const;
  Stream copy() const;
  nb::object toArray() const;
  /// Broadcasts a stream, or whatever converts to an array.
  void assign(nb::handle value) const;
  void assign(const Stream& source) const;
  void finish() const;

  /// Moves the elements where they stay and other libraries can reach them. False if there is no such place.
  bool share() const;
  /// The byte that layouts count from, if it is shared; else null.
  std::byte* sharedAddress() const { return whole_->address; }
  /// Of one that is shared on the host: an array over its memory, which keeps that alive.
  nb::object sharedArray() const;
  /// To be called without the GIL before work on it, since another library may still be using it.
  void waitForOtherLibraries() const;

  Lease::Need need(bool isExclusive) const { return {whole_.get(), isExclusive}; }
  /// The runtime's stream, if it can have that type and those extents. It `mayRearrange` its storage for that, which
  /// takes an exclusive lease.
  std::optional<brook::StreamData> dataAs(const SharedType& type, const Sizes& sizes, bool mayRearrange) const;
  /// An error in a sub-stream is in its parent too.
  void collectErrors(const brook::StreamData& data, StreamErrors& errors) const;

private:
  struct Whole {
    ~Whole();
    /// Whether it has one buffer, with the bytes that NumPy would have.
    bool isLinear() const { return !type->element().isStruct() && type->element().leaves.size() == 1; }

    SharedType type;
    Shape shape;
    brook::StreamData data;
    Device device;
    std::byte* address = nullptr;
    bool isExported = false;
  };
  /// A view's values as elements of some type.
  struct Located {
    SharedType type;
    brook::StreamData data;
  };

  Stream(std::shared_ptr<Whole> whole, Layout layout) : whole_(std::move(whole)), layout_(std::move(layout)) {}

  Stream whole() const { return {whole_, {whole_->shape, whole_->type->dtype()}}; }
  /// The types that are worth trying for a copy, best first.
  llvm::SmallVector<SharedType, 3> plausibleTypes() const;
  std::optional<brook::StreamData> locate(const SharedType& type) const;
  std::optional<Located> locate() const;
  /// False if a device cannot step through the two alike. The source broadcasts, and has this dtype and device.
  bool assignOnDevice(const Stream& source) const;
  /// An array over the view's values in one of all the bytes.
  nb::object partOf(nb::handle all, void* bytes) const;
  void rearrangeFor(const SharedType& type) const;
  /// Runs a transfer without the GIL, and raises its error.
  void transfer(const brook::StreamData& data, auto work) const;

  std::shared_ptr<Whole> whole_;
  Layout layout_;
  bool isWhole_ = false;  ///< It is known to be all of the elements, in their order.
};

}  // namespace brcc::python
