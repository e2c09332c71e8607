#include "programs/model.h"

#include <algorithm>

namespace brcc::programs {
namespace {

Point operator+(Point a, const Point& b) {
  for (unsigned i = 0; i < 4; ++i) a[i] += b[i];
  return a;
}

Element all(int value) { return {value, value, value, value}; }
int label(const Point& p) { return p[0] + 3 * p[1] + 5 * p[2] + 7 * p[3]; }

/// A view's elements as they were before the call.
struct Snapshot {
  Point size;
  Elements elements;

  const Element& at(const Point& position) const { return elements[indexOf(position, size)]; }

  const Element& clamped(Point position) const {
    for (unsigned i = 0; i < 4; ++i) position[i] = std::clamp(position[i], 0, size[i] - 1);
    return at(position);
  }

  Point resizedFrom(Point position, const Point& outputSize) const {
    for (unsigned i = 0; i < 4; ++i)
      position[i] = static_cast<int>(std::int64_t{position[i]} * size[i] / outputSize[i]);
    return position;
  }
};

class Model {
public:
  explicit Model(const Program& program) : program_(program), lanes_(static_cast<int>(program.type)) {
    for (const std::size_t length : program.arrayLengths) arrays_.emplace_back(length);
    for (const Declaration& stream : program.streams) {
      const Box whole{{}, stream.shape};
      own_.emplace_back(stream.wrap || stream.partOf ? 0 : whole.count());
      fill({own_.size() - 1, whole}, elementsFrom(stream.seed, whole.count(), program.type));
    }
    outcome_.hasWarning.resize(program.streams.size());
  }

  Outcome run() && {
    for (const std::vector<Step>& steps : program_.threads) {
      outcome_.seenByThread.emplace_back();
      for (const Step& step : steps) perform(step);
    }
    for (std::size_t i = 0; i < own_.size(); ++i)
      outcome_.contents.push_back(snapshotOf({i, {{}, program_.streams[i].shape}}).elements);
    return std::move(outcome_);
  }

private:
  Element plus(const Element& a, const Element& b) const {
    Element sum{};
    for (int i = 0; i < lanes_; ++i) sum[i] = (a[i] + b[i]) & 127;
    return sum;
  }

  Element turned(const Element& a) const {
    Element result{};
    for (int i = 0; i < lanes_; ++i) result[(i + 1) % lanes_] = a[i];
    return result;
  }

  Element& elementOf(const View& view, const Point& position) {
    const Declaration& stream = program_.streams[view.stream];
    if (stream.partOf) return elementOf(*stream.partOf, view.box.start + position);
    const std::size_t index = indexOf(view.box.start + position, stream.shape);
    return stream.wrap ? arrays_[stream.wrap->array][stream.wrap->offset + index] : own_[view.stream][index];
  }

  Snapshot snapshotOf(const View& view) {
    Snapshot snapshot{view.box.size};
    for (const Point& position : Box{{}, view.box.size}.positions())
      snapshot.elements.push_back(elementOf(view, position));
    return snapshot;
  }

  void fill(const View& view, const Elements& elements) {
    for (const Point& position : Box{{}, view.box.size}.positions())
      elementOf(view, position) = elements[indexOf(position, view.box.size)];
  }

  /// `change` gives the new element from the old one. A scatter outside its stream is dropped.
  void scatter(const View& view, const Point& position, auto change) {
    if (Box{{}, view.box.size}.contains(position)) elementOf(view, position) = change(elementOf(view, position));
  }

  Elements folded(const Snapshot& input, const Point& size, bool keepsLast = false) const {
    Elements sums(Box{{}, size}.count());
    const Snapshot result{size};
    for (const Point& position : Box{{}, input.size}.positions()) {
      Element& sum = sums[indexOf(result.resizedFrom(position, input.size), size)];
      sum = keepsLast ? input.at(position) : plus(sum, input.at(position));
    }
    return sums;
  }

  void perform(const Step& step) {
    const View& first = step.views[0];
    switch (step.action) {
      case Action::Read:
      case Action::Poke:
      case Action::ReadAsync: return fill(first, elementsFrom(step.salt, first.box.count(), program_.type));
      case Action::Write:
      case Action::Peek:
      case Action::WriteAsync: return outcome_.seenByThread.back().push_back(snapshotOf(first).elements);
      case Action::Assign: return fill(step.views[1], snapshotOf(first).elements);
      case Action::Replace: outcome_.hasWarning[first.stream] = false; return fill(first, Elements(first.box.count()));
      case Action::Reduce: return fill(step.views[1], folded(snapshotOf(first), step.views[1].box.size));
      case Action::ReduceToLast: return fill(step.views[1], folded(snapshotOf(first), step.views[1].box.size, true));
      case Action::ReduceToValue:
        return outcome_.seenByThread.back().push_back(folded(snapshotOf(first), {1, 1, 1, 1}));
      default: return runKernel(step);
    }
  }

  void warn(std::size_t stream) {
    outcome_.hasWarning[stream] = true;
    if (const std::optional<View>& parent = program_.streams[stream].partOf) warn(parent->stream);
  }

  void runKernel(const Step& step) {
    const std::vector<View>& views = step.views;
    const View& leading = views[step.action == Action::Mix ? 2 : step.action == Action::Halves ? 0 : 1];
    const std::vector<Point> threads = step.domain.value_or(Box{{}, leading.box.size}).positions();
    const Snapshot a = snapshotOf(views[0]), b = snapshotOf(views[1]);
    const auto own = [&](const Snapshot& input, const Point& p) {
      return input.at(input.resizedFrom(p, leading.box.size));
    };
    // Where two outputs share an element, the later wins.
    const auto store = [&](const View& output, auto valueAt) {
      if (output.box.size != leading.box.size) warn(output.stream);
      for (const Point& p : threads) elementOf(output, p) = valueAt(p);
    };
    switch (step.action) {
      case Action::Turn: return store(leading, [&](const Point& p) { return turned(own(a, p)); });
      case Action::Mix:
        return store(leading, [&](const Point& p) {
          const Element other = own(b, p);
          return plus(own(a, p), other + other + other + all(step.salt + label(p)));
        });
      case Action::Locate:
        return store(leading,
                     [&](const Point& p) { return plus(own(a, p), all(label(a.resizedFrom(p, leading.box.size)))); });
      case Action::Fan: {
        const Snapshot old = snapshotOf(views[3]);
        store(views[1], [&](const Point& p) { return plus(own(a, p), all(1)); });
        store(views[2], [&](const Point& p) { return turned(own(a, p)); });
        return store(views[3], [&](const Point& p) { return plus(own(a, p), old.at(p) + all(label(p))); });
      }
      case Action::Gather: return store(leading, [&](const Point& p) { return a.clamped(p + step.shift); });
      case Action::Beside:
        for (const Point& p : threads) scatter(views[2], p, [&](const Element&) { return turned(own(a, p)); });
        return store(leading, [&](const Point& p) { return plus(own(a, p), all(1)); });
      case Action::Halves:
        for (const Point& p : threads) {
          scatter(views[0], {2 * p[0]}, [&](const Element& old) { return plus(old, all(1)); });
          scatter(views[1], {2 * p[0] + step.shift[0]}, [&](const Element& old) { return plus(old, all(2)); });
        }
        return;
      default:
        for (const Point& p : threads)
          scatter(leading, p + step.shift, [&](const Element& old) {
            return step.action == Action::Bump ? plus(old, a.clamped(p)) : a.clamped(p);
          });
    }
  }

  const Program& program_;
  int lanes_;
  std::vector<Elements> own_, arrays_;
  Outcome outcome_;
};

}  // namespace

Outcome predict(const Program& program) { return Model(program).run(); }

}  // namespace brcc::programs
