// Whether a fused shader is worth having.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <tuple>

#include "runtime/fusion/fusion.h"
#include "runtime/fusion/running/launches.h"

namespace brcc::fusion {

inline constexpr std::string_view notYetWorthCompiling = "not fused yet: it has not run enough to pay for compiling";

/// Steps run apart until fusing them would have saved more time than compiling takes. Another thread then compiles the
/// shader, both ways are timed, and the faster stays. All the places where a program has those steps share one trial.
class Trial {
public:
  using Run = std::function<device::Ticket()>;
  struct Shader {
    std::string name;
    lift::Module module;

    auto operator<=>(const Shader& other) const {
      return std::tie(name, module.key()) <=> std::tie(other.name, other.module.key());
    }
    bool operator==(const Shader& other) const { return std::is_eq(*this <=> other); }
  };

  /// A group that runs in bands has several.
  Trial(device::Device& device, Mode mode, std::vector<Shader> shaders);

  bool isRejected() const { return stage_ == Stage::Rejected; }
  /// For the profile.
  std::string_view status() const;
  std::span<const std::shared_ptr<device::Program>> programs() const;

  /// Counts a run that fusing would have shortened by so much, and says whether it is time to `compile`.
  bool count(double nanoseconds);
  void compile(std::vector<BoundLaunch> samples);
  /// Calls one of the two.
  device::Ticket run(const Run& fused, const Run& apart);

private:
  enum class Stage : std::uint8_t { Counting, Compiling, Timing, Accepted, Rejected };
  struct Job;
  struct Times {
    unsigned runs = 0;
    device::Clock::duration least = device::Clock::duration::max();
  };

  void awaitCompiler();
  void judge();
  void reject(std::string_view reason);

  device::Device& device_;
  Mode mode_;
  std::shared_ptr<Job> job_;  ///< Shared with the thread that compiles.
  Stage stage_ = Stage::Counting;
  std::string reason_;
  bool wasCompiledBefore_;
  double saved_ = 0;
  Times fused_, apart_;
};

/// By the shaders and the rough size of their launch.
using Trials = std::map<std::pair<std::vector<Trial::Shader>, unsigned>, std::shared_ptr<Trial>>;

}  // namespace brcc::fusion
