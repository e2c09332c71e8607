// The figures by which the runtime plans work for a kind of device. They were found with the benchmarks in tests/bench.
#pragma once

#include <cstdint>

namespace brcc::device {

struct Tuning {
  // Reductions; see brook/reductions/fold_plan.h.
  std::uint32_t leastRowOfThreads, usualRowOfThreads;  ///< A CPU reads memory in order if it runs a whole row at once.
  std::uint32_t longestPlainLine;                      ///< A longer line is worth interleaving.
  std::uint32_t longestLastFold;   ///< One thread folds this many elements in less time than a launch takes.
  std::uint32_t foldedNeighbours;  ///< By each thread, where there are many threads.
  std::uint32_t mostLongRows;      ///< That a thread walks down. A CPU fetches ahead in only so many.
  std::uint32_t longestFixedFold;  ///< A fold of up to this many elements is written out.
  bool savesLaunches;  ///< A launch costs more than a fold of twice the length, or than a row of a stream for each
                       ///< thread.

  // Scans, compaction and atomics; see brook/calls/tiles.h.
  std::uint32_t
      scanningGroups;  ///< That keep the device full to the end; 0 if each core works through long tiles alone.

  // Fusion; see fusion/planning/costs.h. Times are in nanoseconds.
  double bytesPerNanosecond, bytesPerNanosecondAndThread;  ///< A GPU's memory is about as fast as it has threads.
  double operationsPerByte;
  double launchTime;
  double operationTime;                          ///< Of each operation in a shader's code, however few threads run it.
  double deferralTime;                           ///< What putting a call off adds to a run. A GPU works meanwhile.
  double awayPenalty;                            ///< On the work of a producer that runs at each sample of its result.
  std::uint32_t leastThreadsToDefer;             ///< Fewer are done about as soon as they could be recorded.
  std::uint64_t leastBytesToDefer = UINT64_MAX;  ///< Fewer threads are worth it if they move this much.
  /// What a fused shader must have been able to save before it is compiled. An exit waits for the compiler, so a run
  /// that ends just then must be long enough to hide that. On a CPU the compiler also takes a core from the kernels.
  double worthCompiling;
};

inline constexpr Tuning cpuTuning{.leastRowOfThreads = 16,
                                  .usualRowOfThreads = 32,
                                  .longestPlainLine = 128,
                                  .longestLastFold = 512,
                                  .foldedNeighbours = 4,
                                  .mostLongRows = 16,
                                  .longestFixedFold = 8,
                                  .bytesPerNanosecond = 25,
                                  .operationsPerByte = 10,
                                  .launchTime = 1000,
                                  .deferralTime = 3000,
                                  .awayPenalty = 3,
                                  .leastThreadsToDefer = 1 << 17,
                                  .leastBytesToDefer = 2 << 20,
                                  .worthCompiling = 6e7};

inline constexpr Tuning gpuTuning{.leastRowOfThreads = 8,
                                  .usualRowOfThreads = 256,
                                  .longestPlainLine = 31,
                                  .foldedNeighbours = 8,
                                  .mostLongRows = 256,
                                  .longestFixedFold = 32,
                                  .savesLaunches = true,
                                  .scanningGroups = 7500,
                                  .bytesPerNanosecondAndThread = 0.01,
                                  .operationsPerByte = 30,
                                  .launchTime = 7000,
                                  .operationTime = 3,
                                  .awayPenalty = 1,
                                  .leastThreadsToDefer = 1,
                                  .worthCompiling = 2e7};

/// In a replayed graph, a small launch costs the host less than recording it for fusion would.
inline constexpr Tuning replayingGpuTuning = [] {
  Tuning tuning = gpuTuning;
  tuning.launchTime = 5000;
  tuning.leastThreadsToDefer = (1 << 20) + 1;
  return tuning;
}();

}  // namespace brcc::device
