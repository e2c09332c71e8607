#include "runtime/fusion/planning/trial.h"

#include <cmath>
#include <cstdlib>
#include <thread>
#include <utility>

#include "runtime/device/exit.h"
#include "runtime/device/fork.h"

namespace brcc::fusion {
namespace {

/// The nanoseconds that a shader must have been able to save before the cache is asked for it.
constexpr double worthLoading = 1e6;
/// Each way is timed this often, unless the fused one is clearly ahead.
constexpr unsigned timedRuns = 4;
constexpr double clearLead = 1.2;

void waitUntilIdle(device::Device& device) {
  static constexpr std::uint32_t word = 0;
  device.wait(device.upload(&word, *device.allocateScratch(sizeof word), {sizeof word}));
}

}  // namespace

struct Trial::Job {
  void run() {
    static auto* const oneAtATime = new device::ForkSafeMutex;
    const std::scoped_lock lock(*oneAtATime);
    try {
      const device::EngineCall call;
      if (!kernel->program) kernel->program = device.load(kernel->module, {kernel->name, true});
      isPrepared = kernel->program->prepare(example->launch(), effort);
      if (!isPrepared && addToSavings() >= device.info().tuning().worthCompiling)
        isPrepared = kernel->program->prepare(example->launch(), device::Effort::Compile);
      if (isPrepared) kernel->traits = std::make_shared<Traits>(kernel->name, kernel->module);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    isDone.store(true, std::memory_order_release);
  }

  /// Gives the total of all runs.
  double addToSavings() {
    const std::string key = device.info().name + kernel->module.key();
    if (!savedBefore) savedBefore = std::strtod(savings.find(key).value_or("").c_str(), nullptr);
    savings.store(key, std::to_string(std::llround(*savedBefore + saved)));
    return *savedBefore + saved;
  }

  device::Device& device;
  const cache::DiskCache& savings;
  std::shared_ptr<Kernel> kernel;
  device::Effort effort;
  double saved = 0;
  std::optional<double> savedBefore;  ///< In earlier runs.
  std::optional<BoundLaunch> example;
  bool isPrepared = false;
  std::exception_ptr failure;
  std::atomic<bool> isDone = false;
};

Trial::Trial(device::Device& device, Mode mode, std::string name, unsigned steps, const lift::Module& module,
             const cache::DiskCache& savings)
    : device_(device),
      mode_(mode),
      deferral_(steps * device.info().tuning().deferralTime),
      job_(std::make_shared<Job>(device, savings, std::make_shared<Kernel>(nullptr, std::move(name), module),
                                 mode == Mode::Always ? device::Effort::Compile : device::Effort::OnlyFromCache)),
      savedAtNextJob_(worthLoading) {}

const std::shared_ptr<Kernel>& Trial::kernel() const { return job_->kernel; }

bool Trial::count(double nanoseconds) {
  if (stage_ == Stage::Preparing) checkJob();
  saved_ += nanoseconds;
  if (stage_ != Stage::Counting) return false;
  return mode_ == Mode::Always || saved_ >= savedAtNextJob_;
}

void Trial::prepare(BoundLaunch example) {
  job_->example = std::move(example);
  job_->saved = saved_;
  job_->isDone = false;
  savedAtNextJob_ = std::min(2 * saved_, device_.info().tuning().worthCompiling);
  try {
    mode_ == Mode::Always ? job_->run() : std::thread([job = job_] { job->run(); }).detach();
  } catch (const std::system_error& cause) {
    return reject(cause.what());
  }
  stage_ = Stage::Preparing;
  checkJob();
}

device::Ticket Trial::run(const Run& fused, const Run& apart, Batch& batch) {
  if (stage_ != Stage::Timing) return stage_ == Stage::Accepted ? fused() : apart();
  const bool isFused = fused_.runs <= apart_.runs;
  batch.flush();
  waitUntilIdle(device_);
  const device::Clock::time_point start = device::Clock::now();
  const device::Ticket ticket = isFused ? fused() : apart();
  batch.flush();
  device_.wait(ticket);
  Times& times = isFused ? fused_ : apart_;
  times = {times.runs + 1, std::min(times.least, device::Clock::now() - start)};
  judge();
  return ticket;
}

void Trial::checkJob() {
  if (!job_->isDone.load(std::memory_order_acquire)) return;
  stage_ = !job_->isPrepared ? Stage::Counting : mode_ == Mode::Always ? Stage::Accepted : Stage::Timing;
  try {
    if (job_->failure) std::rethrow_exception(job_->failure);
  } catch (const std::exception& cause) {
    reject(cause.what());
  }
}

void Trial::judge() {
  if (apart_.runs >= 2 && fused_.least * clearLead + deferral_ < apart_.least) stage_ = Stage::Accepted;
  if (apart_.runs < timedRuns) return;
  stage_ = Stage::Accepted;
  if (apart_.least < fused_.least + deferral_) reject("it was timed, and gains too little");
}

void Trial::reject(std::string_view reason) {
  reason_ = "not fused: " + std::string(reason);
  stage_ = Stage::Rejected;
}

std::string_view Trial::status() const {
  switch (stage_) {
    case Stage::Counting: return notYetWorthCompiling;
    case Stage::Preparing: return "not fused yet: it is being compiled";
    case Stage::Timing: return "timed fused and apart, in turns";
    case Stage::Accepted: return "fused";
    case Stage::Rejected: break;
  }
  return reason_;
}

}  // namespace brcc::fusion
