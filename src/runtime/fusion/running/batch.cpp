#include "runtime/fusion/running/batch.h"

#include <thread>

#include "runtime/device/profile.h"

namespace brcc::fusion {
namespace {

/// A longer kernel waits for no memory, and its threads may differ in length, which fixed strips cannot even out.
constexpr double mostWork = 2000;
/// A launch over fewer threads would not fill the widest vectors.
constexpr std::uint32_t leastThreads = 64;
/// With fewer rows for each, the cores would have unequal shares.
constexpr std::uint32_t leastRowsOfStrip = 8;
/// Streams that fill the cores' own caches fewer times than this gain less by bands than putting calls off costs.
constexpr std::size_t leastCachesToFill = 2;
/// The launches of a smaller band would cost more than a nearer cache saves.
constexpr std::size_t leastBandBytes = 512 << 10;
/// For `Mode::Always`, so that small tests have several.
constexpr std::uint32_t rowsOfTinyBand = 2;

unsigned outermostAxisOf(const Extent& size) {
  unsigned axis = maxRank - 1;
  while (axis != 0 && size[axis] == 1) --axis;
  return axis;
}

/// Whoever needs a strip runs it, or waits for the core that already does. So no core waits for one that has yet to
/// wake.
class StripStates {
public:
  explicit StripStates(std::uint32_t count) : states_(count) {}

  /// False if it failed on another core.
  bool require(std::uint32_t strip, auto run) {
    std::atomic<State>& state = states_[strip];
    if (State expected = State::Waiting; state.compare_exchange_strong(expected, State::Running)) {
      try {
        run(strip);
      } catch (...) {
        state = State::Failed;
        throw;
      }
      state = State::Done;
    }
    while (state == State::Running) std::this_thread::yield();
    return state == State::Done;
  }

private:
  enum class State : std::uint8_t { Waiting, Running, Done, Failed };

  std::vector<std::atomic<State>> states_;
};

}  // namespace

device::Ticket Batch::submit(Step step) {
  const bool mayJoin = suits(step);
  if (mayJoin && tryToAdd(step)) return 0;
  if (const std::exception_ptr failure = flush()) std::rethrow_exception(failure);
  return mayJoin && tryToAdd(step) ? 0 : step.kernel->program->launch(step.bound.launch());
}

bool Batch::suits(const Step& step) const {
  if (info_.cores == 0 || !step.mayWait) return false;
  const Traits& traits = *step.kernel->traits;
  const Extent& size = step.bound.threads.size;
  return traits.obstacle.empty() &&
         (mode_ == Mode::Always ||
          (traits.work <= mostWork && size[outermostAxisOf(size)] >= info_.cores * leastRowsOfStrip));
}

/// Whether its rows are those of the batch, and lie where every other such view of the buffer has them.
bool Batch::hasRows(const device::View& view) const {
  return isUnbroken(view.size, view.strides) && countOf(view.size) * view.format.bytes() == view.buffer->size() &&
         outermostAxisOf(view.size) == axis_ && view.size[axis_] == threads_.size[axis_];
}

Strips Batch::stripsFor(std::uint64_t lag, std::size_t bytes) const {
  const std::uint32_t rows = threads_.size[axis_];
  if (mode_ == Mode::Always)
    return {rows, std::clamp<std::uint32_t>(rows / (2 * lag + 1), 1, info_.cores), 1, rowsOfTinyBand};
  const std::uint32_t unit = (leastThreads - 1) / (countOf(threads_.size) / rows) + 1;
  const std::size_t bandUnits = std::max(info_.coreCacheBytes / 2, leastBandBytes) * rows / bytes / unit;
  return {rows, info_.cores, unit, static_cast<std::uint32_t>(std::clamp<std::size_t>(bandUnits * unit, unit, rows))};
}

bool Batch::tryToAdd(Step& step) {
  const BoundLaunch& bound = step.bound;
  if (steps_.empty()) {
    threads_ = bound.threads;
    axis_ = outermostAxisOf(threads_.size);
  }
  if (!std::ranges::all_of(bound.outputs, [&](const device::View& view) { return hasRows(view); })) return false;

  const std::uint32_t rows = threads_.size[axis_];
  std::vector<std::uint32_t> reaches = step.kernel->traits->reach->along(axis_, bound.launch());
  std::vector<Hazards> hazards = hazards_;
  const auto hazardsOf = [&](const device::View& view) -> Hazards& {
    const auto known = std::ranges::find(hazards, view.buffer, &Hazards::buffer);
    return known != hazards.end() ? *known : hazards.emplace_back(view.buffer);
  };
  std::uint64_t lag = 0;
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    if (!hasRows(bound.inputs[i])) reaches[i] = rows;
    if (const std::optional<std::uint64_t> written = hazardsOf(bound.inputs[i]).afterWrite)
      lag = std::max(lag, *written + reaches[i]);
  }
  for (const device::View& output : bound.outputs) lag = std::max(lag, hazardsOf(output).afterUse);

  std::size_t bytes = 0;
  for (const Hazards& used : hazards) bytes += used.buffer->size();
  const std::uint64_t longest = std::max<std::uint64_t>(lag, steps_.empty() ? 0 : std::ranges::max(lags_));
  const Strips strips = stripsFor(longest, bytes);
  lag = (lag + strips.unit - 1) / strips.unit * strips.unit;
  // The rows between the first launch and the last must stay in a nearer cache than the whole streams would.
  const std::size_t shared = info_.sharedCacheBytes / 2;
  const bool staysInCache =
      mode_ == Mode::Always || bytes / rows * longest <= (bytes > shared ? shared / info_.cores : info_.coreCacheBytes);
  if (lag > strips.longestLag() || !staysInCache) return false;

  for (std::size_t i = 0; i < reaches.size(); ++i) {
    std::uint64_t& afterUse = hazardsOf(bound.inputs[i]).afterUse;
    afterUse = std::max(afterUse, lag + reaches[i]);
  }
  for (const device::View& output : bound.outputs) hazardsOf(output) = {output.buffer, lag, lag};
  lags_.reserve(steps_.size() + 1);
  steps_.push_back(std::move(step));
  lags_.push_back(lag);
  hazards_ = std::move(hazards);
  strips_ = strips;
  hasBands_ = steps_.size() > 1 && (mode_ == Mode::Always || gainsByBands());
  hasGrown_ |= hasBands_;
  return true;
}

/// In bands each stream is fetched once, even to be overwritten. A whole launch stores past the caches instead.
bool Batch::gainsByBands() const {
  std::size_t bytes = 0, written = 0, movedApart = 0;
  for (const Hazards& used : hazards_) {
    bytes += used.buffer->size();
    written += used.afterWrite ? used.buffer->size() : 0;
  }
  for (const Step& step : steps_) {
    for (const device::View& input : step.bound.inputs) movedApart += input.buffer->size();
    for (const device::View& output : step.bound.outputs) movedApart += output.buffer->size();
  }
  if (bytes <= leastCachesToFill * info_.cores * info_.coreCacheBytes) return false;
  // On a tie, bands were found to be faster only beyond the caches.
  return bytes > info_.sharedCacheBytes ? bytes + written <= movedApart : bytes + written < movedApart;
}

void Batch::run() const {
  const auto runRows = [&](std::size_t number, std::uint32_t begin, std::uint32_t end) {
    device::Launch launch = steps_[number].bound.launch();
    launch.threads.offset[axis_] = begin;
    launch.threads.size[axis_] = end - begin;
    steps_[number].kernel->program->launch(launch);
  };
  if (!hasBands_) {
    for (std::size_t number = 0; number < steps_.size(); ++number) runRows(number, 0, strips_.rows);
    return;
  }
  if (profile::isOn()) {
    std::vector<std::string_view> names;
    names.reserve(steps_.size());
    for (const Step& step : steps_) names.push_back(step.kernel->name);
    profile::recordFusion(joinedName(names, ", "), "run in bands");
  }
  StripStates states(strips_.count);
  device_.runTasks(strips_.count, [&](std::uint32_t strip) {
    const auto runStrip = [&](std::uint32_t number) { strips_.runStrip(number, lags_, runRows); };
    if (states.require(strip, runStrip) && states.require((strip + 1) % strips_.count, runStrip))
      strips_.runSeam(strip, lags_, runRows);
  });
}

std::exception_ptr Batch::flush() noexcept {
  std::exception_ptr failure;
  try {
    if (!steps_.empty()) run();
  } catch (const std::exception&) {
    failure = std::current_exception();
    for (const Step& step : steps_) {
      for (const std::weak_ptr<Contents>& result : step.results)
        if (const std::shared_ptr<Contents> contents = result.lock()) contents->failure = failure;
    }
  }
  const bool heldMemory = !steps_.empty();
  steps_.clear();
  if (heldMemory) pool_.trim();
  lags_.clear();
  hazards_.clear();
  return failure;
}

}  // namespace brcc::fusion
