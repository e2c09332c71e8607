// Copies of many short rows, such as one field of an array of structs.
#pragma once

#include <map>

#include "runtime/engines/opencl/session.h"

namespace brcc::opencl {

/// A driver's rectangular copy pays for each row, so these get a kernel.
class NarrowCopies {
public:
  explicit NarrowCopies(Session& session) : session_(session) {}

  /// Whether there are enough rows to be worth building it.
  static bool suit(const device::Transfer& transfer);

  /// For work in the queue, which runs one piece at a time.
  void enqueue(cl_mem source, cl_mem target, const device::Transfer& transfer);

private:
  cl_kernel kernelFor(std::size_t unitBytes);

  Session& session_;
  ProgramObject program_;
  std::map<std::size_t, KernelObject> kernels_;
};

}  // namespace brcc::opencl
