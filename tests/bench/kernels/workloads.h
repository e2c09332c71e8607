// The kernels of the benchmark with their sizes and data.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "bench/kernels/peer.h"

namespace bench {

/// One kernel, ready to run on both sides.
class Trial {
public:
  virtual ~Trial() = default;

  /// Both return when the work is done.
  virtual void runBrook(int times) = 0;
  virtual void runPeer(int times) = 0;
  /// The norm of the difference of the two results, relative to that of the peer's.
  virtual double difference() = 0;
  /// Each stream counted once.
  virtual std::size_t bytes() const = 0;
};

struct Workload {
  std::string_view name;
  bool isBoundByMemory;
  double tolerance;  ///< 0 where both sides round alike.
  std::function<std::unique_ptr<Trial>()> prepare;
};

/// Sized for a CPU or a GPU, as the peer is. The first is the copy.
std::vector<Workload> workloadsFor(Peer& peer);

}  // namespace bench
