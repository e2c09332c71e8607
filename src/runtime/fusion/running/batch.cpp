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
  if (info_.cores == 0 || !step.mayWait || step.bound.outputs.empty()) return false;
  const Traits& traits = *step.kernel->traits;
  return traits.obstacle.empty() && (mode_ == Mode::Always || traits.work <= mostWork);
}

Batch::Hazards& Batch::hazardsOf(const device::View& view, std::vector<Hazards>& all) const {
  const auto known = std::ranges::find(all, view.buffer, &Hazards::buffer);
  return known != all.end() ? *known : all.emplace_back(view.buffer, rowBytesOf(view, rows_));
}

std::optional<Placement> Batch::placementOf(const device::View& view, std::vector<Hazards>& hazards) const {
  return Placement::of(view, rows_, hazardsOf(view, hazards).rowBytes);
}

/// By input: how many rows lie between one that a thread reads and the one that it writes, at most.
std::vector<std::uint32_t> Batch::reachesOf(const Step& step, std::vector<Hazards>& hazards) const {
  const auto [axis, firstRow] = step.placement;
  const BoundLaunch& bound = step.bound;
  std::vector<std::uint32_t> reaches = axis ? step.kernel->traits->reach->along(*axis, rows_, bound.launch())
                                            : std::vector<std::uint32_t>(bound.inputs.size());
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    const std::optional<Placement> input = placementOf(bound.inputs[i], hazards);
    const bool isAlike =
        input && input->axis == axis && (!axis || bound.threads.end(*axis) <= bound.inputs[i].size[*axis]);
    reaches[i] =
        isAlike ? reaches[i] + std::max(firstRow, input->firstRow) - std::min(firstRow, input->firstRow) : rows_;
  }
  return reaches;
}

Strips Batch::stripsFor(std::uint64_t lag, std::size_t bytes) const {
  if (mode_ == Mode::Always)
    return {rows_, std::clamp<std::uint32_t>(rows_ / (2 * lag + 1), 1, info_.cores), 1, rowsOfTinyBand};
  const std::uint32_t unit = (leastThreads - 1) / rowLength_ + 1;
  const std::size_t bandUnits = std::max(info_.coreCacheBytes / 2, leastBandBytes) * rows_ / bytes / unit;
  return {rows_, info_.cores, unit, static_cast<std::uint32_t>(std::clamp<std::size_t>(bandUnits * unit, unit, rows_))};
}

bool Batch::tryToAdd(Step& step) {
  const BoundLaunch& bound = step.bound;
  if (steps_.empty()) {
    const device::View& output = bound.outputs.front();
    rows_ = rowsOf(output);
    if (rows_ < (mode_ == Mode::Always ? 1 : info_.cores * leastRowsOfStrip)) return false;
    rowLength_ = output.buffer->size() / output.format.bytes() / rows_;
  }
  std::vector<Hazards> hazards = hazards_;
  const std::optional<Placement> placement = placementOf(bound.outputs.front(), hazards);
  const auto liesAlike = [&](const device::View& output) { return placementOf(output, hazards) == placement; };
  if (!placement || !std::ranges::all_of(bound.outputs, liesAlike)) return false;
  step.placement = *placement;

  const std::vector<std::uint32_t> reaches = reachesOf(step, hazards);
  std::uint64_t lag = 0;
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    if (const std::optional<std::uint64_t> written = hazardsOf(bound.inputs[i], hazards).afterWrite)
      lag = std::max(lag, *written + reaches[i]);
  }
  for (const device::View& output : bound.outputs) lag = std::max(lag, hazardsOf(output, hazards).afterUse);

  std::size_t bytes = 0;
  for (const Hazards& used : hazards) bytes += used.buffer->size();
  const std::uint64_t longest = std::max<std::uint64_t>(lag, steps_.empty() ? 0 : std::ranges::max(lags_));
  const Strips strips = stripsFor(longest, bytes);
  lag = (lag + strips.unit - 1) / strips.unit * strips.unit;
  // The rows between the first launch and the last must stay in a nearer cache than the whole streams would.
  const std::size_t shared = info_.sharedCacheBytes / 2;
  const bool staysInCache = mode_ == Mode::Always ||
                            bytes / rows_ * longest <= (bytes > shared ? shared / info_.cores : info_.coreCacheBytes);
  if (lag > strips.longestLag() || !staysInCache) return false;

  for (std::size_t i = 0; i < reaches.size(); ++i) {
    std::uint64_t& afterUse = hazardsOf(bound.inputs[i], hazards).afterUse;
    afterUse = std::max(afterUse, lag + reaches[i]);
  }
  for (const device::View& output : bound.outputs) {
    Hazards& written = hazardsOf(output, hazards);
    written.afterWrite = lag;
    written.afterUse = std::max(written.afterUse, lag);
  }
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
    const BoundLaunch& bound = step.bound;
    // A launch over a part of its output is taken to use a like part of each view.
    const double share = static_cast<double>(countOf(bound.threads.size)) / countOf(bound.outputs.front().size);
    for (const auto* views : {&bound.inputs, &bound.outputs}) {
      for (const device::View& view : *views)
        movedApart += share * std::min<std::size_t>(countOf(view.size) * view.format.bytes(), view.buffer->size());
    }
  }
  if (bytes <= leastCachesToFill * info_.cores * info_.coreCacheBytes) return false;
  // On a tie, bands were found to be faster only beyond the caches.
  return bytes > info_.sharedCacheBytes ? bytes + written <= movedApart : bytes + written < movedApart;
}

void Batch::runRows(const Step& step, std::uint32_t begin, std::uint32_t end) {
  device::Launch launch = step.bound.launch();
  const auto [axis, firstRow] = step.placement;
  begin = std::max(begin, firstRow + (axis ? launch.threads.offset[*axis] : 0));
  end = std::min<std::uint64_t>(end, firstRow + (axis ? launch.threads.end(*axis) : 1));
  if (begin >= end) return;
  if (axis) {
    launch.threads.offset[*axis] = begin - firstRow;
    launch.threads.size[*axis] = end - begin;
  }
  step.kernel->program->launch(launch);
}

void Batch::run() const {
  if (!hasBands_) {
    for (const Step& step : steps_) runRows(step, 0, rows_);
    return;
  }
  if (profile::isOn()) {
    std::vector<std::string_view> names;
    names.reserve(steps_.size());
    for (const Step& step : steps_) names.push_back(step.kernel->name);
    profile::recordFusion(joinedName(names, ", "), "run in bands");
  }
  const auto runStep = [&](std::size_t number, std::uint32_t begin, std::uint32_t end) {
    runRows(steps_[number], begin, end);
  };
  StripStates states(strips_.count);
  device_.runTasks(strips_.count, [&](std::uint32_t strip) {
    const auto runStrip = [&](std::uint32_t number) { strips_.runStrip(number, lags_, runStep); };
    if (states.require(strip, runStrip) && states.require((strip + 1) % strips_.count, runStrip))
      strips_.runSeam(strip, lags_, runStep);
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
