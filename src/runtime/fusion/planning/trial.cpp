#include "runtime/fusion/planning/trial.h"

#include <thread>
#include <utility>

#include "runtime/device/exit.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cache/disk_cache.h"

namespace brcc::fusion {
namespace {

// The nanoseconds that a shader must have been able to save. An exit waits for the compiler, so a run that ends just
// then must be long enough to hide that. On a CPU the compiler also takes a core from the kernels.
constexpr double worthLoading = 1e6, worthCompilingForGpu = 2e7, worthCompilingForCpu = 6e7;

/// Each way is timed this often, unless the fused one is clearly ahead.
constexpr unsigned timedRuns = 4;
constexpr double clearLead = 1.2;

/// Knows which shaders an earlier run compiled, and the engine's own cache therefore has.
const cache::DiskCache& compiledBefore() {
  static const auto* cache = new cache::DiskCache(cache::DiskCache::forEngine("fusion"));
  return *cache;
}

void waitUntilIdle(device::Device& device) {
  static constexpr std::uint32_t word = 0;
  device.wait(device.upload(&word, *device.allocateScratch(sizeof word), {sizeof word}));
}

}  // namespace

struct Trial::Job {
  std::string key() const {
    std::string text = device.info().name;
    for (const Shader& shader : shaders) text += '\n' + shader.module.key();
    return text;
  }

  void compile() {
    static auto* const oneAtATime = new device::ForkSafeMutex;
    const std::scoped_lock lock(*oneAtATime);
    try {
      for (std::size_t i = 0; i < shaders.size(); ++i) {
        const device::EngineCall call;
        const auto same = std::ranges::find(shaders, shaders[i]) - shaders.begin();
        programs.push_back(std::cmp_less(same, i) ? programs[same]
                                                  : device.load(shaders[i].module, {shaders[i].name, true}));
        device::Launch launch = samples[i].launch();
        for (const device::Rectangle& pixels : samples[i].pixels) {
          launch.pixels = pixels;
          programs[i]->prepare(launch);
        }
      }
      compiledBefore().store(key(), {});
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    isReady.store(true, std::memory_order_release);
  }

  device::Device& device;
  std::vector<Shader> shaders;
  std::vector<BoundLaunch> samples;
  std::vector<std::shared_ptr<device::Program>> programs;
  std::exception_ptr failure;
  std::atomic<bool> isReady = false;
};

Trial::Trial(device::Device& device, Mode mode, std::vector<Shader> shaders)
    : device_(device),
      mode_(mode),
      job_(std::make_shared<Job>(device, std::move(shaders))),
      wasCompiledBefore_(compiledBefore().find(job_->key()).has_value()) {}

std::span<const std::shared_ptr<device::Program>> Trial::programs() const { return job_->programs; }

bool Trial::count(double nanoseconds) {
  if (stage_ == Stage::Compiling) awaitCompiler();
  saved_ += nanoseconds;
  const double worthCompiling = device_.info().isGpu ? worthCompilingForGpu : worthCompilingForCpu;
  return stage_ == Stage::Counting &&
         (mode_ == Mode::Always || saved_ >= (wasCompiledBefore_ ? worthLoading : worthCompiling));
}

void Trial::compile(std::vector<BoundLaunch> samples) {
  job_->samples = std::move(samples);
  try {
    mode_ == Mode::Always ? job_->compile() : std::thread([job = job_] { job->compile(); }).detach();
  } catch (const std::system_error& cause) {
    return reject(cause.what());
  }
  stage_ = Stage::Compiling;
  awaitCompiler();
}

device::Ticket Trial::run(const Run& fused, const Run& apart) {
  if (stage_ != Stage::Timing) return stage_ == Stage::Accepted ? fused() : apart();
  const bool isFused = fused_.runs <= apart_.runs;
  waitUntilIdle(device_);
  const device::Clock::time_point start = device::Clock::now();
  const device::Ticket ticket = isFused ? fused() : apart();
  device_.wait(ticket);
  Times& times = isFused ? fused_ : apart_;
  times = {times.runs + 1, std::min(times.least, device::Clock::now() - start)};
  judge();
  return ticket;
}

void Trial::awaitCompiler() {
  if (!job_->isReady.load(std::memory_order_acquire)) return;
  stage_ = mode_ == Mode::Always ? Stage::Accepted : Stage::Timing;
  try {
    if (job_->failure) std::rethrow_exception(job_->failure);
  } catch (const std::exception& cause) {
    reject(cause.what());
  }
}

void Trial::judge() {
  if (apart_.runs >= 2 && fused_.least * clearLead < apart_.least) stage_ = Stage::Accepted;
  if (apart_.runs < timedRuns) return;
  stage_ = Stage::Accepted;
  if (apart_.least < fused_.least) reject("it was timed, and is slower");
}

void Trial::reject(std::string_view reason) {
  reason_ = "not fused: " + std::string(reason);
  stage_ = Stage::Rejected;
}

std::string_view Trial::status() const {
  switch (stage_) {
    case Stage::Counting: return notYetWorthCompiling;
    case Stage::Compiling: return "not fused yet: it is being compiled";
    case Stage::Timing: return "timed fused and apart, in turns";
    case Stage::Accepted: return "fused";
    case Stage::Rejected: break;
  }
  return reason_;
}

}  // namespace brcc::fusion
