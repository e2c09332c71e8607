// Other libraries' arrays on a GPU, and streams as such arrays, through DLPack.
#pragma once

#include "python/native/stream.h"

namespace brcc::python {

/// The GPU arrays among some objects, as streams over their memory. Those that share memory are views of one stream,
/// so the runtime sees where they overlap. The streams must have finished before this ends.
class BorrowedTensors {
public:
  explicit BorrowedTensors(std::span<const nb::handle> objects);

  /// The stream that stands for the object of that number, or null.
  nb::handle streamFor(std::size_t number) const {
    return number < streams_.size() ? nb::handle(streams_[number]) : nb::handle();
  }
  bool isWritable(std::size_t number) const { return areWritable_[number]; }

private:
  std::vector<nb::object> owners_, streams_;
  std::vector<bool> areWritable_;
};

/// An object whose `__dlpack__` gives the stream's own memory; or None if no other library can reach that.
nb::object exported(const Stream& stream);

}  // namespace brcc::python
