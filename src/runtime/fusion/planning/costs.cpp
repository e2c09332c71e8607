#include "runtime/fusion/planning/costs.h"

#include <bit>
#include <cmath>

namespace brcc::fusion {
namespace {

/// What a sample at an unforeseen place fetches.
constexpr double scatteredBytes = 32;
/// Of finding a producer's pixel.
constexpr double positionWork = 4;
/// A reduction's loop does this for each element.
constexpr double foldWork = 6;
constexpr double workOfCachedByte = 0.5;
/// A few streams of this fit in a core's own cache. The engine's stores to much larger ones bypass the cache.
constexpr std::size_t bandBytesOfCore = 512 << 10, mostBandBytes = 4 << 20;
/// A core that waits for no other after each band can afford shorter ones.
constexpr std::size_t ownBandBytes = 128 << 10;

std::uint32_t rowsIn(std::size_t bytes, const Outline::Step& step) {
  const Outline::Access& output = step.outputs[0];
  const std::size_t rowBytes = std::size_t{output.frame.width} * std::max(output.format.bytes(), 4U);
  return (bytes - 1) / rowBytes + 1;
}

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
    touched[access.value] += (isFolded ? access.frame.distinctElements() : runs * use.samples) * access.format.bytes();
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
      work += foldWork * step.inputs[std::countr_zero(step.foldedInputs)].frame.distinctElements();
    } else {
      const double away = member.runsAway * (step.traits->work + (member.borrowedFrame ? 0 : positionWork));
      work += (member.runsAtHome ? step.threads * step.traits->work : 0) + away * rates.awayPenalty;
    }
  }
  return work;
}

}  // namespace

Rates::Rates(const device::DeviceInfo& device, Mode mode)
    // A GPU's memory is about as much faster than another's as it has more threads.
    : bytes(device.isGpu ? device.parallelThreads / 100.0 : 25),
      operations(bytes * (device.isGpu ? 30 : 10)),
      launches(device.isGpu ? 1 / 5000.0 : 1 / 1000.0),
      awayPenalty(device.isGpu ? 1 : 3) {
  if (device.cores != 0) bandBytes = std::min(bandBytesOfCore * device.cores, mostBandBytes);
  if (mode != Mode::Always) return;
  launches = std::numeric_limits<float>::min();
  bandBytes = std::min<std::size_t>(bandBytes, 256);
  leastBands = 2;
  halosInStrip = 4;
}

std::uint32_t Rates::bandRows(const Outline::Step& step) const {
  if (bandBytes == 0 || step.isSink) return 0;
  const std::uint32_t rows = rowsIn(bandBytes, step);
  return step.outputs[0].frame.height / rows >= leastBands ? rows : 0;
}

std::uint32_t Rates::ownBandRows(const Outline::Step& step) const {
  return rowsIn(std::min(bandBytes, ownBandBytes), step);
}

double nanosecondsFor(const Group& group, const Rates& rates) {
  double work = group.isBanded() ? 0 : workOf(group, rates);
  if (group.isBanded()) {
    for (const Group& stage : group.stages()) work += workOf(stage, rates) + bytesOf(stage) * workOfCachedByte;
  }
  const double moving = bytesOf(group) / rates.bytes, computing = work / rates.operations;
  // The two overlap, though not wholly.
  return std::max(moving, computing) + std::min(moving, computing) / 4 + 1 / rates.launches;
}

std::vector<Group> cheapestGroups(const Outline& outline, const Rates& rates, bool mayBeBold) {
  struct Best {
    double time = HUGE_VAL;
    unsigned lastBegin = 0;
  };
  const auto groupOf = [&](unsigned begin, unsigned end) {
    return Group(outline, begin, end, rates.bandRows(outline.steps[begin]) != 0);
  };
  // By the number of steps that are covered.
  std::vector<Best> best(outline.steps.size() + 1);
  best[0].time = 0;
  for (unsigned end = 1; end < best.size(); ++end) {
    for (unsigned begin = end; begin-- != 0;) {
      const Group group = groupOf(begin, end);
      if (!group.obstacle.empty() || (!mayBeBold && group.isBold())) continue;
      const double time = best[begin].time + nanosecondsFor(group, rates);
      if (time < best[end].time) best[end] = {time, begin};
    }
  }
  std::vector<Group> groups;
  for (unsigned end = outline.steps.size(); end != 0; end = best[end].lastBegin)
    groups.push_back(groupOf(best[end].lastBegin, end));
  std::ranges::reverse(groups);
  return groups;
}

}  // namespace brcc::fusion
