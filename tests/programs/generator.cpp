#include "programs/generator.h"

#include <algorithm>
#include <random>

namespace brcc::programs {
namespace {

constexpr int stepsPerThread = 40;
constexpr int streamsOfChain = 4;
/// All threads read the first. They read the second too, and write it again with the values of the first.
constexpr std::size_t commonStream = 0, refreshedStream = 1;
/// Each thread may have a slab of it.
constexpr std::size_t dividedStream = 2;

/// The sides of most streams, by rank; and of the few that are large enough for address translation on `check`, for
/// tiles on `opencl` and for several cores on `cpu`.
constexpr std::array usualSides{0, 70, 12, 6, 4};
constexpr std::array largeSides{0, 20000, 150, 28, 12};
/// At least the 2^17 elements from which `cpu` puts calls off.
constexpr std::array crowdedSides{0, 131072, 363, 51, 20};
/// Enough for a transfer of any type to go to the background.
constexpr int hugeLength = 600000;

class Generator {
public:
  Generator(unsigned seed, bool isCrowded)
      : random_(seed), isCrowded_(isCrowded), isChain_(isCrowded || seed % 3 == 2) {}

  Program run() && {
    program_.isCrowded = isCrowded_;
    program_.type = static_cast<Type>(between(1, 4));
    program_.rank = oneIn(3) ? between(3, 4) : between(1, 2);
    const bool isHuge = program_.rank == 1 && oneIn(200);
    const int side = isHuge ? hugeLength : (oneIn(25) ? largeSides : usualSides)[program_.rank];
    const auto usualSide = [&](unsigned) {
      if (isCrowded_) return between(crowdedSides[program_.rank], crowdedSides[program_.rank] * 9 / 8);
      return oneIn(8) ? 1 : between(side / 2, side);
    };
    const Point usual = pointOf(usualSide, 1);
    program_.streams.assign(2, {usual});

    const int threads = isCrowded_ || oneIn(4) ? between(2, 3) : 1,
              axis = between(0, static_cast<int>(program_.rank) - 1);
    Point divided = usual;
    divided[axis] *= threads;
    declare(divided);
    if (oneIn(2)) wrapFrom(dividedStream);
    for (Box slab{{}, usual}; slab.start[axis] != divided[axis]; slab.start[axis] += usual[axis]) addThread(slab);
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

  const Point& shapeOf(std::size_t stream) const { return program_.streams[stream].shape; }
  void declare(const Point& shape) { program_.streams.push_back({shape, static_cast<int>(program_.streams.size())}); }

  /// Makes that stream, and most of the later ones, wrap one new array: at one place, nearly so, or anywhere.
  void wrapFrom(std::size_t first) {
    std::size_t& length = program_.arrayLengths.emplace_back();
    for (std::size_t i = first; i < program_.streams.size(); ++i) {
      if (i != first && oneIn(4)) continue;
      const Point& shape = shapeOf(i);
      const std::size_t offset = oneIn(3) ? 0 : oneIn(2) ? between(0, shape[0]) : between(0, static_cast<int>(length));
      program_.streams[i].wrap = {program_.arrayLengths.size() - 1, offset};
      length = std::max(length, offset + Box{{}, shape}.count());
    }
  }

  void addThread(const Box& slab) {
    const Point& usual = slab.size;
    firstOwn_ = program_.streams.size();
    for (int count = isChain_ ? streamsOfChain : 2; count > 0; --count) declare(usual);
    declare(pointOf([&](unsigned i) { return usual[i] * between(1, 2) + between(0, 2); }, 1));
    declare(pointOf([&](unsigned i) { return oneIn(3) ? usual[i] : oneIn(2) ? 1 : between(1, usual[i]); }, 1));
    if (oneIn(2)) program_.streams[firstOwn_].partOf = {dividedStream, slab};
    if (oneIn(3)) wrapFrom(firstOwn_ + (isChain_ ? 2 : 0) + (program_.streams[firstOwn_].partOf ? 1 : 0));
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

  int ownStreams() const { return static_cast<int>(program_.streams.size() - firstOwn_); }

  std::size_t anyStream(bool isWritten) {
    return !isWritten && oneIn(isCrowded_ ? 3 : 6)
               ? (oneIn(2) ? commonStream : refreshedStream)
               : firstOwn_ + between(0, (isLink_ ? streamsOfChain : ownStreams()) - 1);
  }

  View anyView(bool isWritten) {
    const std::size_t stream = anyStream(isWritten);
    const Point& shape = shapeOf(stream);
    return {stream, isLink_ || oneIn(2) ? Box{{}, shape} : anyBoxInside(shape)};
  }

  /// Often `model` itself, since aliasing is where faults hide.
  View viewLike(const View& model, bool isWritten) {
    while (!oneIn(4)) {
      const std::size_t stream = anyStream(isWritten);
      const Point& shape = shapeOf(stream);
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
    const Point& shape = shapeOf(output.stream);
    if (oneIn(4)) output.box.size = pointOf([&](unsigned i) { return shape[i] - output.box.start[i]; }, 1);
    return output;
  }

  int divisorOf(int number) {
    int divisor = between(1, number);
    while (number % divisor != 0) --divisor;
    return divisor;
  }

  /// They may, if they are two wraps of one array.
  bool overlap(const View& a, const View& b) const {
    if (a.stream != b.stream) return program_.streams[a.stream].wrap && program_.streams[b.stream].wrap;
    return a.box.overlaps(b.box);
  }

  /// Of a view of rank 1, in the array that it may share with others.
  int startOf(const View& view) const {
    return view.box.start[0] + static_cast<int>(program_.streams[view.stream].wrap.value_or(Wrap()).offset);
  }

  Action anyAction() {
    using enum Action;
    constexpr std::array links{Turn, Mix, Mix, Mix, Locate, Fan, Gather, Gather, Reduce, ReduceToValue};
    return isLink_ ? links[random_() % links.size()] : static_cast<Action>(between(0, static_cast<int>(ReduceToValue)));
  }

  /// Null if the choices made a step whose result is not defined.
  std::optional<Step> makeStep() {
    if (oneIn(isCrowded_ ? 5 : 40)) {
      const Box whole{{}, shapeOf(commonStream)};
      return Step{Action::Gather, {{commonStream, whole}, {refreshedStream, whole}}};
    }
    isLink_ = isChain_ && !oneIn(5);
    Step step{.action = anyAction(), .salt = between(0, 9999)};
    const View target = anyView(true);
    const Point shift = pointOf([&](unsigned) { return oneIn(2) ? 0 : between(-2, 2); }, 0);
    switch (step.action) {
      case Action::Read:
      case Action::ReadAsync: step.views = {target}; return step;
      case Action::Poke:
      case Action::Peek:
        step.views = {target};
        return program_.streams[target.stream].wrap ? std::optional(step) : std::nullopt;
      case Action::Write:
      case Action::WriteAsync:
      case Action::ReduceToValue: step.views = {anyView(false)}; return step;
      case Action::Assign: step.views = {viewLike(target, false), target}; return step;
      case Action::Replace:
        if (program_.streams[target.stream].wrap || program_.streams[target.stream].partOf) return std::nullopt;
        step.views = {{target.stream, {{}, shapeOf(target.stream)}}};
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
        step.shift[0] = (startOf(target) + startOf(step.views[1]) + 1) % 2;
        break;
    }
    if (!isLink_ && oneIn(3)) step.domain = anyBoxInside(target.box.size);
    return step;
  }

  std::mt19937 random_;
  bool isCrowded_;
  /// Most steps of a chain are links, which map whole streams of one size and so can be fused.
  bool isChain_, isLink_ = false;
  Program program_{};
  std::size_t firstOwn_ = 0;
};

}  // namespace

Program generate(unsigned seed, bool isCrowded) { return Generator(seed, isCrowded).run(); }

}  // namespace brcc::programs
