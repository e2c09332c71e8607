// Interval analysis over the whole launch bounds a plain stencil. A border that wraps or mirrors makes the bounds as
// wide as the launch, so the launch is then halved again and again, until each piece lies on one side of every such
// case.
#include "runtime/fusion/reach.h"

#include <algorithm>

namespace brcc::fusion {
namespace {

/// Enough to close in on both ends of the longest axis.
constexpr unsigned mostPieces = 256;

std::vector<ir::Value> readsOf(const ir::Function& function) {
  std::vector<ir::Value> reads;
  function.walk(ir::Function::entry, [&](ir::Value value) {
    if (function[value].op == ir::Op::Read) reads.push_back(value);
  });
  return reads;
}

std::vector<ir::Value> coordinatesOf(const ir::Function& function, std::span<const ir::Value> reads) {
  std::vector<ir::Value> coordinates;
  for (const ir::Value read : reads)
    coordinates.insert(coordinates.end(), function[read].args.begin(), function[read].args.end());
  return coordinates;
}

}  // namespace

class ReachAnalysis::Search {
public:
  Search(const ReachAnalysis& analysis, std::span<const std::uint32_t> parameters, unsigned axis, std::uint32_t length,
         std::uint32_t input, bool isCircle)
      : analysis_(analysis),
        parameters_(parameters),
        axis_(axis),
        length_(length),
        input_(input),
        isCircle_(isCircle) {}

  std::uint32_t over(Box piece) {
    if (++pieces_ > mostPieces) return length_;
    const std::vector<lift::LaunchRanges::Bounds> bounds = analysis_.ranges_.over(piece, parameters_, axis_);
    const std::uint32_t size = piece.size[axis_];
    std::int64_t reach = 0;
    bool isTight = true;
    for (const ir::Value value : analysis_.reads_) {
      const ir::Inst& read = analysis_.shader_.function[value];
      if (read.imm != input_) continue;
      const lift::LaunchRanges::Bounds& coordinate = bounds[read.args[axis_]];
      isTight &= 2 * (coordinate.distance.most - coordinate.distance.least) < size;
      reach = std::max(reach, reachOf(coordinate));
    }
    if (isTight || size == 1) return std::min<std::int64_t>(reach, length_);
    piece.size[axis_] = size / 2;
    const std::uint32_t first = over(piece);
    piece.offset[axis_] += size / 2;
    piece.size[axis_] = size - size / 2;
    return first == length_ ? first : std::max(first, over(piece));
  }

private:
  /// A read clamps its coordinate, which brings it only nearer.
  std::int64_t reachOf(const lift::LaunchRanges::Bounds& coordinate) const {
    const auto after = [&](std::int64_t turn) {
      return std::max(turn - coordinate.distance.least, coordinate.distance.most - turn);
    };
    const std::int64_t length = length_;
    return isCircle_ && coordinate.range.isWithin(0, length - 1) ? std::min({after(0), after(length), after(-length)})
                                                                 : after(0);
  }

  const ReachAnalysis& analysis_;
  std::span<const std::uint32_t> parameters_;
  unsigned axis_;
  std::uint32_t length_, input_;
  bool isCircle_;
  unsigned pieces_ = 0;
};

ReachAnalysis::ReachAnalysis(const lift::Shader& shader)
    : shader_(shader), reads_(readsOf(shader.function)), ranges_(shader, coordinatesOf(shader.function, reads_)) {}

std::vector<std::uint32_t> ReachAnalysis::along(unsigned axis, std::uint32_t length,
                                                const device::Launch& launch) const {
  const lift::OrderedLaunch ordered(shader_, launch);
  std::vector<std::uint32_t> key =
      ranges_.parameterValues([&](const lift::Parameter& parameter) { return valueOf(parameter, ordered); });
  key.insert(key.end(), launch.threads.size.begin(), launch.threads.size.end());
  key.insert(key.end(), launch.threads.offset.begin(), launch.threads.offset.end());
  key.insert(key.end(), {axis, length});
  for (const device::View& input : launch.inputs) key.push_back(input.size[axis]);
  return known_.get(key, [&] {
    std::vector<std::uint32_t> reaches;
    for (const lift::InputUse& input : shader_.inputs) {
      reaches.resize(std::max<std::size_t>(reaches.size(), input.number + 1));
      if ((input.otherAxes >> axis & 1) == 0) continue;
      const bool isCircle = launch.inputs[input.number].size[axis] == length;
      reaches[input.number] = Search(*this, key, axis, length, input.number, isCircle).over(launch.threads);
    }
    return reaches;
  });
}

}  // namespace brcc::fusion
