// Whether a fused shader is worth having.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <tuple>

#include "runtime/engines/cache/disk_cache.h"
#include "runtime/fusion/running/batch.h"

namespace brcc::fusion {

inline constexpr std::string_view notYetWorthCompiling = "not fused yet: it has not run enough to pay for compiling";

/// Steps run apart until fusing them would have saved more time than it takes to load the shader from the engine's
/// cache, or else to compile it. Another thread does that. Both ways are then timed, and the faster stays. All the
/// places where a program has those steps share one trial. What a run could have saved is kept on disk, so that short
/// runs add up.
class Trial {
public:
  using Run = std::function<device::Ticket()>;

  Trial(device::Device& device, Mode mode, std::string name, unsigned steps, const lift::Module& module,
        const cache::DiskCache& savings);

  bool isRejected() const { return stage_ == Stage::Rejected; }
  /// For the profile.
  std::string_view status() const;
  const std::shared_ptr<Kernel>& kernel() const;

  /// Counts a run that fusing would have shortened by so much, and says whether it is time to `prepare`.
  bool count(double nanoseconds);
  void prepare(BoundLaunch example);
  /// Calls one of the two, which submit their launches to the batch.
  device::Ticket run(const Run& fused, const Run& apart, Batch& batch);

private:
  enum class Stage : std::uint8_t { Counting, Preparing, Timing, Accepted, Rejected };
  struct Job;
  struct Times {
    unsigned runs = 0;
    device::Clock::duration least = device::Clock::duration::max();
  };

  void checkJob();
  void judge();
  void reject(std::string_view reason);

  device::Device& device_;
  Mode mode_;
  std::chrono::duration<double, std::nano> deferral_;  ///< Of all the steps. Apart, they need not be put off.
  std::shared_ptr<Job> job_;                           ///< Shared with the thread that compiles.
  Stage stage_ = Stage::Counting;
  std::string reason_;
  double saved_ = 0, savedAtNextJob_;
  Times fused_, apart_;
};

/// By the shader's name and key, and the rough size of its launch.
using Trials = std::map<std::tuple<std::string, std::string, unsigned>, std::shared_ptr<Trial>>;

}  // namespace brcc::fusion
