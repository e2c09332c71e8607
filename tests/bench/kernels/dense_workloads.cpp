#include <array>

#include "bench/kernels/workloads.h"
#include "kernels.h"

namespace bench {
namespace {

using brook::Stream;

struct Shape {
  unsigned width = 1, height = 1;

  std::size_t count() const { return std::size_t{width} * height; }
};

/// A stream of `T`, whose lanes are `Lane`s, and the peer's copy of it.
template <class T, class Lane = T>
class Array {
public:
  /// Lanes are random in [low, high).
  Array(Peer& peer, Shape shape, double low = 0, double high = 0)
      : stream(shape.height == 1 ? 1 : 2, std::array{shape.width, shape.height}.data()),
        shape(shape),
        memory(peer.allocate(bytes()), [&peer](void* unused) { peer.release(unused); }),
        peer_(peer) {
    static std::uint64_t state = 1;
    std::vector<Lane> lanes(bytes() / sizeof(Lane));
    for (Lane& lane : lanes) {
      state = state * 6364136223846793005 + 1442695040888963407;
      lane = static_cast<Lane>(low + (high - low) * 0x1p-32 * static_cast<double>(state >> 32));
    }
    stream.read(lanes.data());
    peer.copy(memory.get(), lanes.data(), bytes());
  }

  std::size_t bytes() const { return shape.count() * sizeof(T); }

  double difference() const { return differenceOf<Lane>(stream, peer_, memory.get(), bytes()); }

  Stream<T> stream;
  Shape shape;
  std::shared_ptr<void> memory;

private:
  Peer& peer_;
};

using Floats = Array<float>;
using Float4s = Array<float4, float>;

template <class A, class B, class Result, class Launch>
class TrialOf final : public Trial {
public:
  TrialOf(Peer& peer, Kernel kernel, int count, float number, A a, B b, Result result, Launch launch)
      : peer_(peer), kernel_(kernel), a_(std::move(a)), b_(std::move(b)), result_(std::move(result)), launch_(launch) {
    const Shape& domain = kernel == Kernel::Sum ? a_.shape : result_.shape;
    operands_ = {a_.memory.get(),
                 b_.memory.get(),
                 result_.memory.get(),
                 static_cast<int>(domain.width),
                 static_cast<int>(domain.height),
                 count,
                 number};
  }

  void runBrook(int times) override {
    for (int i = 0; i < times; ++i) launch_(operands_, a_.stream, b_.stream, result_.stream);
    result_.stream.finish();
  }
  void runPeer(int times) override {
    for (int i = 0; i < times; ++i) peer_.run(kernel_, operands_);
    peer_.finish();
  }
  double difference() override { return result_.difference(); }
  std::size_t bytes() const override { return a_.bytes() + b_.bytes() + result_.bytes(); }

private:
  Peer& peer_;
  Kernel kernel_;
  A a_;
  B b_;
  Result result_;
  Launch launch_;
  Operands operands_{};
};

template <class... Arguments>
std::unique_ptr<Trial> trial(Peer& peer, Kernel kernel, int count, float number, Arguments... arguments) {
  return std::make_unique<TrialOf<Arguments...>>(peer, kernel, count, number, std::move(arguments)...);
}

#define LAUNCH(call) \
  []([[maybe_unused]] const Operands& with, [[maybe_unused]] auto& a, [[maybe_unused]] auto& b, auto& result) { call; }

/// Streams far larger than any cache.
std::vector<Workload> boundByMemory(Peer& p, bool isGpu) {
  const Shape plane = isGpu ? Shape{16384, 8192} : Shape{8192, 4096};
  const Shape line{static_cast<unsigned>(plane.count())};
  const Shape quarter{plane.width / 2, plane.height / 2};
  const auto none = [&p] { return Floats(p, {}); };
  const auto saxpyOver = [&p](Shape shape) {
    return trial(p, Kernel::Saxpy, 0, 1.5F, Floats(p, shape, -1, 1), Floats(p, shape, -1, 1), Floats(p, shape),
                 LAUNCH(saxpy(with.number, a, b, result)));
  };
  return {
      {"copy", true, 0,
       [=, &p] {
         return trial(p, Kernel::Copy, 0, 0, Floats(p, plane, -1, 1), none(), Floats(p, plane),
                      LAUNCH(result.assign(a)));
       }},
      {"saxpy", true, 0, [=] { return saxpyOver(plane); }},
      {"saxpy, translated", true, 0, [=] { return saxpyOver(line); }},
      {"difference, translated", true, 0,
       [=, &p] {
         return trial(p, Kernel::Difference, 0, 0, Floats(p, line, -1, 1), none(), Floats(p, line),
                      LAUNCH(difference(a, result)));
       }},
      {"advance, float4", true, 0,
       [=, &p] {
         return trial(p, Kernel::Advance, 0, 0.01F, Float4s(p, quarter, -1, 1), Float4s(p, quarter, -1, 1),
                      Float4s(p, quarter), LAUNCH(advance(with.number, a, b, result)));
       }},
      {"blur 3x3", true, 0,
       [=, &p] {
         return trial(p, Kernel::Blur, 0, 0, Floats(p, plane, 0, 1), none(), Floats(p, plane), LAUNCH(blur(a, result)));
       }},
      {"sum", true, 1e-4,
       [=, &p] { return trial(p, Kernel::Sum, 0, 0, Floats(p, line, 0, 1), none(), none(), LAUNCH(sum(a, result))); }},
  };
}

std::vector<Workload> boundByWork(Peer& p, bool isGpu) {
  const Shape plane = isGpu ? Shape{8192, 8192} : Shape{2048, 2048};
  const Shape line{static_cast<unsigned>(plane.count())};
  const Shape matrix = isGpu ? Shape{4096, 4096} : Shape{1000, 1000};
  const Shape bodies{isGpu ? 262144U : 8192U};
  const auto none = [&p] { return Floats(p, {}); };
  return {
      {"convolve 9x9", false, 0,
       [=, &p] {
         return trial(p, Kernel::Convolve, 4, 4, Floats(p, plane, 0, 1), Floats(p, {9, 9}, 0, 1), Floats(p, plane),
                      LAUNCH(convolve(with.number, a, b, result)));
       }},
      {"table lookup", false, 0,
       [=, &p] {
         return trial(p, Kernel::Lookup, 0, 0, Array<int>(p, plane, 0, 4096), Floats(p, {4096}, 0, 1), Floats(p, plane),
                      LAUNCH(lookup(a, b, result)));
       }},
      {"mandelbrot", false, 0,
       [=, &p] {
         return trial(p, Kernel::Mandelbrot, 256, 2.5F / plane.width, none(), none(), Array<int>(p, plane),
                      LAUNCH(mandelbrot(with.number, with.count, result)));
       }},
      {"n-body", false, 1e-5,
       [=, &p] {
         return trial(p, Kernel::Nbody, bodies.width, 0, Float4s(p, bodies, 0, 1), none(), Float4s(p, bodies),
                      LAUNCH(nbody(with.count, a, a, result)));
       }},
      {"matrix multiply", false, 0,
       [=, &p] {
         return trial(p, Kernel::Multiply, matrix.width, 0, Floats(p, matrix, -1, 1), Floats(p, matrix, -1, 1),
                      Floats(p, matrix), LAUNCH(multiply(with.count, a, b, result)));
       }},
      {"Black-Scholes", false, 1e-5,
       [=, &p] {
         return trial(p, Kernel::BlackScholes, 0, 0, Floats(p, plane, 0.5, 2), Floats(p, plane, 0.25, 5),
                      Floats(p, plane), LAUNCH(blackScholes(a, b, result)));
       }},
      {"sines", false, 1e-5,
       [=, &p] {
         return trial(p, Kernel::Waves, 16, 0, Floats(p, plane, -3, 3), none(), Floats(p, plane),
                      LAUNCH(waves(with.count, a, result)));
       }},
      {"integer hash", false, 0,
       [=, &p] {
         return trial(p, Kernel::Hash, 32, 0, Array<uint>(p, plane, 0, 0x1p32), none(), Array<uint>(p, plane),
                      LAUNCH(hash(with.count, a, result)));
       }},
      {"logistic map, double", false, 0,
       [=, &p] {
         return trial(p, Kernel::Logistic, 64, 0, Array<double>(p, plane, 0, 1), none(), Array<double>(p, plane),
                      LAUNCH(logistic(with.count, a, result)));
       }},
      {"shared-memory scan", false, 0,
       [=, &p] {
         return trial(p, Kernel::Scan, 0, 0, Floats(p, line, 0, 1), none(), Floats(p, line), LAUNCH(scan(a, result)));
       }},
  };
}

}  // namespace

std::vector<Workload> denseWorkloads(Peer& peer) {
  const bool isGpu = peer.gpuName() != nullptr;
  std::vector<Workload> workloads = boundByMemory(peer, isGpu);
  for (Workload& workload : boundByWork(peer, isGpu)) workloads.push_back(std::move(workload));
  return workloads;
}

}  // namespace bench
