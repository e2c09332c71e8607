#include "programs/executor.h"

#include <deque>
#include <thread>

#include "kernels.h"

namespace brcc::programs {
namespace {

using brook::Stream;

int pack(const Element& e, int*) { return e[0]; }
uchar2 pack(const Element& e, uchar2*) { return uchar2(e[0], e[1]); }
float3 pack(const Element& e, float3*) { return float3(e[0], e[1], e[2]); }
Record pack(const Element& e, Record*) { return {static_cast<uchar>(e[0]), 1.0 * e[1], short2(e[2], e[3])}; }

Element unpack(int e) { return {e}; }
Element unpack(const uchar2& e) { return {e.x, e.y}; }
Element unpack(const float3& e) { return {static_cast<int>(e.x), static_cast<int>(e.y), static_cast<int>(e.z)}; }
Element unpack(const Record& e) { return {e.tag, static_cast<int>(e.weight), e.pair.x, e.pair.y}; }

uint4 asUint4(const Point& p) { return uint4(p[0], p[1], p[2], p[3]); }

void call(auto& kernel, const Step& step, const auto&... arguments) {
  if (step.domain) {
    kernel.domainOffset(asUint4(step.domain->start));
    kernel.domainSize(asUint4(step.domain->size));
  }
  kernel(arguments...);
}

#define CALL_FOR_RANK(name, T, ...)                   \
  (rank == 1   ? call(name##1_##T, step, __VA_ARGS__) \
   : rank == 2 ? call(name##2_##T, step, __VA_ARGS__) \
   : rank == 3 ? call(name##3_##T, step, __VA_ARGS__) \
               : call(name##4_##T, step, __VA_ARGS__))

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KERNELS_OF(T)                                                                      \
  void reduceToValue(const Stream<T>& input, T& value) { total_##T(input, value); }        \
  void runKernel(const Step& step, unsigned rank, const std::vector<Stream<T>>& s) {       \
    const int4 shift(step.shift[0], step.shift[1], step.shift[2], step.shift[3]);          \
    switch (step.action) {                                                                 \
      case Action::Turn: return call(turn_##T, step, s[0], s[1]);                          \
      case Action::Mix: return call(mix_##T, step, step.salt, s[0], s[1], s[2]);           \
      case Action::Locate: return call(locate_##T, step, s[0], s[1]);                      \
      case Action::Fan: return call(fan_##T, step, s[0], s[1], s[2], s[3]);                \
      case Action::Gather: return CALL_FOR_RANK(gather, T, shift, s[0], s[1]);             \
      case Action::Put: return CALL_FOR_RANK(put, T, shift, s[0], s[1]);                   \
      case Action::Bump: return CALL_FOR_RANK(bump, T, shift, s[0], s[1]);                 \
      case Action::PutInGroups: return CALL_FOR_RANK(put_in_groups, T, shift, s[0], s[1]); \
      case Action::Beside: return CALL_FOR_RANK(beside, T, s[0], s[1], s[2]);              \
      case Action::Halves: return call(halves_##T, step, shift, s[0], s[1]);               \
      case Action::ReduceToLast: return last_##T(s[0], s[1]);                              \
      default: return total_##T(s[0], s[1]);                                               \
    }                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

KERNELS_OF(int)
KERNELS_OF(uchar2)
KERNELS_OF(float3)
KERNELS_OF(Record)

template <class T>
class Executor {
public:
  explicit Executor(const Program& program) : program_(program), threads_(program.threads.size()) {
    for (const std::size_t length : program.arrayLengths) arrays_.emplace_back(length);
    for (const Declaration& stream : program.streams)
      streams_.emplace_back(declare(stream)).read(dataFrom(stream.seed, Box{{}, stream.shape}));
  }

  Outcome run() && {
    {
      std::vector<std::jthread> others;
      for (std::size_t i = 1; i < threads_.size(); ++i) others.emplace_back([this, i] { runThread(i); });
      runThread(0);
    }
    Outcome outcome;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      std::vector<T> data(Box{{}, program_.streams[i].shape}.count());
      streams_[i].write(data.data());
      outcome.contents.push_back(unpacked(data));
      const brook::BRerror error = streams_[i].error();
      outcome.hasWarning.push_back(error == brook::BR_ERROR_WARNING);
      if (error != brook::BR_NO_ERROR && error != brook::BR_ERROR_WARNING) outcome.errors += streams_[i].errorLog();
    }
    for (const HostMemory& thread : threads_) {
      std::vector<Elements>& seen = outcome.seenByThread.emplace_back();
      for (const std::vector<T>& data : thread.received) seen.push_back(unpacked(data));
    }
    return outcome;
  }

private:
  /// It outlives the streams, whose copies may still be running.
  struct HostMemory {
    std::deque<std::vector<T>> sent, received;
  };

  Stream<T> makeStream(const Point& shape) const {
    return Stream<T>(program_.rank, reinterpret_cast<const unsigned*>(shape.data()));
  }

  Stream<T> declare(const Declaration& stream) {
    if (stream.partOf) return subStreamOf(*stream.partOf);
    if (!stream.wrap) return makeStream(stream.shape);
    return Stream<T>::wrap(&arrays_[stream.wrap->array][stream.wrap->offset],
                           std::vector(stream.shape.begin(), stream.shape.begin() + program_.rank));
  }

  /// Visits the elements of a wrapped array that the view has, in order.
  void forEachWrapped(const View& view, auto visit) {
    const Declaration& stream = program_.streams[view.stream];
    for (const Point& position : view.box.positions())
      visit(arrays_[stream.wrap->array][stream.wrap->offset + indexOf(position, stream.shape)]);
  }

  std::vector<T> dataFrom(int seed, const Box& box) const {
    std::vector<T> data;
    for (const Element& element : elementsFrom(seed, box.count(), program_.type))
      data.push_back(pack(element, data.data()));
    return data;
  }

  static Elements unpacked(const std::vector<T>& data) {
    Elements elements;
    for (const T& element : data) elements.push_back(unpack(element));
    return elements;
  }

  Stream<T> streamOf(const View& view) const {
    return view.box.size == program_.streams[view.stream].shape ? streams_[view.stream] : subStreamOf(view);
  }

  Stream<T> subStreamOf(const View& view) const {
    const auto& [start, size] = view.box;
    return streams_[view.stream].domain(
        int4(start[0], start[1], start[2], start[3]),
        int4(start[0] + size[0], start[1] + size[1], start[2] + size[2], start[3] + size[3]));
  }

  void runThread(std::size_t number) {
    HostMemory& host = threads_[number];
    for (const Step& step : program_.threads[number]) {
      const View& first = step.views[0];
      std::vector<Stream<T>> s;
      s.reserve(step.views.size());
      for (const View& view : step.views) s.push_back(streamOf(view));
      switch (step.action) {
        case Action::Read: s[0].read(dataFrom(step.salt, first.box).data()); break;
        case Action::ReadAsync:
          s[0].read(host.sent.emplace_back(dataFrom(step.salt, first.box)).data(), "async");
          break;
        case Action::Write: s[0].write(host.received.emplace_back(first.box.count()).data()); break;
        case Action::WriteAsync: s[0].write(host.received.emplace_back(first.box.count()).data(), "async"); break;
        case Action::Poke:
          forEachWrapped(first, [data = dataFrom(step.salt, first.box), i = 0](T& e) mutable { e = data[i++]; });
          break;
        case Action::Peek:
          forEachWrapped(first, [&seen = host.received.emplace_back()](const T& e) { seen.push_back(e); });
          break;
        case Action::Assign: s[1].assign(s[0]); break;
        case Action::Replace: streams_[first.stream] = makeStream(first.box.size); break;
        case Action::ReduceToValue: reduceToValue(s[0], host.received.emplace_back(1)[0]); break;
        default: runKernel(step, program_.rank, s);
      }
    }
  }

  const Program& program_;
  std::vector<HostMemory> threads_;
  std::vector<std::vector<T>> arrays_;
  std::vector<Stream<T>> streams_;
};

/// After threads have met, fusion puts nothing off until one has made a few hundred calls alone.
void letFusionResume() {
  const Stream<int> stream(1 << 14);
  for (int call = 0; call < 300; ++call) turn_int(stream, stream);
}

}  // namespace

Outcome execute(const Program& program) {
  if (program.isCrowded) letFusionResume();
  switch (program.type) {
    case Type::Int: return Executor<int>(program).run();
    case Type::UChar2: return Executor<uchar2>(program).run();
    case Type::Float3: return Executor<float3>(program).run();
    case Type::Record: break;
  }
  return Executor<Record>(program).run();
}

}  // namespace brcc::programs
