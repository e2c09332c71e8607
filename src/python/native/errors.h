// Failures as Python's exceptions.
#pragma once

#include <fmt/format.h>

#include "brook/StreamData.h"
#include "python/native/numpy.h"

namespace brcc::python {

/// Source text may be in any encoding, so bytes that are not UTF-8 are replaced.
nb::str decode(std::string_view text);

[[noreturn]] void raise(nb::handle exception, std::string_view message);

/// `brook.Error`.
[[noreturn]] void raiseDeviceError(std::string_view message);

template <class... Arguments>
[[noreturn]] void raiseTypeError(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  raise(PyExc_TypeError, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void raiseValueError(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  raise(PyExc_ValueError, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Takes the errors out of streams, so that each is told once.
class StreamErrors {
public:
  void collect(const brook::StreamData& stream);
  /// Raises the first, if there was any.
  void report() const;

private:
  brook::BRerror code_ = brook::BR_NO_ERROR;
  std::string message_;
};

}  // namespace brcc::python
