#include "runtime/fusion/planning/costs.h"

#include <bit>
#include <cmath>

namespace brcc::fusion {
namespace {

/// What a sample at an unforeseen place fetches.
constexpr double scatteredBytes = 32;
/// Of finding a producer's position.
constexpr double positionWork = 4;
/// A reduction's loop does this for each element.
constexpr double foldWork = 6;

double runsOf(const Group& group, unsigned step) {
  const Group::Member& member = group.member(step);
  return member.runsAway + (member.runsAtHome ? group.step(step).threads : 0);
}

/// What is read twice comes from a cache the second time.
double bytesOf(const Group& group) {
  std::vector<double> touched(group.outline->values.size());
  double bytes = 0;
  group.forEachInput([&](Group::Operand input) {
    if (group.sourceOf(input)) return;
    const Outline::Access& access = group.input(input);
    const InputTraits use = group.step(input.step).traits->input(input.number);
    const bool isFolded = (group.step(input.step).foldedInputs >> input.number & 1) != 0;
    const double runs = runsOf(group, input.step);
    touched[access.value] += (isFolded ? access.frame.count() : runs * use.samples) * access.format.bytes();
    bytes += (use.isScattered ? runs : group.member(input.step).runsScattered) * use.samples * scatteredBytes;
  });
  for (std::size_t value = 0; value < touched.size(); ++value)
    bytes += std::min<double>(touched[value], group.outline->values[value].bytes);
  for (const Group::Store& store : group.stores) bytes += group.outline->values[group.output(store.output).value].bytes;
  return bytes;
}

double workOf(const Group& group, const Rates& rates) {
  double work = 0;
  for (unsigned number = group.begin; number < group.end; ++number) {
    const Outline::Step& step = group.step(number);
    const Group::Member& member = group.member(number);
    if (step.foldedInputs != 0) {
      work += foldWork * step.inputs[std::countr_zero(step.foldedInputs)].frame.count();
    } else {
      const double away = member.runsAway * (step.traits->work + (member.borrowedFrame ? 0 : positionWork));
      // A reduction's threads know only the number of an element, so a step that needs its position has no interior.
      const bool divides =
          group.hasSink() && !member.borrowedFrame && !step.isSink && step.outputs[0].frame.size[0] != step.threads;
      const double atHome = member.runsAtHome ? step.threads * step.traits->work : 0;
      work += (divides ? atHome * rates.awayPenalty : atHome) + away * rates.awayPenalty;
    }
  }
  return work;
}

}  // namespace

Rates::Rates(const device::DeviceInfo& device, Mode mode)
    : bytes(device.tuning().bytesPerNanosecond + device.tuning().bytesPerNanosecondAndThread * device.parallelThreads),
      operations(bytes * device.tuning().operationsPerByte),
      launches(mode == Mode::Always ? std::numeric_limits<float>::min() : 1 / device.tuning().launchTime),
      operationTime(device.tuning().operationTime),
      awayPenalty(device.tuning().awayPenalty),
      cachedBytes(static_cast<double>(device.sharedCacheBytes) / 2),
      runsInBands(device.cores != 0) {}

double nanosecondsFor(const Group& group, const Rates& rates) {
  constexpr double cacheSpeedUp = 4;
  const double bytes = bytesOf(group), rate = bytes < rates.cachedBytes ? cacheSpeedUp * rates.bytes : rates.bytes;
  const double moving = bytes / rate;
  const double computing =
      std::max(workOf(group, rates) / rates.operations, static_cast<double>(group.size()) * rates.operationTime);
  // The two overlap, though not wholly.
  return std::max(moving, computing) + std::min(moving, computing) / 4 + 1 / rates.launches;
}

std::vector<Group> cheapestGroups(const Outline& outline, const Rates& rates, bool mayRepeatWork) {
  struct Best {
    double time = HUGE_VAL;
    unsigned lastBegin = 0;
  };
  // By the number of steps that are covered.
  std::vector<Best> best(outline.steps.size() + 1);
  best[0].time = 0;
  for (unsigned end = 1; end < best.size(); ++end) {
    for (unsigned begin = end; begin-- != 0;) {
      if (begin + 1 != end && outline.steps[begin].isSink) break;
      const Group group(outline, begin, end);
      if (!group.obstacle.empty() || (!mayRepeatWork && group.repeatsWork())) continue;
      if (rates.runsInBands && group.repeatsForStencil && !group.runsAtOnce()) continue;
      const double time = best[begin].time + nanosecondsFor(group, rates);
      if (time < best[end].time) best[end] = {time, begin};
    }
  }
  std::vector<Group> groups;
  for (unsigned end = outline.steps.size(); end != 0; end = best[end].lastBegin)
    groups.emplace_back(outline, best[end].lastBegin, end);
  std::ranges::reverse(groups);
  return groups;
}

}  // namespace brcc::fusion
