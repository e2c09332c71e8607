// Temporal blocking: on a CPU, consecutive launches run together, so that the streams between them stay in the caches.
//
// The streams of a batch have the same length along an outer axis, whose positions are called rows here, whatever
// the rank. Each launch has a *lag*: the rows by which it must stay behind the first, so that it reads nothing
// that an earlier launch has yet to write, and overwrites nothing that one has yet to read. Each core gets a *strip* of
// rows, and runs all the launches over it in *bands* that fit its cache. A launch leaves out its lag at both ends of
// the strip, so the strip is a trapezoid and needs nothing of its neighbours. The *seam* between two strips is the
// triangle that they left out, and is filled when both are done. The last seam joins the last rows to the first.
//
//     launch 2   ss|   strip 0   |ssss|   strip 1   |ss
//     launch 1   s|               |ss|               |s
//     launch 0   |                 ||                 |
//
// A launch that writes only a part of its streams, such as a border, skips the rows that it has no threads in.
// Each element is computed once, by the same code as without a batch, and in the streams' own memory.
#pragma once

#include <utility>

#include "runtime/fusion/fusion.h"
#include "runtime/fusion/running/bound_launch.h"
#include "runtime/fusion/running/rows.h"
#include "runtime/fusion/running/strips.h"

namespace brcc::fusion {

class Batch {
public:
  struct Step {
    std::shared_ptr<Kernel> kernel;
    BoundLaunch bound;
    std::vector<std::weak_ptr<Contents>> results;  ///< They get the failure, if it fails after `submit` has returned.
    bool mayWait = true;
    Placement placement{};  ///< Of its outputs, once it has joined.
  };

  Batch(device::Device& device, MemoryPool& pool, Mode mode)
      : device_(device), info_(device.info()), pool_(pool), mode_(mode) {}
  ~Batch() { flush(); }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  device::Device& device() const { return device_; }
  MemoryPool& pool() const { return pool_; }
  /// Runs the step now, or after the earlier ones. Throws if it fails, or an earlier one does.
  device::Ticket submit(Step step);
  /// Runs the steps that wait, and gives the cause if that fails.
  std::exception_ptr flush() noexcept;
  /// Whether a step has joined others in bands since the last call.
  bool hasGrown() { return std::exchange(hasGrown_, false); }

private:
  /// The least lags of later steps that read a buffer, before their reach is added, and that write it.
  struct Hazards {
    const device::Buffer* buffer;
    std::size_t rowBytes;
    std::optional<std::uint64_t> afterWrite;
    std::uint64_t afterUse = 0;
  };

  bool suits(const Step& step) const;
  bool tryToAdd(Step& step);
  Hazards& hazardsOf(const device::View& view, std::vector<Hazards>& all) const;
  std::optional<Placement> placementOf(const device::View& view, std::vector<Hazards>& hazards) const;
  std::vector<std::uint32_t> reachesOf(const Step& step, std::vector<Hazards>& hazards) const;
  Strips stripsFor(std::uint64_t lag, std::size_t bytes) const;
  bool gainsByBands() const;
  void run() const;
  static void runRows(const Step& step, std::uint32_t begin, std::uint32_t end);

  device::Device& device_;
  const device::DeviceInfo& info_;
  MemoryPool& pool_;
  Mode mode_;
  std::vector<Step> steps_;
  std::vector<std::uint32_t> lags_;
  std::vector<Hazards> hazards_;
  std::uint32_t rows_ = 0;
  std::size_t rowLength_ = 0;  ///< In the first step's output.
  Strips strips_;
  bool hasBands_ = false, hasGrown_ = false;
};

}  // namespace brcc::fusion
