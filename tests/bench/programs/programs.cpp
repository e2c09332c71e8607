#include "bench/programs/programs.h"

#include <random>

#include "bench/kernels/workloads.h"
#include "programs_kernels.h"

namespace bench {
namespace {

struct Size {
  unsigned width, height;
};

/// A stream and its twin in the peer's memory.
template <class T>
struct Twin {
  brook::Stream<T> stream;
  std::shared_ptr<float> memory;
};

class Base : public Program {
public:
  Base(FusedPeer& peer, Size size) : peer_(peer), size_(size) {}

protected:
  std::size_t count() const { return std::size_t{size_.width} * size_.height; }

  template <class T = float>
  brook::Stream<T> stream() {
    return brook::Stream<T>(size_.height == 1 ? 1 : 2, std::array{size_.width, size_.height}.data());
  }

  /// Lanes are random in [low, high).
  template <class T = float, class Lane = T>
  Twin<T> twin(float low = 0, float high = 0) {
    std::vector<Lane> lanes(count() * sizeof(T) / sizeof(Lane));
    std::uniform_real_distribution random(low, high);
    // Repeating them makes large streams quickly.
    constexpr std::size_t period = 1'000'003;
    for (std::size_t i = 0; i < lanes.size() && high != low; ++i)
      lanes[i] = i < period ? static_cast<Lane>(random(random_)) : lanes[i - period];
    Peer& machine = peer_.machine();
    Twin<T> made{stream<T>(), {static_cast<float*>(machine.allocate(count() * sizeof(T))), [&machine](float* memory) {
                                 machine.release(memory);
                               }}};
    made.stream.read(lanes.data());
    machine.copy(made.memory.get(), lanes.data(), count() * sizeof(T));
    return made;
  }

  float pass(Pass which, std::vector<float*> arrays, float k = 0) {
    arrays.resize(4);
    const int width = static_cast<int>(size_.width), height = static_cast<int>(size_.height);
    return peer_.runPass(which, {arrays[0], arrays[1], arrays[2], arrays[3], width, height, k});
  }

  double differenceIn(const Twin<float>& result) {
    return differenceOf<float>(result.stream, peer_.machine(), result.memory.get(), count() * sizeof(float));
  }

  static float totalOf(const brook::Stream<float>& terms) {
    float sum = 0;
    total(terms, sum);
    return sum;
  }

  static float* at(const auto& twin) { return twin.memory.get(); }

private:
  FusedPeer& peer_;
  Size size_;
  std::minstd_rand random_;
};

/// A program whose result is a stream.
class ToStream : public Base {
public:
  using Base::Base;
  void finishBrook() override { result.stream.finish(); }
  double difference() override { return differenceIn(result); }

protected:
  Twin<float> result = twin();
};

struct Distance final : Base {
  using Base::Base;
  void runBrook() override {
    subtract(a.stream, b.stream, apart);
    square(apart, squares);
    ours = totalOf(squares);
  }
  void runPeer() override { theirs = pass(Pass::Distance, {at(a), at(b)}); }
  void finishBrook() override {}
  double difference() override { return std::abs(ours / theirs - 1); }

  Twin<float> a = twin(0, 1), b = twin(0, 1);
  brook::Stream<float> apart = stream(), squares = stream();
  float ours = 0, theirs = 0;
};

struct Formula final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    scale(2, a.stream, first);
    axpy(-0.5F, b.stream, first, second);
    square(second, third);
    limit(0.25F, 2, third, result.stream);
  }
  void runPeer() override { pass(Pass::Formula, {at(a), at(b), at(result)}); }

  Twin<float> a = twin(0, 1), b = twin(0, 1);
  brook::Stream<float> first = stream(), second = stream(), third = stream();
};

struct Sharpen final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    blur_across(image.stream, across);
    blur_down(across, blurred);
    sharpen(image.stream, blurred, sharp);
    limit(0, 1, sharp, result.stream);
  }
  void runPeer() override { pass(Pass::Sharpen, {at(image), at(result)}); }

  Twin<float> image = twin(0, 1);
  brook::Stream<float> across = stream(), blurred = stream(), sharp = stream();
};

struct Edges final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    grey(colours.stream, greys);
    blur(greys, blurred);
    edges(blurred, slopes);
    threshold(60, slopes, result.stream);
  }
  void runPeer() override { pass(Pass::Edges, {at(colours), at(result)}, 60); }

  Twin<uchar4> colours = twin<uchar4, unsigned char>(0, 255);
  brook::Stream<float> greys = stream(), blurred = stream(), slopes = stream();
};

struct Options final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    deviates(spot.stream, strike.stream, years.stream, d1, d2);
    normal(d1, n1);
    normal(d2, n2);
    price(spot.stream, strike.stream, years.stream, n1, n2, result.stream);
  }
  void runPeer() override { pass(Pass::Price, {at(spot), at(strike), at(years), at(result)}); }

  Twin<float> spot = twin(20, 40), strike = twin(20, 40), years = twin(0.5, 5);
  brook::Stream<float> d1 = stream(), d2 = stream(), n1 = stream(), n2 = stream();
};

struct Jacobi final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    relax(result.stream, source.stream, next.stream);
    subtract(next.stream, result.stream, change);
    square(change, change);
    ours = totalOf(change);
    std::swap(result.stream, next.stream);
  }
  void runPeer() override {
    theirs = pass(Pass::Relax, {at(result), at(source), at(next)});
    std::swap(result.memory, next.memory);
  }
  double difference() override { return differenceIn(result) + std::abs(ours / theirs - 1); }

  Twin<float> source = twin(-1, 1), next = twin();
  brook::Stream<float> change = stream();
  float ours = 0, theirs = 0;
};

struct ConjugateGradients final : ToStream {
  struct Scalars {
    /// It starts again before the residual is so small that denormals would be timed.
    void advance(float next) {
      beta = next > 1e-3F ? next / rr : 0;
      isDone = next <= 1e-3F;
      rr = next;
    }
    float alpha(float pAp) const { return isDone ? 0 : rr / pAp; }

    float rr, beta = 0;
    bool isDone = false;
  };

  ConjugateGradients(FusedPeer& peer, Size size) : ToStream(peer, size) {
    square(r.stream, terms);
    ours = theirs = {totalOf(terms)};
  }
  void runBrook() override {
    axpy(ours.beta, p.stream, r.stream, p.stream);
    apply_matrix(p.stream, ap.stream);
    product(p.stream, ap.stream, terms);
    const float alpha = ours.alpha(totalOf(terms));
    axpy(alpha, p.stream, result.stream, result.stream);
    axpy(-alpha, ap.stream, r.stream, r.stream);
    square(r.stream, terms);
    ours.advance(totalOf(terms));
  }
  void runPeer() override {
    const float alpha = theirs.alpha(pass(Pass::Direction, {at(r), at(p), at(spare), at(ap)}, theirs.beta));
    std::swap(p.memory, spare.memory);
    theirs.advance(pass(Pass::Descend, {at(p), at(ap), at(result), at(r)}, alpha));
  }

  Twin<float> r = twin(-1, 1), p = twin(), ap = twin(), spare = twin();
  brook::Stream<float>& terms = spare.stream;
  Scalars ours{}, theirs{};
};

struct Wave final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    laplacian(result.stream, spare.stream);
    axpy(0.2F, spare.stream, speed.stream, speed.stream);
    axpy(1, speed.stream, result.stream, result.stream);
  }
  void runPeer() override {
    pass(Pass::Wave, {at(result), at(speed), at(spare)}, 0.2F);
    std::swap(result.memory, spare.memory);
  }

  Twin<float> speed = twin(-1, 1), spare = twin();
};

struct Normalise final : ToStream {
  using ToStream::ToStream;
  void runBrook() override {
    square(a.stream, squares);
    scale(1 / std::sqrt(totalOf(squares)), a.stream, result.stream);
  }
  void runPeer() override { pass(Pass::Scale, {at(a), at(result)}, 1 / std::sqrt(pass(Pass::Squares, {at(a)}))); }

  Twin<float> a = twin(-1, 1);
  brook::Stream<float> squares = stream();
};

template <class Kind>
std::function<std::unique_ptr<Program>()> sized(FusedPeer& peer, Size size) {
  return [&peer, size] { return std::make_unique<Kind>(peer, size); };
}

}  // namespace

std::vector<NamedProgram> programs(FusedPeer& peer) {
  const unsigned side = peer.machine().gpuName() != nullptr ? 8000 : 4000;
  const Size plane{side, side}, line{side * side, 1}, small{4096, 1};
  return {
      {"distance", sized<Distance>(peer, line)},
      {"four element-wise kernels", sized<Formula>(peer, line)},
      {"option pricer", sized<Options>(peer, line)},
      {"normalisation", sized<Normalise>(peer, line)},
      {"conjugate gradients", sized<ConjugateGradients>(peer, plane)},
      {"Jacobi with a residual", sized<Jacobi>(peer, plane)},
      {"wave equation", sized<Wave>(peer, plane)},
      {"separable blur, sharpen, clamp", sized<Sharpen>(peer, plane)},
      {"grey, blur, edges, threshold", sized<Edges>(peer, plane)},
      {"four element-wise kernels on 4,096", sized<Formula>(peer, small), true},
      {"distance on 4,096", sized<Distance>(peer, small), true},
      {"wave equation on 4,096", sized<Wave>(peer, {64, 64}), true},
  };
}

}  // namespace bench
