// Keeps Python's threads from losing each other's writes to a stream or an array. Some operations read a stream to the
// host and write it back, or replace its storage, and release the GIL on the way. Those need the stream to themselves;
// any other writers can share it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace brcc::python {

/// It is made and destroyed with the GIL. A thread's own leases never wait for each other.
class Lease {
public:
  struct Need {
    const void* elements;
    bool isExclusive;
  };
  using Needs = llvm::SmallVector<Need, 8>;

  /// Waits until all needs can be met at once, so that no thread holds one stream while it waits for another. They are
  /// asked for again after each wait, since another thread may have changed the streams.
  explicit Lease(llvm::function_ref<Needs()> needs);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
};

}  // namespace brcc::python
