// A compiled kernel, with its parameters as Python sees them.
#pragma once

#include "python/native/device.h"

namespace brcc::sema {
struct Function;
}

namespace brcc::python {

using signature::Role;

/// A stream over an array's memory, which may since have been freed.
struct Wrapper {
  Device device;
  const void* memory;
  Sizes sizes;
  brook::StreamData stream;
};

struct Parameter {
  Parameter(const signature::KernelSignature& kernel, std::size_t number);

  bool isWritten() const { return signature::isStreamOutput(role) || role == Role::Scatter; }
  /// Whether the call makes it if the caller gives none.
  bool isOptional() const { return isWritten() && role != Role::InputOutput; }
  /// As the source has it, such as `out float4 image[][]`.
  std::string declaration() const;

  std::string declaredName;
  nb::str name;         ///< One that Python can write: `lambda` becomes `lambda_`.
  std::string subject;  ///< What its errors start with.
  Role role;
  bool isVout;
  bool isMeasured;               ///< An input of which the kernel asks `extent` or `indexof`.
  bool isStoredInPlace = false;  ///< A scatter in which each thread writes only the element at its own position.
  signature::Extents extents;
  SharedType type;
  /// A loop passes the same arrays again, and making streams of them would be a third of a small call. A call takes
  /// this out, and puts it back, while it has the GIL.
  mutable std::optional<Wrapper> lastWrapper;
};

class Kernel {
public:
  Kernel(const signature::CompiledKernel& compiled, const sema::Function& source);

  const binding::BoundKernel& bound() const { return bound_; }
  const signature::KernelSignature& signature() const { return bound_.signature(); }
  /// A `vout` is one of them, and two of the signature's.
  const std::vector<Parameter>& parameters() const { return parameters_; }
  const std::string& il() const { return il_; }
  bool mayDiscard() const { return mayDiscard_; }

private:
  binding::BoundKernel bound_;
  std::vector<Parameter> parameters_;
  std::string il_;
  bool mayDiscard_;
};

}  // namespace brcc::python
