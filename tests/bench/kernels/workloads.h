// The kernels of the benchmark with their sizes and data.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/kernels/peer.h"
#include "brook/Stream.h"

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
  std::string name;
  bool isBoundByMemory;
  double tolerance;  ///< 0 where both sides round alike.
  std::function<std::unique_ptr<Trial>()> prepare;
  bool isOverhead = false;  ///< So small that it times a call, and not its kernel. It is left out of the mean.
};

/// Sized for a CPU or a GPU, as the peer is. The first is the copy.
std::vector<Workload> denseWorkloads(Peer& peer);
std::vector<Workload> ordinaryWorkloads(Peer& peer);
std::vector<Workload> primitiveWorkloads(Peer& peer);

/// `Trial::difference` for a stream of `Lane`s and its twin in the peer's memory.
template <class Lane, class T>
double differenceOf(const brook::Stream<T>& stream, Peer& peer, const void* twin, std::size_t bytes) {
  std::vector<Lane> ours(bytes / sizeof(Lane)), theirs(ours.size());
  stream.write(ours.data());
  if (stream.error() != brook::BR_NO_ERROR) throw std::runtime_error(stream.errorLog());
  peer.copy(theirs.data(), twin, bytes);
  double error = 0, norm = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    error += std::pow(static_cast<double>(ours[i]) - theirs[i], 2);
    norm += std::pow(static_cast<double>(theirs[i]), 2);
  }
  return std::sqrt(error / norm);
}

}  // namespace bench
