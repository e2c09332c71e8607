// The compiler as a library.
#pragma once

#include "python/native/kernel.h"

namespace brcc::python {

struct Compilation {
  /// `arguments` are brcc's, in bytes. Given the `headers` of an earlier compilation, it reads no file.
  Compilation(const nb::bytes& text, const nb::tuple& arguments, const std::optional<nb::tuple>& headers);

  bool succeeded = false;
  nb::str diagnostics;
  nb::tuple headers;  ///< What was included, as tuples of bytes.
  std::vector<std::shared_ptr<Kernel>> kernels;
  nb::dict structs;  ///< The dtype of each that a parameter uses, by name.
};

}  // namespace brcc::python
