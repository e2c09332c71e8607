// Interval analysis for a box of threads whose parameters are known.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/device/fork.h"
#include "runtime/lift/analyses/counted_loops.h"
#include "runtime/lift/analyses/ranges.h"

namespace brcc::lift {

/// Bounds some values of a function, over all the threads of a box, whichever paths they take. A float is bounded by
/// whole numbers, where it is small enough for those to be exact.
class LaunchRanges {
public:
  struct Bounds {
    Range range;
    Range distance;   ///< From the thread's own coordinate along the axis that was asked for.
    Outcome outcome;  ///< What the instruction comes to.
    bool isWhole;     ///< For a float: it is a whole number, and so is each operand of the arithmetic that gave it.
  };

  /// Keeps only what `wanted` are computed from. A `Fetch` gives any value of its `fetched` range.
  LaunchRanges(const Code& code, std::span<const ir::Value> wanted, std::vector<Range> fetched = {});

  /// All that the result of `over` depends on, beside the box.
  std::vector<std::uint32_t> parameterValues(const std::function<std::uint32_t(const Parameter&)>& valueOf) const;

  /// By value. In a compute shader, the box is of threads in a group and of groups.
  std::vector<Bounds> over(const Box& box, std::span<const std::uint32_t> parameterValues, unsigned axis = 0) const;

private:
  struct Counter {
    CountedLoop loop;
    ir::Value start;
  };

  void findCounters(ir::BlockId block);
  Bounds ofCounter(const Counter& counter, std::span<const Bounds> known) const;
  Bounds ofOperation(const ir::Inst& inst, std::span<const Bounds> known) const;

  ir::Function f_;
  std::vector<Range> fetched_;
  std::map<ir::Value, Counter> counters_;
  std::vector<ir::Value> needed_;  ///< Each after its operands.
  std::vector<Parameter> parameters_;
};

/// Keeps the results of an analysis for the launches of a program's loop. Any thread may use it.
template <class Result>
class LaunchMemo {
public:
  Result get(const std::vector<std::uint32_t>& key, auto analyse) {
    constexpr std::size_t mostResults = 256;
    const std::scoped_lock lock(mutex_);
    if (const auto known = results_.find(key); known != results_.end()) return known->second;
    if (results_.size() == mostResults) results_.clear();
    return results_.emplace(key, analyse()).first->second;
  }

private:
  device::ForkSafeMutex mutex_;
  std::map<std::vector<std::uint32_t>, Result> results_;
};

}  // namespace brcc::lift
