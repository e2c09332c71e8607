#include "programs/generator.h"

#include <algorithm>
#include <random>

namespace brcc::programs {
namespace {

constexpr int stepsPerThread = 40;
constexpr int streamsOfChain = 4;
constexpr std::size_t commonStream = 0;

/// The sides of most streams, by rank; and of the few that are large enough for address translation on `check`, for
/// tiles on `opencl` and for several cores on `cpu`.
constexpr std::array usualSides{0, 70, 12, 6, 4};
constexpr std::array largeSides{0, 20000, 150, 28, 12};
/// Enough for a transfer of any type to go to the background.
constexpr int hugeLength = 600000;

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed), isChain_(seed % 3 == 2) {}

  Program run() && {
    program_.type = static_cast<Type>(between(1, 4));
    program_.rank = oneIn(3) ? between(3, 4) : between(1, 2);
    const bool isHuge = program_.rank == 1 && oneIn(200);
    const int side = isHuge ? hugeLength : (oneIn(25) ? largeSides : usualSides)[program_.rank];
    const Point usual = pointOf([&](unsigned) { return oneIn(8) ? 1 : between(side / 2, side); }, 1);
    program_.shapes.push_back(usual);
    for (int threads = oneIn(4) ? between(2, 3) : 1; threads > 0; --threads) addThread(usual);
    return std::move(program_);
  }

private:
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  bool oneIn(int count) { return between(1, count) == 1; }

  Point pointOf(auto coordinate, int beyondRank) {
    Point point{beyondRank, beyondRank, beyondRank, beyondRank};
    for (unsigned i = 0; i < program_.rank; ++i) point[i] = coordinate(i);
    return point;
  }

  void addThread(const Point& usual) {
    firstOwn_ = program_.shapes.size();
    program_.shapes.insert(program_.shapes.end(), {usual, usual});
    if (isChain_) program_.shapes.insert(program_.shapes.end(), {usual, usual});
    program_.shapes.push_back(pointOf([&](unsigned i) { return usual[i] * between(1, 2) + between(0, 2); }, 1));
    program_.shapes.push_back(
        pointOf([&](unsigned i) { return oneIn(3)   ? usual[i]
                                         : oneIn(2) ? 1
                                                    : between(1, usual[i]); }, 1));
    std::vector<Step>& steps = program_.threads.emplace_back();
    while (std::ssize(steps) < stepsPerThread)
      if (std::optional<Step> step = makeStep()) steps.push_back(std::move(*step));
  }

  Box boxInside(const Point& shape, const Point& size) {
    return {pointOf([&](unsigned i) { return between(0, shape[i] - size[i]); }, 0), size};
  }

  Box anyBoxInside(const Point& shape) {
    return boxInside(shape, pointOf([&](unsigned i) { return oneIn(2) ? shape[i] : between(1, shape[i]); }, 1));
  }

  int ownStreams() const { return static_cast<int>(program_.shapes.size() - firstOwn_); }

  std::size_t anyStream(bool isWritten) {
    return !isWritten && oneIn(6) ? commonStream
                                  : firstOwn_ + between(0, (isLink_ ? streamsOfChain : ownStreams()) - 1);
  }

  View anyView(bool isWritten) {
    const std::size_t stream = anyStream(isWritten);
    const Point& shape = program_.shapes[stream];
    return {stream, isLink_ || oneIn(2) ? Box{{}, shape} : anyBoxInside(shape)};
  }

  /// Often `model` itself, since aliasing is where faults hide.
  View viewLike(const View& model, bool isWritten) {
    while (!oneIn(4)) {
      const std::size_t stream = anyStream(isWritten);
      const Point& shape = program_.shapes[stream];
      if (std::ranges::equal(shape, model.box.size, std::greater_equal()))
        return {stream, boxInside(shape, model.box.size)};
    }
    return model;
  }

  View inputFor(const View& output) {
    if (!oneIn(isLink_ ? 12 : 3)) return viewLike(output, false);
    if (oneIn(2)) return anyView(false);
    View row = viewLike(output, false);
    row.box.size = {row.box.size[0], 1, 1, 1};
    return row;
  }

  View outputBeside(const View& leading) {
    View output = viewLike(leading, true);
    const Point& shape = program_.shapes[output.stream];
    if (oneIn(4)) output.box.size = pointOf([&](unsigned i) { return shape[i] - output.box.start[i]; }, 1);
    return output;
  }

  int divisorOf(int number) {
    int divisor = between(1, number);
    while (number % divisor != 0) --divisor;
    return divisor;
  }

  static bool overlap(const View& a, const View& b) { return a.stream == b.stream && a.box.overlaps(b.box); }

  Action anyAction() {
    using enum Action;
    constexpr std::array links{Turn, Mix, Mix, Mix, Locate, Fan, Gather, Gather, Reduce, ReduceToValue};
    return isLink_ ? links[random_() % links.size()] : static_cast<Action>(between(0, static_cast<int>(ReduceToValue)));
  }

  /// Null if the choices made a step whose result is not defined.
  std::optional<Step> makeStep() {
    isLink_ = isChain_ && !oneIn(5);
    Step step{.action = anyAction(), .salt = between(0, 9999)};
    const View target = anyView(true);
    const Point shift = pointOf([&](unsigned) { return oneIn(2) ? 0 : between(-2, 2); }, 0);
    switch (step.action) {
      case Action::Read:
      case Action::ReadAsync: step.views = {target}; return step;
      case Action::Write:
      case Action::WriteAsync:
      case Action::ReduceToValue: step.views = {anyView(false)}; return step;
      case Action::Assign: step.views = {viewLike(target, false), target}; return step;
      case Action::Replace:
        step.views = {{target.stream, {{}, program_.shapes[target.stream]}}};
        return oneIn(4) ? std::optional(step) : std::nullopt;
      case Action::Reduce:
      case Action::ReduceToLast: {
        const View result{target.stream,
                          {target.box.start, pointOf([&](unsigned i) { return divisorOf(target.box.size[i]); }, 1)}};
        step.views = {viewLike(target, false), result};
        return step;
      }
      case Action::Turn:
      case Action::Locate: step.views = {inputFor(target), target}; break;
      case Action::Mix: step.views = {inputFor(target), inputFor(target), target}; break;
      case Action::Fan: step.views = {inputFor(target), target, outputBeside(target), outputBeside(target)}; break;
      case Action::Gather:
      case Action::Put:
      case Action::Bump:
      case Action::PutInGroups:
        step.views = {inputFor(target), target};
        step.shift = shift;
        break;
      case Action::Beside:
        step.views = {inputFor(target), target, anyView(true)};
        if (overlap(target, step.views[2])) return std::nullopt;
        break;
      case Action::Halves:
        if (program_.rank != 1) return std::nullopt;
        step.views = {target, oneIn(2) ? viewLike(target, true) : anyView(true)};
        // So that the two never meet in a stream that they share.
        step.shift[0] = (target.box.start[0] + step.views[1].box.start[0] + 1) % 2;
        break;
    }
    if (!isLink_ && oneIn(3)) step.domain = anyBoxInside(target.box.size);
    return step;
  }

  std::mt19937 random_;
  /// Most steps of a chain are links, which map whole streams of one size and so can be fused.
  bool isChain_, isLink_ = false;
  Program program_{};
  std::size_t firstOwn_ = 0;
};

}  // namespace

Program generate(unsigned seed) { return Generator(seed).run(); }

}  // namespace brcc::programs
