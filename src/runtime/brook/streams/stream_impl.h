// What a brook::Stream is a handle to.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "runtime/brook/devices.h"
#include "runtime/brook/streams/error_log.h"
#include "runtime/brook/streams/region.h"

class StreamImpl {
public:
  /// Waits for asynchronous copies, since the program has no other way left to know when its memory is free.
  ~StreamImpl();

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  /// Throws if the stream's declaration failed.
  const brcc::runtime::Region& region() const;
  bool exists() const { return elements.storage != nullptr; }

  /// Gives the stream elements of its own.
  void allocate(BaseDevice& home, brcc::runtime::ElementType type, unsigned rank, const brcc::Extent& shape,
                brcc::runtime::Storage::Kind kind = brcc::runtime::Storage::Kind::Zeros);
  /// Gives the stream the caller's elements, of which `first` is at position 0. Strides count elements.
  void wrap(BaseDevice& home, brcc::runtime::ElementType type, unsigned rank, const brcc::Extent& shape,
            const brcc::Strides& strides, const void* first, bool isWritable);

  /// Makes this new stream a sub-stream, which has no elements yet. It gets its parent's errors as `code`.
  void descendFrom(StreamImpl& parent, brook::BRerror code);
  /// The nearest of the streams that this one was cut from which the program may still ask for its errors.
  std::optional<brook::StreamData> parent() const;
  /// Leaves `other` without any.
  void takeElementsOf(StreamImpl& other);

  /// Runs `action`, and turns whatever it throws into the stream's error.
  bool attempt(brook::BRerror code, std::string_view operation, auto action) {
    try {
      action();
      return true;
    } catch (const std::exception& cause) {
      const auto report = std::make_shared<brcc::runtime::Report>(code, operation, cause);
      fail(report->code(), report);
      return false;
    }
  }
  /// For a stream that the runtime reads on its own account: throws if the stream has an error, which it keeps.
  void throwError();
  /// An error in a sub-stream is one in its parents too, since it is their data.
  void fail(brook::BRerror code, const std::shared_ptr<brcc::runtime::Report>& report);
  /// Makes an error of any damage that has been collected in the storage since this stream last looked.
  void noteDamage();
  /// Asks the device for damage first.
  void collectDamage();
  /// If not, it has none to pass on.
  bool mayHaveErrors();
  /// Passes on the errors of this stream, which `target` is computed from.
  void passErrorsTo(StreamImpl& target, brook::BRerror code);

  BaseDevice* device = nullptr;
  std::unique_ptr<brcc::runtime::Storage> storage;  ///< Null in a sub-stream.
  brcc::runtime::Region elements;
  std::uint32_t threads = 0;        ///< From `execDomain`; 0 if not set.
  bool isFoldedInOrder = false;     ///< Whatever the reduction allows.
  std::uint32_t scannedLength = 0;  ///< A scan starts afresh after each so many elements, unless this is 0.
  /// For a `vout`: it gets rank 1 and just the elements that are pushed, whatever the shape of the threads.
  bool takesPushesInOneRow = false;
  std::optional<std::uint32_t> pushed;  ///< Of a `vout`: how many of its elements are not padding.
  brcc::runtime::ErrorLog errors;
  std::atomic<unsigned> damageNoted = 0;  ///< The storage's `damageCount`.

private:
  bool mayInheritErrors() const { return !storage && (!exists() || elements.storage->hadError); }
  /// Lets go of the ancestors, but for the first, that only this stream refers to. Otherwise a loop that cuts each
  /// sub-stream from the last would keep them all.
  void dropUnseenAncestors();

  std::optional<brook::StreamData> parent_;
  std::atomic<unsigned> references_ = 0;
};

namespace brcc::runtime {

/// Throws unless a stream can have these dimensions, which have x first.
Extent shapeOf(unsigned rank, const unsigned* dimensions);

/// Throws if the device cannot hold it.
brook::StreamData makeStream(BaseDevice& device, const ElementType& type, unsigned rank, const Extent& shape,
                             Storage::Kind kind = Storage::Kind::Zeros);

}  // namespace brcc::runtime
